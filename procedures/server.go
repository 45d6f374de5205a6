package procedures

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// A gameServer is all that we hold for one game server.
type gameServer struct {
	name   string
	config ServerConfig
	paths  gamePaths
	log    *slog.Logger
	link   *plugin.Link

	files   *workspace.Workspace
	history *history.Log

	errors    *errorlog.Tracker
	feed      *events.Feed
	collector *events.Collector
	hooks     *events.Hooks
	screen    events.Screen

	compiler  *spcomp.Compiler
	api       *apiindex.Index
	scripts   *scratch.Scripts
	rollouts  *rollout.Rollouts
	snapshots handles.Snapshots
}

func (a *App) newServer(name string) (*gameServer, error) {
	config, _ := a.config.server(name)
	s := &gameServer{name: name, config: config, paths: findPaths(config), log: a.log.With("server", name)}

	var err error
	s.link, err = plugin.NewLink(plugin.Config{
		Listen:       config.listenAddress(),
		Tokens:       config.tokens(),
		RCONAddress:  config.rconAddress(),
		RCONPassword: config.RCON.Password,
		RefusalFile:  filepath.Join(a.config.DataDir, "rcon-refused-"+s.name),
		Logger:       s.log,
	})
	if err != nil {
		return nil, err
	}
	a.jobs.add(func(ctx context.Context) {
		if err := s.link.Run(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("the link stopped", "error", err)
		}
	})

	a.addFiles(s)
	a.addTelemetry(s)
	a.addToolchain(s)
	return s, nil
}

func (a *App) addFiles(s *gameServer) {
	s.history = history.New(a.store, s.name, s.log)
	s.files = workspace.New(workspace.Options{
		Dirs: map[workspace.Root]string{
			workspace.Scripting:    s.paths.Scripting,
			workspace.Cfg:          s.paths.Cfg,
			workspace.Plugins:      s.paths.Plugins,
			workspace.Scratch:      s.paths.Scratch,
			workspace.Configs:      under(s.paths.SourceMod, "configs"),
			workspace.Gamedata:     under(s.paths.SourceMod, "gamedata"),
			workspace.Translations: under(s.paths.SourceMod, "translations"),
			workspace.Logs:         under(s.paths.SourceMod, "logs"),
		},
		Private:  a.config.privatePaths(),
		Programs: a.programs,
		Journal:  s.history.Record,
	})
	a.jobs.add(s.files.Sweep)
}

// programs are those that we run. Text in the place of one would run as our OS
// user, who can read the config. A configured compiler may be a wrapper of the stock one.
func (a *App) programs() []string {
	self, _ := os.Executable()
	programs := []string{self}
	for _, s := range a.servers.all {
		programs = append(programs, s.paths.Spcomp, compilerIn(s.paths.Scripting))
	}
	return slices.DeleteFunc(programs, func(path string) bool { return !filepath.IsAbs(path) })
}

func (a *App) addTelemetry(s *gameServer) {
	s.errors = errorlog.NewTracker(under(s.paths.SourceMod, "logs"))
	s.feed = events.NewFeed(a.store, s.name)
	s.screen = events.Screen{Mask: a.mask}
	s.collector = events.NewCollector(s.feed, s.errors, s.link, s.screen, s.log)
	s.hooks = events.NewHooks(s.link)
	a.jobs.add(s.collector.Run)
	a.jobs.add(s.hooks.Run)
	a.jobs.every(time.Minute, s.log, "note the player count", s.collector.CountPlayers)
}

func (a *App) addToolchain(s *gameServer) {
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

func (s *ServerConfig) tokens() plugin.Tokens {
	return plugin.Tokens{Plugin: s.Socket.PluginToken, Server: s.Socket.ServerToken}
}
