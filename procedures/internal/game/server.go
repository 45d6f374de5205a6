// Package game holds all that we keep for one game server, and the fleet of
// them: opening and closing them, and choosing the one that a call means.
package game

import (
	"context"
	"log/slog"
	"net"
	"path/filepath"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/mirror"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/packages"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/incidents"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/profile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// TokensName is the file in SourceMod's data folder from which the bridge plugin reads the link's tokens.
const TokensName = "mcp_bridge.tokens"

const settleInterval = 10 * time.Second

// Settings are what the config says of one game server.
type Settings struct {
	Name  string
	Paths Paths
	// Login is nil unless the game is on another machine.
	Login *Login
	// FS has the game's files. Nil means those that Login leads to, or else this machine's.
	FS gamefs.FS

	// SocketPort is 0 for a server whose plugin does not dial us.
	SocketHost string
	SocketPort int
	Tokens     plugin.Tokens

	RCONHost     string
	RCONPort     int
	RCONPassword string

	// Commands are the argument lists that start, stop and restart the game, by those words. They run in CommandDir.
	Commands   map[string][]string
	CommandDir string
}

// ListenAddress is where the server's plugin dials us, or "" if it does not.
func (s Settings) ListenAddress() string {
	if s.SocketPort == 0 {
		return ""
	}
	return net.JoinHostPort(s.SocketHost, strconv.Itoa(s.SocketPort))
}

// RCONAddress is where the server listens for RCON.
func (s Settings) RCONAddress() string { return net.JoinHostPort(s.RCONHost, strconv.Itoa(s.RCONPort)) }

// A Server is all that we hold for one game server. Each group of tools takes
// the parts that it uses.
type Server struct {
	Settings
	Log  *slog.Logger
	Link *plugin.Link

	Files   *workspace.Workspace
	History *history.Log
	// Remote is FS, if that is another machine's.
	Remote *remote.FS

	Errors    *errorlog.Tracker
	Feed      *events.Feed
	Collector *events.Collector
	Hooks     *events.Hooks
	Screen    events.Screen
	Snapshots handles.Snapshots
	Handles   *handles.Sampler
	Incidents *incidents.Watch
	Profiler  *profile.Profiler

	Compiler *spcomp.Compiler
	API      *apiindex.Index
	Scripts  *scratch.Scripts
	Rollouts *rollout.Rollouts
	Packages *packages.Packages
}

func (f *Fleet) open(ctx context.Context, settings Settings) (*Server, error) {
	s := &Server{Settings: settings, Log: f.opts.Log.With("server", settings.Name)}
	if s.Login != nil {
		s.Remote = s.Login.Open(s.stateDir(f.opts, "remote"))
		s.FS = s.Remote
	} else if s.FS == nil {
		s.FS = local.Disk{}
	}
	s.Paths = FindPaths(ctx, s.FS, s.Paths)

	link := plugin.Config{
		Listen:       s.ListenAddress(),
		Tokens:       s.Tokens,
		RCONAddress:  s.RCONAddress(),
		RCONPassword: s.RCONPassword,
		RefusalFile:  filepath.Join(f.opts.DataDir, "rcon-refused-"+s.Name),
		Logger:       s.Log,
	}
	if s.Login != nil && s.Login.Tunnel {
		link.Dialer = s.Remote
	}
	var err error
	if s.Link, err = plugin.NewLink(link); err != nil {
		return nil, err
	}
	f.opts.Jobs.add(func(ctx context.Context) {
		if err := s.Link.Run(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("the link stopped", "error", err)
		}
	})

	s.addFiles(f.opts, f.programs)
	s.addTelemetry(f.opts)
	s.addIncidents(f.opts)
	s.addHandleSampler(f.opts)
	s.addToolchain(f.opts)
	return s, nil
}

func (s *Server) stateDir(opts Options, name string) string {
	return filepath.Join(opts.DataDir, "servers", s.Name, name)
}

func (s *Server) addFiles(opts Options, programs func() []string) {
	s.History = history.New(opts.Store, s.Name, s.Log)
	s.Files = workspace.New(workspace.Options{
		Layout: workspace.Layout{
			FS: s.FS, Game: s.Paths.GameRoot, SourceMod: s.Paths.SourceMod, Scripting: s.Paths.Scripting, Plugins: s.Paths.Plugins, Cfg: s.Paths.Cfg,
			Scratch: s.Paths.Scratch, Checkouts: opts.Checkouts,
		},
		Private:     opts.Private,
		SecretNames: []string{TokensName},
		Programs:    programs,
		History:     s.History,
		StateDir:    s.stateDir(opts, "changes"),
	})
	opts.Jobs.onStart(s.Files.TakeOver)
	opts.Jobs.Every(settleInterval, s.Log, "put back the files of a change that was cut short", s.Files.Settle)
	opts.Jobs.add(s.Files.Tidy)
	opts.Jobs.add(func(ctx context.Context) { _ = local.Disk{}.Tidy(ctx, s.stateDir(opts, "")) }) // the next start tries again
}

func (s *Server) addTelemetry(opts Options) {
	s.Errors = errorlog.NewTracker(s.FS, under(s.Paths.SourceMod, "logs"))
	s.Feed = events.NewFeed(opts.Store, s.Name)
	s.Screen = events.Screen{Mask: opts.Mask, GameRoot: s.Paths.GameRoot}
	s.Collector = events.NewCollector(s.Feed, s.Errors, s.Link, s.Screen, s.Log)
	if s.Remote != nil {
		s.Collector.IdleLogInterval = remoteLogInterval
	}
	s.Hooks = events.NewHooks(s.Link)
	s.Snapshots = handles.Snapshots{FS: local.Disk{}, Dir: filepath.ToSlash(s.stateDir(opts, "handles"))}
	opts.Jobs.add(s.Collector.Run)
	opts.Jobs.add(s.Hooks.Run)
	opts.Jobs.Every(time.Minute, s.Log, "note the player count", s.Collector.CountPlayers)
	opts.Jobs.Every(time.Minute, s.Log, "note the frame times", s.Collector.NoteFrames)

	s.Profiler = profile.New(s.Link, s.stateDir(opts, "profile"))
	opts.Jobs.Every(settleInterval, s.Log, "stop a profiler that was left running", s.Profiler.Recover)
}

func (s *Server) addIncidents(opts Options) {
	s.Incidents = incidents.NewWatch(incidents.Options{
		Link: s.Link, History: s.History, Emit: s.Collector.Emit,
		Folders: incidents.Folders{FS: s.FS, Game: s.Paths.GameRoot, SourceMod: s.Paths.SourceMod, Plugins: s.Paths.Plugins},
		Record:  gamefs.Name{Root: filepath.ToSlash(s.stateDir(opts, "incidents")), Rel: "record.json"},
	})
	opts.Jobs.Every(incidents.Interval, s.Log, "watch for crashes", s.Incidents.Check)
}

func (s *Server) addHandleSampler(opts Options) {
	s.Handles = &handles.Sampler{Counter: handles.Counter{
		Link: s.Link, FS: s.FS, GameRoot: s.Paths.GameRoot, Plugins: s.Paths.Plugins, Extension: scratch.DumpExtension,
	}}
	var started time.Time
	opts.Jobs.onStart(func() { started = time.Now() })
	opts.Jobs.Every(handles.SampleInterval, s.Log, "count handles", func(ctx context.Context) error {
		if time.Since(started) < time.Minute { // a process that serves one call has no use for a sample
			return nil
		}
		return s.Handles.Sample(ctx)
	})
}

// IncludeFolders are the server's own, and then the one beside the compiler.
func (s *Server) IncludeFolders() (folders []apiindex.Folder) {
	if s.Paths.Scripting != "" {
		folders = append(folders, apiindex.Folder{FS: s.FS, Dir: under(s.Paths.Scripting, "include")})
	}
	if bin, err := s.Compiler.Find(); err == nil {
		folders = append(folders, apiindex.Folder{FS: local.Disk{}, Dir: under(filepath.ToSlash(filepath.Dir(bin)), "include")})
	}
	return folders
}

func (s *Server) addToolchain(opts Options) {
	s.Compiler = &spcomp.Compiler{Bin: s.Paths.Spcomp, ScriptingDir: s.Paths.Scripting, WorkDir: s.Paths.Scratch, Readable: s.Files.Contains}
	s.API = apiindex.New(s.IncludeFolders, s.Files)
	s.Compiler.Suggest = s.API.Suggest
	if s.Remote != nil {
		s.Compiler.Mirror = mirror.New(s.Files, s.stateDir(opts, "mirror"))
		s.Compiler.Readable = func(ctx context.Context, file string) bool {
			return !s.Files.IsRemote(file) && s.Files.Contains(ctx, file)
		}
	}

	s.Scripts = scratch.New(scratch.Options{Link: s.Link, Compiler: s.Compiler, Files: s.Files, StateDir: s.stateDir(opts, "scratch"), Log: s.Log})
	opts.Jobs.add(s.Scripts.Tend)
	opts.Jobs.onSweep(s.Scripts.Sweep)
	opts.Jobs.onStop(func(ctx context.Context) { s.Scripts.Reap(ctx) })

	s.Rollouts = rollout.New(rollout.Options{Link: s.Link, Files: s.Files, Errors: s.Errors, OlderStateDir: s.stateDir(opts, "rollouts"), Log: s.Log})
	opts.Jobs.add(s.Rollouts.Tend)
	opts.Jobs.onStop(func(ctx context.Context) { s.Rollouts.Recover(ctx) })

	uploads := &packages.Uploads{Dir: s.stateDir(opts, "uploads")}
	s.Packages = packages.New(packages.Options{Link: s.Link, Files: s.Files, Rollouts: s.Rollouts, WorkDir: s.stateDir(opts, "unpacked"), Uploads: uploads})
	opts.Jobs.onStart(uploads.Clear)
	opts.Jobs.onStop(func(context.Context) { uploads.Clear() })
	opts.Jobs.add(s.Packages.Tidy)
}
