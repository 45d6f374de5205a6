// Package rollout makes every change to a server's plugins, one at a time. It
// replaces a plugin with a new build, and puts the old one back unless the new
// one is seen to run, even if this process dies in between.
//
// A build is also taken back if a restart of the game cannot be ruled out. A rollback works while
// the database is locked or the disk is full. When the bridge plugin is replaced without RCON, a
// scratch script stands by to load the restored build.
package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/turns"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/chore"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Options tie [Rollouts] to one game server.
type Options struct {
	Link   *plugin.Link
	Files  *workspace.Workspace
	Errors *errorlog.Tracker
	// OlderStateDir is where releases before change sets noted their unfinished rollouts.
	OlderStateDir string
	Log           *slog.Logger
}

// Rollouts changes the plugins of one game server.
type Rollouts struct {
	Options
	recovery *chore.Chore
	turns    turns.By[string]
	failures sync.Map // why the last load of each file failed
}

// New touches no file.
func New(opts Options) *Rollouts {
	r := &Rollouts{Options: opts}
	r.recovery = chore.New(r.Recover)
	return r
}

// A Candidate is a new build, with what goes with it.
type Candidate struct {
	Name  plugin.Name // one with no folder also finds a plugin in a subfolder
	Build []byte
	// Files returns further edits, which are kept or taken back with the build. It is
	// called in the rollout's turn, when no file is one that a rollback is about to take away.
	Files func(context.Context) ([]workspace.Edit, error)
	// Watch is how long after its start the build must still run.
	Watch time.Duration
	// Check, if set, is called after that. A build for which it gives a reason is taken back.
	Check func(context.Context) (failure string)
}

// usesPhrases reports whether SourceMod must read its phrase files again. It
// remembers each one, a missing one too, however often a plugin is reloaded.
func (c Candidate) usesPhrases(edits []workspace.Edit) bool {
	return needs.Calls(c.Build, "LoadTranslations") ||
		slices.ContainsFunc(edits, func(edit workspace.Edit) bool { return edit.Path.Root == workspace.Translations })
}

// Outcome is what became of a new build.
type Outcome struct {
	Slot Slot
	// Change is the load or reload of the new build. It is not OK if the build stopped while it was watched.
	Change plugin.PluginChange
	// Files are those that the rollout changed, and a rollback then put back.
	Files []history.Part
	// Enabled means that the plugin was in the disabled folder, and is on again.
	Enabled bool
	// HistoryID is the entry that undoes a build which runs, or 0 if no file changed.
	HistoryID int64
	// Errors were logged for the plugin from the start of the new build until any rollback.
	Errors []errorlog.Group
	// LogFault is why the error logs could not be read, so that Errors may lack some.
	LogFault error
	// Stopped are the other plugins that ran before and do not now, as for want of a native.
	Stopped []plugin.PluginInfo
	// Rollback says, for a build that did not run, what state things are in now.
	Rollback string
	// RolledBack means that all is as it was before.
	RolledBack bool
}

// Apply deploys a build and starts it.
func (r *Rollouts) Apply(ctx context.Context, candidate Candidate) (Outcome, error) {
	return inTurn(ctx, r, func() (Outcome, error) {
		planning := gamefs.Afresh(ctx)
		before, sameRun, err := r.survey(planning, candidate.Name)
		if errors.Is(err, plugin.ErrInvalid) { // a refused load is a result
			return Outcome{Change: plugin.PluginChange{Reason: err.Error()}}, nil
		} else if err != nil {
			return Outcome{}, err
		}
		outcome, edits, err := r.plan(planning, candidate.Name, before, candidate.Build)
		if err != nil {
			return Outcome{}, err
		}
		files, err := candidate.Files(ctx)
		if err != nil {
			return Outcome{}, err
		}
		current, phrases := Find(before, outcome.Slot.File), candidate.usesPhrases(files)
		earlier := earlierState{File: current.File, HadFile: r.exists(planning, current.File), WasRunning: IsRunning(current), Phrases: phrases}

		ctx = context.WithoutCancel(ctx) // a client that hangs up must not leave the change half made
		trial, err := r.deploy(ctx, earlier, append(edits, files...))
		if err != nil {
			return Outcome{}, err
		}
		mark := r.Errors.Mark(ctx)
		change, after, err := r.try(ctx, current, phrases, candidate, sameRun)
		if err != nil {
			_, restoreErr := trial.Restore(ctx)
			r.leaveToRecovery(trial)
			return Outcome{}, errors.Join(fmt.Errorf("%w. The new build was not seen to run, so it is taken back: the file now, the plugin as soon as the game answers", err), restoreErr)
		}
		outcome.Change, outcome.Files = change, trial.Changed()
		var keeping errgroup.Group
		if change.OK {
			outcome.HistoryID = trial.ID()
			keeping.Go(func() error { return trial.Keep(ctx) })
		}
		outcome.Errors, outcome.LogFault = r.Errors.Since(ctx, mark, plugin.Name(current.File))
		if !change.OK {
			outcome.Enabled = false
			outcome.Rollback, outcome.RolledBack = r.insist(ctx, trial)
			after, _ = r.Link.Plugins(ctx) // the outcome stands without it
		}
		outcome.Stopped = stopped(before, after, current.File)
		return outcome, keeping.Wait()
	})
}

