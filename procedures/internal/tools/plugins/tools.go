// Package plugins has the tools that build, install, load and list plugins.
package plugins

import (
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/turns"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/testrun"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	link     *plugin.Link
	files    *workspace.Workspace
	screen   events.Screen
	compiler *spcomp.Compiler
	api      *apiindex.Index
	scripts  *scratch.Scripts
	rollouts *rollout.Rollouts
	packages *packages.Packages
	// builds keeps an older text that compiles slowly from replacing the build of a newer one.
	builds  *turns.By[string]
	tests   *testrun.Runner
	hasRCON bool
	// progress has the latest report of each running package call of the panel, by its ticket.
	progress *sync.Map
}

// New returns the tools of one server.
func New(s *game.Server) Tools {
	return Tools{
		link:     s.Link,
		files:    s.Files,
		screen:   s.Screen,
		compiler: s.Compiler,
		api:      s.API,
		scripts:  s.Scripts,
		rollouts: s.Rollouts,
		packages: s.Packages,
		builds:   new(turns.By[string]),
		tests:    &testrun.Runner{Link: s.Link, Compiler: s.Compiler, Scripts: s.Scripts, Errors: s.Errors},
		hasRCON:  s.RCONPassword != "",
		progress: new(sync.Map),
	}
}
