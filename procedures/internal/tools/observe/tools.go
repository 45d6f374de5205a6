// Package observe has the tools that tell what the game has done: its events,
// its errors, its handles and where its time goes.
package observe

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/incidents"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/profile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	name      string
	paths     game.Paths
	fsys      gamefs.FS
	link      *plugin.Link
	files     *workspace.Workspace
	history   *history.Log
	errors    *errorlog.Tracker
	feed      *events.Feed
	collector *events.Collector
	hooks     *events.Hooks
	screen    events.Screen
	snapshots handles.Snapshots
	sampler   *handles.Sampler
	incidents *incidents.Watch
	profiler  *profile.Profiler
}

// New returns the tools of one server.
func New(s *game.Server) Tools {
	return Tools{
		name:      s.Name,
		paths:     s.Paths,
		fsys:      s.FS,
		link:      s.Link,
		files:     s.Files,
		history:   s.History,
		errors:    s.Errors,
		feed:      s.Feed,
		collector: s.Collector,
		hooks:     s.Hooks,
		screen:    s.Screen,
		snapshots: s.Snapshots,
		sampler:   s.Handles,
		incidents: s.Incidents,
		profiler:  s.Profiler,
	}
}
