// Package players has the tools that show and moderate the people on a server.
package players

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/gamemaps"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	link      *plugin.Link
	files     *workspace.Workspace
	feed      *events.Feed
	collector *events.Collector
	maps      gamemaps.Game
}

// New returns the tools of one server.
func New(s *game.Server) Tools {
	return Tools{
		link:      s.Link,
		files:     s.Files,
		feed:      s.Feed,
		collector: s.Collector,
		maps:      s.Maps(),
	}
}
