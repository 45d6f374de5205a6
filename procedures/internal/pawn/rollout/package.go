package rollout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Package is a change to a package's files and plugins, which is kept or taken back as one.
type Package struct {
	Receipt history.Receipt
	Edits   []workspace.Edit
	// Plugins are those that it has after the change, and Dropped those that it no longer has.
	Plugins []Member
	Dropped []string
	// Watch is how long after their start the plugins must still run.
	Watch time.Duration
}

// A Member is one plugin of a package.
type Member struct {
	File    string
	HadFile bool // before the change
	// Owned says that the package had it before, so that if it is not loaded, someone has unloaded it.
	Owned bool
}

// A PackageOutcome is what became of a [Package].
type PackageOutcome struct {
	// Failure is empty if the change was kept.
	Failure string
	// Plugins are the package's, as the change left them and before any rollback.
	Plugins []plugin.PluginInfo
	// Starts are the last load or reload of each plugin that was started.
	Starts []plugin.PluginChange
	// Unreached is why the game was not told of a change that has no plugin to start.
	Unreached error

	// These are as in [Outcome].
	HistoryID  int64
	Errors     []errorlog.Group
	LogFault   error
	Stopped    []plugin.PluginInfo
	Rollback   string
	RolledBack bool
}

// ApplyPackage makes the change that plan returns, and starts its plugins. No
// other plugin change runs from the start of plan to the end.
func (r *Rollouts) ApplyPackage(ctx context.Context, plan func() (Package, error)) (PackageOutcome, error) {
	return inTurn(ctx, r, func() (out PackageOutcome, err error) {
		unfinished, err := r.finishAbandoned(ctx)
		if err != nil {
			return out, err
		}
		pkg, err := plan()
		if err != nil {
			return out, err
		}
		before, err := r.Link.Plugins(ctx)
		if mustCheck := slices.ContainsFunc(pkg.Plugins, func(m Member) bool { return loadsByItself(m.File) }); err != nil && mustCheck {
			return out, fmt.Errorf("%w. Nothing was changed, because the package's plugins cannot be checked without the game", err)
		}
		out.Unreached = err
		earlier, starting := r.planPackage(pkg, before)
		if len(starting) > 0 {
			if err := r.Link.CheckLoadLock(ctx); errors.Is(err, plugin.ErrInvalid) { // a refused load is a result
				return PackageOutcome{Failure: err.Error()}, nil
			} else if err != nil {
				return out, err
			}
		}
		if err := supersede(ctx, unfinished, earlier); err != nil {
			return out, err
		}
		router.ReportProgress(ctx, router.Progress{Message: "writing the files"})
		trial, err := r.Files.TryPackage(ctx, earlier, pkg.Receipt, pkg.Edits...)
		if err != nil {
			return out, err
		}
		ctx = context.WithoutCancel(ctx) // a client that hangs up must not leave the change half made
		if out.Unreached == nil {
			if out, err = r.provePackage(ctx, trial, pkg, before, starting); err != nil || out.Failure != "" {
				return out, err
			}
		}
		out.HistoryID = trial.ID()
		return out, trial.Keep(ctx)
	})
}

// finishAbandoned puts back the files of each earlier trial, so that a plan sees
// none of them. It returns the trials whose plugins still wait for the game.
func (r *Rollouts) finishAbandoned(ctx context.Context) (unfinished []*workspace.Pending, err error) {
	trials, err := r.abandoned(ctx)
	if err != nil {
		return nil, err
	}
	for _, trial := range trials {
		if _, err := trial.Restore(ctx); err != nil {
			return nil, err
		}
		if _, _, err := r.rollBack(ctx, trial); err != nil {
			unfinished = append(unfinished, trial)
		}
	}
	return unfinished, nil
}

// supersede ends the trials whose rollback would undo a part of the next change.
func supersede(ctx context.Context, trials []*workspace.Pending, next earlierState) (err error) {
	for _, trial := range trials {
		if earlier := stateBefore(trial); earlier.Package == next.Package || next.has(earlier.File) {
			err = errors.Join(err, trial.Drop(ctx))
		}
	}
	return err
}

func (s earlierState) has(file string) bool {
	return slices.ContainsFunc(s.Plugins, func(p earlierState) bool { return p.File == file })
}

// planPackage picks the plugins to start. One that is turned off, or that someone has unloaded, stays so.
func (r *Rollouts) planPackage(pkg Package, listed []plugin.PluginInfo) (earlier earlierState, starting []string) {
	earlier.Package = pkg.Receipt.Name
	for _, m := range pkg.Plugins {
		now := Find(listed, m.File)
		if upToDate := IsRunning(now) && len(pkg.Edits) == 0; !r.isOff(m, now) && !upToDate {
			starting = append(starting, m.File)
			earlier.Plugins = append(earlier.Plugins, earlierState{File: m.File, HadFile: m.HadFile, WasRunning: IsRunning(now)})
		}
	}
	for _, file := range pkg.Dropped {
		earlier.Plugins = append(earlier.Plugins, earlierState{File: file, HadFile: true, WasRunning: IsRunning(Find(listed, file))})
	}
	// After a removal SourceMod would only log that it cannot open the phrase files.
	earlier.Phrases = len(starting) > 0 ||
		pkg.Receipt.After != "" && slices.ContainsFunc(pkg.Edits, func(edit workspace.Edit) bool { return edit.Path.Root == workspace.Translations })
	return earlier, starting
}

func (r *Rollouts) isOff(m Member, now plugin.PluginInfo) bool {
	_, failed := r.failures.Load(m.File)
	return now.Status == "" && (!loadsByItself(m.File) || m.Owned && m.HadFile && !failed)
}

// provePackage rolls the trial back unless the plugins are seen to run.
func (r *Rollouts) provePackage(ctx context.Context, trial *workspace.Pending, pkg Package, before []plugin.PluginInfo, starting []string) (PackageOutcome, error) {
	earlier, mark := stateBefore(trial), r.Errors.Mark(ctx)
	out, after, err := r.tryPackage(ctx, pkg, earlier.Phrases, before, starting)
	if err != nil {
		_, restoreErr := trial.Restore(ctx)
		r.leaveToRecovery(trial)
		return PackageOutcome{}, errors.Join(fmt.Errorf("%w. The change was not seen to work, so it is taken back: the files now, the plugins as soon as the game answers", err), restoreErr)
	}
	for _, file := range starting {
		logged, fault := r.Errors.Since(ctx, mark, plugin.Name(file))
		out.Errors, out.LogFault = append(out.Errors, logged...), cmp.Or(out.LogFault, fault)
	}
	if out.Failure != "" {
		router.ReportProgress(ctx, router.Progress{Message: "putting the earlier files back"})
		out.Rollback, out.RolledBack = r.insist(ctx, trial)
		after, _ = r.Link.Plugins(ctx) // the outcome stands without it
	}
	out.Stopped = slices.DeleteFunc(stopped(before, after, ""), func(p plugin.PluginInfo) bool { return earlier.has(p.File) })
	return out, nil
}
