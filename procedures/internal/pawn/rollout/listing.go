package rollout

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/pluginfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// IsRunning reports whether a listed plugin runs.
func IsRunning(p plugin.PluginInfo) bool { return p.Status == "running" }

// Find returns the listed plugin with a file. One that is not listed has no status.
func Find(plugins []plugin.PluginInfo, file string) plugin.PluginInfo {
	if i := slices.IndexFunc(plugins, func(p plugin.PluginInfo) bool { return p.File == file }); i >= 0 {
		return plugins[i]
	}
	return plugin.PluginInfo{File: file}
}

// stopped returns the plugins, other than file, that ran before and are now listed as not running.
func stopped(before, now []plugin.PluginInfo, file string) []plugin.PluginInfo {
	return slices.DeleteFunc(now, func(p plugin.PluginInfo) bool {
		return p.File == file || IsRunning(p) || !IsRunning(Find(before, p.File))
	})
}

// Running cuts a list down to the plugins that run.
func Running(plugins []plugin.PluginInfo) []plugin.PluginInfo {
	return slices.DeleteFunc(plugins, func(p plugin.PluginInfo) bool { return !IsRunning(p) })
}

// Installed returns the plugins' files, as SourceMod would name them. With an
// error it returns those that it could find.
func (r *Rollouts) Installed(ctx context.Context) (files []string, err error) {
	top, err := r.Files.At(ctx, workspace.Plugins, ".")
	if err != nil {
		return nil, err
	}
	var visit func(folder workspace.Path, prefix string, above []string)
	visit = func(folder workspace.Path, prefix string, above []string) {
		listing, listErr := folder.List(ctx)
		if !errors.Is(listErr, fs.ErrNotExist) {
			err = errors.Join(err, listErr)
		}
		for _, entry := range listing.Entries {
			switch {
			case entry.Info.IsDir() && !slices.Contains(above, entry.Path.Abs): // links can form a cycle
				visit(entry.Path, prefix+entry.Name+"/", append(slices.Clip(above), entry.Path.Abs))
			case pluginfile.Is(entry.Name):
				files = append(files, prefix+entry.Name)
			}
		}
	}
	visit(top, "", []string{top.Abs})
	return files, err
}

// The states of a plugin that SourceMod does not list.
const (
	statusUnloaded = "unloaded"
	statusDisabled = "disabled"
	statusFailed   = "failed"
)

// Unlisted returns the plugins whose files are there and that SourceMod does not
// list, since it forgets one that is unloaded or that failed to load by hand.
func (r *Rollouts) Unlisted(ctx context.Context, listed []plugin.PluginInfo) (unlisted []plugin.PluginInfo, err error) {
	files, err := r.Installed(ctx)
	for _, file := range files {
		p := Find(listed, file)
		reason, failed := r.failures.Load(file)
		switch {
		case p.Status != "":
			r.failures.Delete(file) // a map change has loaded it since
			continue
		case failed:
			p.Status, p.Reason = statusFailed, reason.(string)
		case IsDisabled(file):
			p.Status = statusDisabled
		default:
			p.Status = statusUnloaded
		}
		unlisted = append(unlisted, p)
	}
	return unlisted, err
}

// remember keeps the reason why a load failed, which SourceMod neither logs nor lists.
func (r *Rollouts) remember(change plugin.PluginChange, err error) (plugin.PluginChange, error) {
	if err == nil && !change.OK && !change.Loaded {
		r.failures.Store(change.File, change.Reason)
	} else {
		r.failures.Delete(change.File)
	}
	return change, err
}