// A runCheck reports whether the game has run without a restart since it was made. A game
// that crashes and restarts loads the new build by itself, so the list alone would not show it.
type runCheck = func(context.Context) (bool, error)

// survey learns the state of the game before a rollout. It asks all at once, as a distant game is slow to answer.
func (r *Rollouts) survey(ctx context.Context, name plugin.Name) (listed []plugin.PluginInfo, sameRun runCheck, err error) {
	var lockErr, listErr, markErr error
	var asking sync.WaitGroup
	asking.Go(func() { lockErr = r.Link.CheckLoadLock(ctx) })
	asking.Go(func() { listed, listErr = r.Link.Plugins(ctx) })
	asking.Go(func() { sameRun, markErr = r.Link.MarkRun(ctx) })
	asking.Go(func() { r.exists(ctx, string(name)) }) // ctx remembers the answer for the plan
	asking.Wait()
	return listed, sameRun, cmp.Or(lockErr, listErr, markErr)
}

// plan picks the build's slot. A plugin that was turned off leaves the disabled
// folder in the same change, so that there is one copy of it.
func (r *Rollouts) plan(ctx context.Context, name plugin.Name, listed []plugin.PluginInfo, build []byte) (outcome Outcome, edits []workspace.Edit, err error) {
	file, err := r.identify(ctx, name, listed)
	if err != nil {
		return outcome, nil, err
	}
	if Find(listed, file).Status == "" && !r.exists(ctx, file) {
		on, err := r.findDisabled(ctx, name)
		if err != nil {
			return outcome, nil, err
		}
		if on != "" {
			off, err := r.Locate(ctx, disabledFolder+on)
			if err != nil {
				return outcome, nil, err
			}
			file, outcome.Enabled, edits = on, true, []workspace.Edit{workspace.Delete(ctx, off.Path)}
		}
	}
	outcome.Slot, err = r.Locate(ctx, file)
	return outcome, append(edits, workspace.Put(outcome.Slot.Path, build)), err
}

// deploy makes the edits as a trial. It first ends an earlier trial of the same
// plugin, whose rollback would otherwise undo this one.
func (r *Rollouts) deploy(ctx context.Context, state earlierState, edits []workspace.Edit) (*workspace.Pending, error) {
	abandoned, err := r.abandoned(ctx)
	if err != nil {
		return nil, err
	}
	for _, trial := range abandoned {
		if earlier := stateBefore(trial); earlier.File == state.File {
			if _, err := trial.Restore(ctx); err != nil {
				return nil, err
			}
			if err := trial.Drop(ctx); err != nil {
				return nil, err
			}
			state.HadFile, state.WasRunning, state.Phrases = r.exists(ctx, state.File), earlier.WasRunning, state.Phrases || earlier.Phrases
		}
	}
	return r.Files.Try(ctx, state, edits...)
}

// try starts the build that is deployed. If it starts, try looks again after
// the watch and the check, and returns the plugins as they then are.
func (r *Rollouts) try(ctx context.Context, current plugin.PluginInfo, phrases bool, candidate Candidate, sameRun runCheck) (plugin.PluginChange, []plugin.PluginInfo, error) {
	if phrases {
		if err := r.reloadPhrases(ctx); err != nil {
			return plugin.PluginChange{}, nil, err
		}
	}
	change, err := r.start(ctx, current)
	if err == nil && change.OK && current.File == plugin.BridgeFile { // its reload ends the mark
		sameRun, err = r.Link.MarkRun(ctx)
	}
	if err != nil || !change.OK {
		return change, nil, err
	}
	countdown.Sleep(ctx, candidate.Watch, "watching the new build")
	if candidate.Check != nil {
		if failure := candidate.Check(ctx); failure != "" {
			change.OK, change.Reason = false, failure
			return change, nil, nil
		}
	}
	plugins, err := r.Link.Plugins(ctx)
	if err != nil {
		return change, nil, err
	}
	same, err := sameRun(ctx)
	switch now := Find(plugins, current.File); {
	case !IsRunning(now):
		change.OK, change.Reason = false, cmp.Or(now.Reason, current.File+" started, and then stopped running")
	case !same:
		change.OK, change.Reason = false, current.File+" started, and then the game restarted or the link to it broke, so the new build may have crashed it"
	}
	return change, plugins, err
}

func (r *Rollouts) reloadPhrases(ctx context.Context) error {
	_, err := r.Link.Console(ctx, "sm_reload_translations")
	return err
}

func (r *Rollouts) start(ctx context.Context, current plugin.PluginInfo) (plugin.PluginChange, error) {
	if current.Status == "" {
		return r.Link.Load(ctx, current.File)
	}
	return r.Link.Reload(ctx, current.File)
}
