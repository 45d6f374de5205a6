// Package scripts has the tools that run throwaway SourcePawn in the live game.
package scripts

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	link      *plugin.Link
	files     *workspace.Workspace
	errors    *errorlog.Tracker
	feed      *events.Feed
	collector *events.Collector
	scripts   *scratch.Scripts
}

// New returns the tools of one server.
func New(s *game.Server) Tools {
	return Tools{
		link:      s.Link,
		files:     s.Files,
		errors:    s.Errors,
		feed:      s.Feed,
		collector: s.Collector,
		scripts:   s.Scripts,
	}
}
