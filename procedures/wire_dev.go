package procedures

import (
	"context"
	"path/filepath"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// devApp is embedded in App.
type devApp struct{}

// wireDev runs before the servers are built.
func (a *App) wireDev(context.Context) error { return nil }

func (a *App) devRoutes() router.Routes {
	return router.Routes{
		"compile":      router.Mutation(on(a.servers, compile), admin, router.MCP(compileDoc)),
		"deploy":       router.Mutation(on(a.servers, deploy), admin, router.MCP(deployDoc)),
		"apply_plugin": router.Mutation(on(a.servers, applyPlugin), admin, router.MCP(applyPluginDoc)),
		"search_api":   router.Query(on(a.servers, searchAPI), admin, router.MCP(searchAPIDoc)),

		"list_plugins":  router.Query(on(a.servers, listPlugins), viewer, router.MCP(listPluginsDoc)),
		"load_plugin":   router.Mutation(on(a.servers, loadPlugin), admin, router.MCP(loadPluginDoc)),
		"unload_plugin": router.Mutation(on(a.servers, unloadPlugin), admin, router.MCP(unloadPluginDoc)),
		"reload_plugin": router.Mutation(on(a.servers, reloadPlugin), admin, router.MCP(reloadPluginDoc)),
		"get_handles":   router.Query(on(a.servers, getHandles), admin, router.MCP(getHandlesDoc)),

		"eval":             router.Mutation(on(a.servers, eval), admin, router.MCP(evalDoc)),
		"run_scratch":      router.Mutation(on(a.servers, runScratch), admin, router.MCP(runScratchDoc)),
		"list_scratch":     router.Query(on(a.servers, listScratch), admin, router.MCP(listScratchDoc)),
		"kill_scratch":     router.Mutation(on(a.servers, killScratch), admin, router.MCP(killScratchDoc)),
		"kill_all_scratch": router.Mutation(on(a.servers, killAllScratch), admin, router.MCP(killAllScratchDoc)),
		"promote_scratch":  router.Mutation(on(a.servers, promoteScratch), admin, router.MCP(promoteScratchDoc)),
	}
}

// devServer is embedded in gameServer.
type devServer struct {
	compiler  *spcomp.Compiler
	api       *apiindex.Index
	scripts   *scratch.Scripts
	rollouts  *rollout.Rollouts
	snapshots handles.Snapshots
}

func (a *App) wireDevServer(s *gameServer) {
	state := filepath.Join(a.config.DataDir, "servers", s.name)
	s.compiler = &spcomp.Compiler{Bin: s.paths.Spcomp, ScriptingDir: s.paths.Scripting, WorkDir: s.paths.Scratch, Readable: s.files.Contains}
	s.api = apiindex.New(s.compiler.IncludeDirs)
	s.snapshots = handles.Snapshots(filepath.Join(state, "handles"))

	s.scripts = scratch.New(scratch.Options{Link: s.link, Compiler: s.compiler, Files: s.files, StateDir: filepath.Join(state, "scratch"), Log: s.log})
	a.jobs.add(s.scripts.Tend)
	a.jobs.onSweep(s.scripts.Sweep)
	a.jobs.onStop(func(ctx context.Context) { s.scripts.Reap(ctx) })

	s.rollouts = rollout.New(rollout.Options{Link: s.link, Files: s.files, Errors: s.errors, StateDir: filepath.Join(state, "rollouts"), Log: s.log})
	a.jobs.add(s.rollouts.Tend)
	a.jobs.onStop(func(ctx context.Context) { s.rollouts.Recover(ctx) })
}
