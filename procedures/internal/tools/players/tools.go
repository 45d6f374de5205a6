// Package players has the tools that show and moderate the people on a server.
package players

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/gamemaps"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	name      string
	sourceMod string
	fsys      gamefs.FS
	link      *plugin.Link
	files     *workspace.Workspace
	feed      *events.Feed
	collector *events.Collector
	screen    events.Screen
	audit     *audit.Log
	maps      gamemaps.Game
}

// New returns the tools of one server.
func New(s *game.Server, log *audit.Log) Tools {
	return Tools{
		name:      s.Name,
		sourceMod: s.Paths.SourceMod,
		fsys:      s.FS,
		link:      s.Link,
		files:     s.Files,
		feed:      s.Feed,
		collector: s.Collector,
		screen:    s.Screen,
		audit:     log,
		maps:      s.Maps(),
	}
}
