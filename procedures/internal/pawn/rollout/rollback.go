package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	rollbackPatience = 15 * time.Second
	rollbackRetry    = 250 * time.Millisecond
)

// An earlierState is what a rollback returns the plugin to. It is the note of the rollout's trial.
type earlierState struct {
	File       string
	HadFile    bool
	WasRunning bool
	Phrases    bool `json:",omitempty"` // the rollout had SourceMod read its phrase files again

	// A package's rollout has these in place of one plugin.
	Package string         `json:",omitempty"`
	Plugins []earlierState `json:",omitempty"`
}

func stateBefore(trial *workspace.Pending) (state earlierState) {
	_ = json.Unmarshal(trial.Note, &state) // we wrote it
	return state
}

func (r *Rollouts) leaveToRecovery(trial *workspace.Pending) {
	trial.Abandon()
	r.recovery.Wake()
}

// insist rolls back, and waits a while for a link that the new build has cut.
func (r *Rollouts) insist(ctx context.Context, trial *workspace.Pending) (report string, asBefore bool) {
	for deadline := time.Now().Add(rollbackPatience); ; time.Sleep(rollbackRetry) {
		report, asBefore, err := r.rollBack(ctx, trial)
		if err == nil {
			return report, asBefore
		}
		if time.Now().After(deadline) {
			r.leaveToRecovery(trial)
			return "The rollback is unfinished, and goes on by itself as soon as it can: " + err.Error(), false
		}
	}
}

// rollBack restores the files and the running plugin, and says how that went. After an error it is to be tried again.
func (r *Rollouts) rollBack(ctx context.Context, trial *workspace.Pending) (report string, asBefore bool, err error) {
	if _, err := trial.Restore(ctx); err != nil {
		return "", false, err
	}
	earlier, leftAlone := stateBefore(trial), trial.LeftAlone()
	if earlier.Package != "" {
		if report, asBefore, err = r.restorePackage(ctx, earlier); err != nil {
			return "", false, err
		}
	} else if !slices.ContainsFunc(leftAlone, func(file string) bool { return path.Ext(file) == ".smx" }) {
		if report, asBefore, err = r.restorePlugin(ctx, earlier); err != nil {
			return "", false, err
		}
	}
	if leftAlone != nil {
		report, asBefore = strings.TrimSpace(report+" Someone else has changed "+strings.Join(leftAlone, ", ")+" meanwhile, which is left as it is."), false
	}
	return report, asBefore, trial.Drop(ctx)
}

func (r *Rollouts) restorePlugin(ctx context.Context, earlier earlierState) (report string, asBefore bool, err error) {
	plugins, err := r.Link.Plugins(ctx)
	if err == nil && earlier.Phrases {
		err = r.reloadPhrases(ctx)
	}
	if err != nil {
		return "", false, err
	}
	var change plugin.PluginChange
	if earlier.WasRunning && earlier.HadFile {
		if change, err = r.remember(r.start(ctx, Find(plugins, earlier.File))); change.OK {
			return "The previous build is restored and running again.", true, nil
		}
		return "The previous file is restored, but it does not run either: " + change.Reason, false, err
	}
	if change, err = r.Link.Unload(ctx, earlier.File); err == nil && change.Loaded {
		err = errors.New(change.Reason)
	}
	if !earlier.HadFile {
		return "The new file is removed; there was no previous one in its place.", !earlier.WasRunning, err
	}
	return "The previous file is restored. It was not running before, and is not loaded now.", true, err
}

// Tend finishes the rollbacks that a crash or an unreachable game cut short, until ctx ends.
func (r *Rollouts) Tend(ctx context.Context) { r.recovery.Run(ctx) }

// Recover tries once to finish those rollbacks, and reports whether none is left.
func (r *Rollouts) Recover(ctx context.Context) (done bool) {
	_, err := inTurn(ctx, r, func() (struct{}, error) {
		trials, failure := r.abandoned(ctx)
		for _, trial := range trials {
			report, _, err := r.rollBack(ctx, trial)
			if failure = errors.Join(failure, err); err == nil {
				earlier := stateBefore(trial)
				r.Log.Info("took back an unfinished change", "plugin", cmp.Or(earlier.File, earlier.Package), "outcome", report)
			}
		}
		return struct{}{}, failure
	})
	return err == nil
}

func (r *Rollouts) abandoned(ctx context.Context) ([]*workspace.Pending, error) {
	if err := r.adoptOlder(ctx); err != nil {
		return nil, err
	}
	return r.Files.Abandoned(ctx)
}
