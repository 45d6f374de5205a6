package rollout

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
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

// choose is [Find] for a user's name, which may lack the plugin's subfolder or differ in case.
func (r *Rollouts) choose(plugins []plugin.PluginInfo, file string) plugin.PluginInfo {
	var namesakes []plugin.PluginInfo
	for _, p := range plugins {
		if r.isOneFile(p.File, file) {
			return p
		}
		if r.isOneFile(p.File, path.Join(path.Dir(p.File), file)) {
			namesakes = append(namesakes, p)
		}
	}
	if len(namesakes) == 1 {
		return namesakes[0]
	}
	return plugin.PluginInfo{File: file}
}

// isOneFile asks the file system whether case matters. Where it does not,
// SourceMod would still load the two spellings as two plugins.
func (r *Rollouts) isOneFile(a, b string) bool {
	dir := r.Files.Dir(workspace.Plugins)
	return a == b || strings.EqualFold(a, b) && workspace.SameFile(filepath.Join(dir, a), filepath.Join(dir, b))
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
