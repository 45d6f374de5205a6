// Package scratch runs throw-away plugins on a game server, and sees to it that
// their sources and builds are removed, even when this process dies.
//
// A script is mcp_scratch_ID.sp in the scratch folder, mcp_scratch_ID.smx in plugins/disabled, and
// a note in dataDir. If the game cannot be reached for an unload, the files go at once and the note
// stays, so that later runs try again. A sweep removes only files whose names hold mcp_scratch_,
// the config that AutoExecConfig wrote among them. What a script itself wrote, set or logged stays.
package scratch

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/chore"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	maxScripts = 64
	// loadFolder is not loaded when the game starts, so a restart revives no script.
	loadFolder = "disabled"
)

// Info describes a script.
type Info struct {
	ID          string    `json:"id"`
	Description string    `json:"description"`
	PluginName  string    `json:"pluginName"`
	File        string    `json:"file" jsonschema_description:"The plugin's file under the plugins folder, as SourceMod names it."`
	CreatedAt   time.Time `json:"createdAt"`
}

// Options tie [Scripts] to one game server.
type Options struct {
	Link     *plugin.Link
	Compiler *spcomp.Compiler
	Files    *workspace.Workspace
	// StateDir is private to this server. It outlives the process, and holds no source.
	StateDir string
	Log      *slog.Logger
}

// Scripts are the scratch scripts of one game server.
type Scripts struct {
	Options
	// ledger has an entry for each plugin that the game may have loaded, made before any
	// file and forgotten after the unload. A nil entry is a plugin to get rid of.
	ledger ledger.Ledger[Info]
	reaper *chore.Chore

	mu       sync.Mutex      // orders changes to the ledger
	inHand   map[string]bool // plugins that a call is starting or ending, and the reaper leaves alone
	starting int
}

// New touches no file.
func New(opts Options) *Scripts {
	s := &Scripts{Options: opts, ledger: ledger.Ledger[Info](opts.StateDir), inHand: map[string]bool{}}
	s.reaper = chore.New(s.Reap)
	return s
}

// A Launch is how far a script got. Load is zero if it did not compile.
type Launch struct {
	Info  Info
	Build spcomp.Build
	Load  plugin.PluginChange
}

// Run compiles and loads a script. Unless it then runs, nothing of it is left.
func (s *Scripts) Run(ctx context.Context, description, source string) (launch Launch, err error) {
	release, err := s.reserve()
	if err != nil {
		return launch, err
	}
	defer release()
	if launch.Info, err = s.begin(ctx, plugin.ScratchPrefix, description); err != nil {
		return launch, err
	}
	file := launch.Info.File
	defer func() {
		if err != nil || !launch.Load.OK {
			launch.Build.SMXPath = ""
			s.abandon(ctx, file, launch.Load.Loaded, err)
		}
	}()

	path, err := s.sourceOf(ctx, launch.Info)
	if err != nil {
		return launch, err
	}
	if err := path.Fleeting().Write(ctx, []byte(source)); err != nil {
		return launch, err
	}
	if launch.Build, err = s.install(ctx, file, spcomp.Job{Source: path.Abs}); err != nil || !launch.Build.OK {
		return launch, err
	}
	if launch.Load, err = s.Link.Load(ctx, file); err != nil || !launch.Load.OK {
		return launch, err
	}
	return launch, s.keep(launch.Info)
}

// reserve counts a script that is starting, so that calls made at once cannot pass the limit together.
func (s *Scripts) reserve() (release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted, _, _ := s.readLedger(); len(wanted)+s.starting >= maxScripts {
		return nil, router.Errorf(router.TooManyRequests, "the limit is %d scratch scripts on a server; kill one first", maxScripts)
	}
	s.starting++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.starting--
	}, nil
}

// begin names a new script and takes it in hand.
func (s *Scripts) begin(ctx context.Context, prefix, description string) (Info, error) {
	id := strings.ToLower(rand.Text()[:8])
	name := prefix + id
	info := Info{ID: id, Description: description, PluginName: name, File: loadFolder + "/" + name + ".smx", CreatedAt: time.Now().UTC()}
	if _, err := s.Files.At(ctx, workspace.Plugins, info.File); err != nil {
		return Info{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return info, s.take(info.File)
}

// take marks a plugin as unwanted and in hand. The caller holds s.mu.
func (s *Scripts) take(file string) error {
	if err := s.ledger.Put(file, nil); err != nil {
		return router.Errorf(router.PreconditionFailed, "dataDir cannot be written, so scratch scripts cannot be tracked: %w", err)
	}
	s.inHand[file] = true
	return nil
}

func (s *Scripts) keep(info Info) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ledger.Put(info.File, &info); err != nil {
		return err
	}
	delete(s.inHand, info.File)
	return nil
}

// install compiles a job into the plugins folder.
func (s *Scripts) install(ctx context.Context, file string, job spcomp.Job) (spcomp.Build, error) {
	job.Uncompressed = true
	build, err := s.Compiler.Compile(ctx, job)
	if err != nil || !build.OK {
		return build, err
	}
	path, err := s.Files.At(ctx, workspace.Plugins, file)
	if err != nil {
		return build, err
	}
	build.SMXPath = path.Abs
	return build, path.Fleeting().Write(ctx, build.Binary)
}

func (s *Scripts) readLedger() (wanted []Info, unwanted []string, err error) {
	entries, err := s.ledger.Read()
	for file, info := range entries {
		switch {
		case !isScratchFile(file):
		case info == nil:
			unwanted = append(unwanted, file)
		default:
			wanted = append(wanted, *info)
		}
	}
	return wanted, unwanted, err
}

// List returns the scripts, oldest first.
func (s *Scripts) List() ([]Info, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted, _, err := s.readLedger()
	slices.SortFunc(wanted, func(a, b Info) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return wanted, err
}

// Find returns one script.
func (s *Scripts) Find(id string) (Info, error) {
	scripts, err := s.List()
	if err != nil {
		return Info{}, err
	}
	for _, info := range scripts {
		if info.ID == id {
			return info, nil
		}
	}
	return Info{}, router.Errorf(router.NotFound, "id: there is no scratch script %q; list_scratch shows those there are", id)
}

// Source returns a script's text.
func (s *Scripts) Source(ctx context.Context, info Info) ([]byte, error) {
	path, err := s.sourceOf(ctx, info)
	if err != nil {
		return nil, err
	}
	return path.Read(ctx)
}

func (s *Scripts) sourceOf(ctx context.Context, info Info) (workspace.Path, error) {
	return s.Files.At(ctx, workspace.Scratch, info.PluginName+".sp")
}

// Kill ends scripts, and returns how many are wholly gone. The others are off
// the list too, and the error says what is still to be done about them.
func (s *Scripts) Kill(ctx context.Context, scripts ...Info) (killed int, err error) {
	for _, info := range scripts {
		s.mu.Lock()
		failed := s.take(info.File)
		s.mu.Unlock()
		if failed != nil {
			return killed, failed
		}
		if err != nil { // wait for a dead game once, not once for each
			s.leaveToReaper(ctx, info.File)
		} else if err = s.dispose(ctx, info.File, true); err == nil {
			killed++
		}
	}
	if err != nil {
		err = fmt.Errorf("the clean-up is unfinished, and goes on by itself as soon as it can: %w", err)
	}
	return killed, err
}
