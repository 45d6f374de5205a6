// Package server has the tools for the running game as a whole: the link to
// it, its console and its cvars.
package server

import (
	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/incidents"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	link      *plugin.Link
	files     *workspace.Workspace
	collector *events.Collector
	handles   *handles.Sampler
	incidents *incidents.Watch
	version   string
	// cvarTurn lets one cvar_set run at a time, so that each reads back its own value.
	cvarTurn *semaphore.Weighted

	commands   map[string][]string
	commandDir string
	screen     events.Screen
	tunnel     *remote.FS // nil unless RCON goes through it
	powerTurn  *semaphore.Weighted
}

// New returns the tools of one server. version is this program's.
func New(s *game.Server, version string) Tools {
	var tunnel *remote.FS
	if s.Login != nil && s.Login.Tunnel {
		tunnel = s.Remote
	}
	return Tools{
		link:      s.Link,
		files:     s.Files,
		collector: s.Collector,
		handles:   s.Handles,
		incidents: s.Incidents,
		version:   version,
		cvarTurn:  semaphore.NewWeighted(1),

		commands:   s.Commands,
		commandDir: s.CommandDir,
		screen:     s.Screen,
		tunnel:     tunnel,
		powerTurn:  semaphore.NewWeighted(1),
	}
}
