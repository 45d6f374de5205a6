package rollout

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// disabledFolder holds the plugins that SourceMod does not load by itself.
const disabledFolder = "disabled/"

// A Slot is a place for a plugin in the plugins folder.
type Slot struct {
	File string // as SourceMod names it
	Path workspace.Path
}

// parse is [plugin.ParseName] for a plugins folder that may have any name.
func (r *Rollouts) parse(text string) (plugin.Name, error) {
	if dir := filepath.ToSlash(r.Files.Dir(workspace.Plugins)); dir != "" {
		if rel, inside := gamefs.Below(dir, gamefs.Join(filepath.ToSlash(text))); inside {
			text = rel
		}
	}
	return plugin.ParseName(text)
}

// Locate returns the slot of a plugin, which need not exist. It refuses a name
// that could not be loaded, or that a sweep would take for a scratch script's.
func (r *Rollouts) Locate(ctx context.Context, text string) (Slot, error) {
	if _, err := r.Files.At(ctx, workspace.Plugins, text); err != nil { // such as another server's plugins folder
		return Slot{}, err
	}
	name, err := r.parse(text)
	if err != nil {
		return Slot{}, err
	}
	if strings.HasPrefix(name.Stem(), plugin.ScratchPrefix) {
		return Slot{}, router.Errorf(router.BadRequest, "%q cannot name a plugin: files that start with %s are swept away", text, plugin.ScratchPrefix)
	}
	p, err := r.Files.At(ctx, workspace.Plugins, string(name))
	return Slot{File: string(name), Path: p}, err
}

func (r *Rollouts) exists(ctx context.Context, file string) bool {
	_, found := r.onDisk(ctx, file)
	return found
}

// onDisk returns the name of a file that exists as its folder spells it. Windows finds a file in any case.
func (r *Rollouts) onDisk(ctx context.Context, file string) (spelled string, found bool) {
	p, err := r.Files.At(ctx, workspace.Plugins, file)
	if err != nil || !p.Exists(ctx) {
		return file, false
	}
	if strings.EqualFold(p.Rel(), file) && !p.IsLink() {
		return p.Rel(), true
	}
	return file, true
}

// choose returns the one of files that name means, or "" if there is none. A
// name may lack the plugin's subfolder or differ in case, unless it then fits several.
func choose(name plugin.Name, files []string) (string, error) {
	if slices.Contains(files, string(name)) {
		return string(name), nil
	}
	matches := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !name.Matches(file) })
	if i := slices.IndexFunc(matches, func(file string) bool { return strings.EqualFold(file, string(name)) }); i >= 0 {
		return matches[i], nil
	}
	switch len(matches) {
	case 0:
		return "", nil
	case 1:
		return matches[0], nil
	}
	return "", router.Errorf(router.BadRequest, "name: %s could be any of %s; give its subfolder too", name, strings.Join(matches, ", "))
}

// identify returns the file that name means: a plugin that SourceMod lists, or
// else one that it would load at the next map, or else name as it is.
func (r *Rollouts) identify(ctx context.Context, name plugin.Name, listed []plugin.PluginInfo) (string, error) {
	var loaded []string
	for _, p := range listed {
		loaded = append(loaded, p.File)
	}
	if slices.Contains(loaded, string(name)) {
		return string(name), nil
	}
	if file, found := r.onDisk(ctx, string(name)); found {
		return file, nil
	}
	installed, _ := r.Installed(ctx) // the loaded plugins are still known
	installed = slices.DeleteFunc(installed, func(file string) bool { return !loadsByItself(file) })
	for _, files := range [][]string{loaded, installed} {
		if file, err := choose(name, files); file != "" || err != nil {
			return file, err
		}
	}
	return string(name), nil
}

// identifyText is identify for a caller that has no list of plugins. It spares
// asking the game where the name is that of a file.
func (r *Rollouts) identifyText(ctx context.Context, text string) (string, error) {
	name, err := r.parse(text)
	if err != nil {
		return "", err
	}
	if file, found := r.onDisk(ctx, string(name)); found {
		return file, nil
	}
	listed, err := r.Link.Plugins(ctx)
	if timedOut := err != nil && !NeverSent(err); timedOut {
		return "", err
	}
	return r.identify(ctx, name, listed)
}

// IsDisabled reports whether a plugin's file is in the disabled folder.
func IsDisabled(file string) bool { return strings.HasPrefix(file, disabledFolder) }

// loadsByItself reports whether SourceMod loads a plugin's file at each map change.
func loadsByItself(file string) bool {
	return !slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return folder == "disabled" || folder == "optional" })
}
