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
	"path"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/chore"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/errorlog"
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
	// Rollback says, for a build that did not run, what state things are in now.
	Rollback string
	// RolledBack means that all is as it was before.
	RolledBack bool
}

// Apply deploys a build and starts it. A name with no folder also finds a plugin
// that is loaded from a subfolder. The build must still run after watch has passed.
func (r *Rollouts) Apply(ctx context.Context, name string, build []byte, watch time.Duration) (Outcome, error) {
	if err := r.await(ctx); err != nil {
		return Outcome{}, err
	}
	defer r.yield()
	plugins, err := r.Link.Plugins(ctx)
	if err != nil {
		return Outcome{}, err
	}
	current := choose(plugins, FileName(r.Files, name))
	slot, err := Locate(r.Files, current.File)
	if err != nil {
		return Outcome{}, err
	}

	ctx = context.WithoutCancel(ctx) // a client that hangs up must not leave the change half made
	undo, err := r.deploy(ctx, slot, build, current.Status == "running")
	if err != nil {
		return Outcome{}, err
	}
	outcome, mark := Outcome{Slot: slot}, r.Errors.Mark()
	outcome.Change, err = r.start(ctx, current)
	if err == nil && outcome.Change.OK && watch > 0 {
		time.Sleep(watch)
		err = r.recheck(ctx, &outcome.Change)
	}
	outcome.Errors = r.Errors.Since(mark, slot.File)
	switch {
	case err != nil:
		_, restoreErr := r.restoreFile(ctx, undo)
		r.recovery.Wake()
		return Outcome{}, errors.Join(fmt.Errorf("%w. The new build was not seen to run, so it is taken back: the file now, the plugin as soon as the game answers", err), restoreErr)
	case outcome.Change.OK:
		return outcome, r.journal.close(undo)
	}
	outcome.Rollback, outcome.RolledBack = r.insist(ctx, undo)
	return outcome, nil
}

func (r *Rollouts) await(ctx context.Context) error {
	select {
	case r.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Rollouts) yield() { <-r.turn }

// choose returns the listed plugin that file means. One that is not listed has no status.
func choose(plugins []plugin.PluginInfo, file string) plugin.PluginInfo {
	namesakes := slices.DeleteFunc(slices.Clone(plugins), func(p plugin.PluginInfo) bool { return path.Base(p.File) != file })
	if exact := find(plugins, file); exact.Status != "" || len(namesakes) != 1 {
		return exact
	}
	return namesakes[0]
}

func find(plugins []plugin.PluginInfo, file string) plugin.PluginInfo {
	if i := slices.IndexFunc(plugins, func(p plugin.PluginInfo) bool { return p.File == file }); i >= 0 {
		return plugins[i]
	}
	return plugin.PluginInfo{File: file}
}

func (r *Rollouts) look(ctx context.Context, file string) (plugin.PluginInfo, error) {
	plugins, err := r.Link.Plugins(ctx)
	return find(plugins, file), err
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

func (r *Rollouts) recheck(ctx context.Context, change *plugin.PluginChange) error {
	now, err := r.look(ctx, change.File)
	if err == nil && now.Status != "running" {
		change.OK, change.Reason = false, cmp.Or(now.Reason, change.File+" started, and then stopped running")
	}
	return err
}
