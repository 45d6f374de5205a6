package rollout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Switched is the outcome of turning a plugin on or off. MovedTo is set also
// when an error follows, since the file has moved whatever the game then did.
type Switched struct {
	plugin.PluginChange
	MovedTo string
}

// NeverSent reports whether err means that the game cannot have acted.
func NeverSent(err error) bool {
	return errors.Is(err, plugin.ErrUnreachable) && !errors.Is(err, plugin.ErrOutcomeUnknown)
}

// Deploy writes a build into a slot, and does not load it.
func (r *Rollouts) Deploy(ctx context.Context, slot Slot, build []byte) error {
	_, err := inTurn(ctx, r, func() (int64, error) { return r.Files.Change(ctx, workspace.Put(slot.Path, build)) })
	return err
}

// Load loads a plugin from where it is.
func (r *Rollouts) Load(ctx context.Context, name string) (Switched, error) {
	return r.switchPlugin(ctx, name, func(file string) (out Switched, err error) {
		out.PluginChange, err = r.withFreshPhrases(ctx, file, r.Link.Load)
		if err == nil && !out.OK && !r.exists(ctx, file) {
			if off, _ := r.findDisabled(ctx, plugin.Name(file)); off != "" {
				out.Reason += "; it is in plugins/disabled, so call again with enable: true"
			}
		}
		return out, err
	})
}

// Reload reloads a plugin that is loaded.
func (r *Rollouts) Reload(ctx context.Context, name string) (Switched, error) {
	return r.switchPlugin(ctx, name, func(file string) (out Switched, err error) {
		out.PluginChange, err = r.withFreshPhrases(ctx, file, r.Link.Reload)
		return out, err
	})
}

// withFreshPhrases starts a plugin with its phrase files as they are now, as after an edit or an undo.
func (r *Rollouts) withFreshPhrases(ctx context.Context, file string, start func(context.Context, string) (plugin.PluginChange, error)) (plugin.PluginChange, error) {
	if p, err := r.Files.At(ctx, workspace.Plugins, file); err == nil {
		build, _ := p.Read(ctx) // start says why a file cannot be loaded
		if (Candidate{Build: build}).usesPhrases(nil) {
			if err := r.reloadPhrases(ctx); err != nil {
				return plugin.PluginChange{}, err
			}
		}
	}
	return r.remember(start(ctx, file))
}

// Unload unloads a plugin until the next map change.
func (r *Rollouts) Unload(ctx context.Context, name string) (Switched, error) {
	return r.switchPlugin(ctx, name, func(file string) (out Switched, err error) {
		out.PluginChange, err = r.Link.Unload(ctx, file)
		return out, err
	})
}

func (r *Rollouts) switchPlugin(ctx context.Context, name string, change func(file string) (Switched, error)) (Switched, error) {
	return inTurn(ctx, r, func() (Switched, error) {
		file, err := r.identifyText(ctx, name)
		if err != nil {
			return Switched{}, err
		}
		return change(file)
	})
}

// Enable moves a plugin out of the disabled folder and loads it.
func (r *Rollouts) Enable(ctx context.Context, text string) (Switched, error) {
	return inTurn(ctx, r, func() (out Switched, err error) {
		file, err := r.identifyOnDisk(ctx, text)
		if err != nil {
			return out, err
		}
		file = strings.TrimPrefix(file, disabledFolder)
		if out.MovedTo, err = r.move(ctx, disabledFolder+file, file); err != nil {
			return Switched{}, err
		}
		// It may have been loaded from there by hand, and would then run twice.
		if out.PluginChange, err = r.Link.Unload(ctx, disabledFolder+file); err == nil {
			out.PluginChange, err = r.withFreshPhrases(ctx, file, r.Link.Load)
		}
		return out, err
	})
}

// Disable moves a plugin into the disabled folder and unloads it. The move comes
// first, so that a plugin which keeps the game from starting can be turned off.
func (r *Rollouts) Disable(ctx context.Context, text string) (Switched, error) {
	return inTurn(ctx, r, func() (out Switched, err error) {
		file, err := r.identifyOnDisk(ctx, text)
		if err != nil {
			return out, err
		}
		if !IsDisabled(file) {
			if out.MovedTo, err = r.move(ctx, file, disabledFolder+file); err != nil {
				return Switched{}, err
			}
		}
		out.PluginChange, err = r.Link.Unload(ctx, file)
		if out.MovedTo != "" && err == nil && !out.Loaded {
			out.OK, out.Reason = true, "" // it is off, even if it was not loaded before
		}
		return out, err
	})
}

// identifyOnDisk does not ask the game, which may be down or frozen. A plugin
// that is in the disabled folder goes by the name that it has when it is on.
func (r *Rollouts) identifyOnDisk(ctx context.Context, text string) (string, error) {
	name, err := r.parse(text)
	if err != nil || r.exists(ctx, string(name)) {
		return string(name), err
	}
	installed, _ := r.Installed(ctx) // a folder that cannot be read fails the move
	for i, file := range installed {
		installed[i] = strings.TrimPrefix(file, disabledFolder)
	}
	slices.Sort(installed)
	file, err := choose(name, slices.Compact(installed))
	return cmp.Or(file, string(name)), err
}

// findDisabled returns the name that a plugin in the disabled folder has when it is on, or "".
func (r *Rollouts) findDisabled(ctx context.Context, name plugin.Name) (string, error) {
	installed, _ := r.Installed(ctx) // what cannot be seen is not moved
	var off []string
	for _, file := range installed {
		if on, isOff := strings.CutPrefix(file, disabledFolder); isOff {
			off = append(off, on)
		}
	}
	return choose(name, off)
}

// move returns the file's new path. One that is already there is left alone.
func (r *Rollouts) move(ctx context.Context, file, newFile string) (string, error) {
	from, err := r.Locate(ctx, file)
	if err != nil {
		return "", err
	}
	to, err := r.Locate(ctx, newFile)
	switch {
	case err != nil:
		return "", err
	case !to.Path.Exists(ctx):
	case !from.Path.Exists(ctx):
		return to.Path.Abs, nil
	case !IsDisabled(newFile):
		return "", router.Errorf(router.Conflict, "enable: %s would replace %s; load that one, or delete it first", from.Path.Abs, to.Path.Abs)
	}
	r.failures.Delete(file)
	_, err = r.Files.Change(ctx, workspace.Move(ctx, from.Path, to.Path)...)
	return to.Path.Abs, err
}
