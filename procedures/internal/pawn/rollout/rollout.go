// Package rollout replaces a plugin with a new build, and puts the old one back
// unless the new one is seen to run, even if this process dies in between.
package rollout

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/chore"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Options tie [Rollouts] to one game server.
type Options struct {
	Link   *plugin.Link
	Files  *workspace.Workspace
	Errors *errorlog.Tracker
	// StateDir is private to this server, and outlives the process.
	StateDir string
	Log      *slog.Logger
}

// Rollouts changes the plugins of one game server, one at a time.
type Rollouts struct {
	Options
	journal  journal
	recovery *chore.Chore
	turn     chan struct{}
}

// New touches no file.
func New(opts Options) *Rollouts {
	r := &Rollouts{Options: opts, journal: newJournal(opts.StateDir), turn: make(chan struct{}, 1)}
	r.recovery = chore.New(r.Recover)
	return r
}

// Outcome is what became of a new build.
type Outcome struct {
	Slot Slot
	// Change is the load or reload of the new build. It is not OK if the build stopped while it was watched.
	Change plugin.PluginChange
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

// Apply deploys a build and starts it. A name with no folder also finds a plugin
// that is loaded from a subfolder. The build must still run after watch has passed.
func (r *Rollouts) Apply(ctx context.Context, name string, build []byte, watch time.Duration) (Outcome, error) {
	release, err := r.TakeTurn(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	before, err := r.Link.Plugins(ctx)
	if err != nil {
		return Outcome{}, err
	}
	current := r.choose(before, FileName(r.Files, name))
	slot, err := Locate(r.Files, current.File)
	if err != nil {
		return Outcome{}, err
	}

	ctx = context.WithoutCancel(ctx) // a client that hangs up must not leave the change half made
	undo, err := r.deploy(ctx, slot, build, IsRunning(current))
	if err != nil {
		return Outcome{}, err
	}
	mark := r.Errors.Mark(ctx)
	change, after, err := r.try(ctx, current, watch)
	if err != nil {
		_, restoreErr := r.restoreFile(ctx, undo)
		r.recovery.Wake()
		return Outcome{}, errors.Join(fmt.Errorf("%w. The new build was not seen to run, so it is taken back: the file now, the plugin as soon as the game answers", err), restoreErr)
	}
	outcome := Outcome{Slot: slot, Change: change}
	outcome.Errors, outcome.LogFault = r.Errors.Since(ctx, mark, plugin.Name(slot.File))
	if change.OK {
		err = r.journal.close(undo)
	} else {
		outcome.Rollback, outcome.RolledBack = r.insist(ctx, undo)
		after, _ = r.Link.Plugins(ctx) // the outcome stands without it
	}
	outcome.Stopped = stopped(before, after, slot.File)
	return outcome, err
}

// try starts the build that is deployed. If it starts, try looks again after
// watch, and returns the plugins as they then are.
func (r *Rollouts) try(ctx context.Context, current plugin.PluginInfo, watch time.Duration) (plugin.PluginChange, []plugin.PluginInfo, error) {
	change, err := r.start(ctx, current)
	if err != nil || !change.OK {
		return change, nil, err
	}
	countdown.Sleep(ctx, watch, "watching the new build")
	plugins, err := r.Link.Plugins(ctx)
	if now := Find(plugins, current.File); !IsRunning(now) {
		change.OK, change.Reason = false, cmp.Or(now.Reason, current.File+" started, and then stopped running")
	}
	return change, plugins, err
}

// TakeTurn waits until no rollout is under way, and holds off the next until
// release. A rollout would take any other change for the doing of its own build.
func (r *Rollouts) TakeTurn(ctx context.Context) (release func(), err error) {
	select {
	case r.turn <- struct{}{}:
		return func() { <-r.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// deploy writes the build, once the way back is on disk.
func (r *Rollouts) deploy(ctx context.Context, slot Slot, build []byte, running bool) (undo, error) {
	u := undo{File: slot.File, WasRunning: running, BuildHash: sha256.Sum256(build)}
	if unfinished, found := r.journal.find(slot.File); found {
		if _, err := r.restoreFile(ctx, unfinished); err != nil {
			return u, err
		}
		u.WasRunning = unfinished.WasRunning
	}
	if slot.Path.Exists() {
		previous, err := slot.Path.Read()
		if err != nil {
			return u, err
		}
		u.Previous = &workspace.Content{Data: previous}
	}
	if err := r.journal.open(ctx, u); err != nil {
		return u, err
	}
	if err := slot.Path.Write(ctx, build); err != nil {
		return u, cmp.Or(r.journal.close(u), err)
	}
	return u, nil
}

func (r *Rollouts) start(ctx context.Context, current plugin.PluginInfo) (plugin.PluginChange, error) {
	if current.Status == "" {
		return r.Link.Load(ctx, current.File)
	}
	return r.Link.Reload(ctx, current.File)
}
