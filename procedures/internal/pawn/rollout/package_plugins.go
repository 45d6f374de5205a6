package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// tryPackage unloads the dropped plugins and starts the others. It returns the server's plugins as they then are.
func (r *Rollouts) tryPackage(ctx context.Context, pkg Package, phrases bool, before []plugin.PluginInfo, starting []string) (out PackageOutcome, after []plugin.PluginInfo, err error) {
	sameRun, err := r.Link.MarkRun(ctx)
	if err != nil {
		return out, nil, err
	}
	if out.Starts, err = r.switchAll(ctx, before, pkg.Dropped, phrases, starting); err != nil {
		return out, nil, err
	}
	if len(starting) > 0 && !slices.ContainsFunc(out.Starts, func(start plugin.PluginChange) bool { return !start.OK }) {
		countdown.Sleep(ctx, pkg.Watch, "watching the package's plugins")
	}
	if after, err = r.Link.Plugins(ctx); err != nil {
		return out, nil, err
	}
	same, err := sameRun(ctx)
	var failures []string
	for _, m := range pkg.Plugins {
		now := Find(after, m.File)
		if i := slices.Index(starting, m.File); i >= 0 && !IsRunning(now) {
			now.Status, now.Reason = cmp.Or(now.Status, statusFailed), cmp.Or(out.Starts[i].Reason, now.Reason, "it started, and then stopped running")
			failures = append(failures, m.File+" does not run: "+now.Reason)
		} else if i >= 0 && !out.Starts[i].OK { // what runs may be the earlier build
			failures = append(failures, m.File+" was not started: "+out.Starts[i].Reason)
		}
		out.Plugins = append(out.Plugins, WithStatus(now))
	}
	if out.Failure = strings.Join(failures, "; "); out.Failure == "" && !same && len(starting) > 0 {
		out.Failure = "the plugins started, and then the game restarted or the link to it broke, so one of them may have crashed it"
	}
	return out, after, err
}

// WithStatus gives a status to an installed plugin that SourceMod does not list.
func WithStatus(p plugin.PluginInfo) plugin.PluginInfo {
	if p.Status == "" && IsDisabled(p.File) {
		p.Status = statusDisabled
	}
	p.Status = cmp.Or(p.Status, statusUnloaded)
	return p
}

// switchAll unloads first, since a plugin that goes may hold a native or a command of one that comes.
func (r *Rollouts) switchAll(ctx context.Context, listed []plugin.PluginInfo, unload []string, phrases bool, start []string) ([]plugin.PluginChange, error) {
	for _, file := range unload {
		if r.failures.Delete(file); Find(listed, file).Status == "" {
			continue
		}
		if change, err := r.Link.Unload(ctx, file); err != nil {
			return nil, err
		} else if change.Loaded {
			return nil, fmt.Errorf("%s cannot be unloaded: %s", file, change.Reason)
		}
	}
	if phrases {
		if err := r.reloadPhrases(ctx); err != nil {
			return nil, err
		}
	}
	return r.startAll(ctx, start)
}

// startAll returns the last start of each file. One plugin may need another, so
// those that fail are tried again for as long as a later one has started.
func (r *Rollouts) startAll(ctx context.Context, files []string) ([]plugin.PluginChange, error) {
	starts := make([]plugin.PluginChange, len(files))
	for again := len(files) > 0; again; {
		listed, err := r.Link.Plugins(ctx)
		if err != nil {
			return nil, err
		}
		var failed bool
		again = false
		for i, file := range files {
			if starts[i].OK {
				continue
			}
			router.ReportProgress(ctx, router.Progress{Done: float64(i), Total: float64(len(files)), Message: "starting " + file})
			if starts[i], err = r.startListed(ctx, Find(listed, file)); err != nil {
				return nil, err
			}
			again, failed = again || failed && starts[i].OK, failed || !starts[i].OK
		}
	}
	return starts, nil
}

func (r *Rollouts) startListed(ctx context.Context, current plugin.PluginInfo) (plugin.PluginChange, error) {
	change, err := r.start(ctx, current)
	if change.File = current.File; change.OK {
		r.failures.Delete(current.File)
	}
	return change, err
}

// restorePackage returns a package's plugins to how they were, once its files are back.
func (r *Rollouts) restorePackage(ctx context.Context, earlier earlierState) (report string, asBefore bool, err error) {
	var unload, start, lost []string
	for _, p := range earlier.Plugins {
		switch {
		case p.WasRunning && p.HadFile:
			start = append(start, p.File)
		case p.WasRunning:
			lost = append(lost, p.File+" had no file")
			fallthrough
		default:
			unload = append(unload, p.File)
		}
	}
	if earlier.Plugins == nil && !earlier.Phrases {
		return "The earlier files are back.", true, nil
	}
	listed, err := r.Link.Plugins(ctx)
	if err != nil {
		return "", false, err
	}
	starts, err := r.switchAll(ctx, listed, unload, earlier.Phrases, start)
	for _, change := range starts {
		if change, _ = r.remember(change, nil); !change.OK {
			lost = append(lost, change.File+": "+change.Reason)
		}
	}
	switch {
	case lost != nil:
		return "The earlier files are back, but not all that ran before runs again: " + strings.Join(lost, "; "), false, err
	case start == nil:
		return "The files are as they were before, and none of the package's plugins is loaded.", true, err
	}
	return "The earlier files are back, and the earlier builds are running again.", true, err
}
