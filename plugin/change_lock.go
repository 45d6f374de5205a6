package plugin

import (
	"context"
	"strings"
)

const (
	// lockWords are SourceMod's reason for refusing a load after `sm plugins load_lock`.
	lockWords  = "There is a global plugin loading lock in effect"
	lockReason = lockWords + ", set by `sm plugins load_lock` as in sm_warmode_on.cfg; run `sm plugins load_unlock` to lift it"
)

// No command shows the lock, but SourceMod checks it before it opens a plugin's
// file. So loading a file that cannot exist, being under another file, shows it.
var lockProbe = pluginsCommand(opLoad, BridgeFile+"/is_loading_locked.smx")

// CheckLoadLock returns [ErrInvalid] while `sm plugins load_lock` keeps every
// plugin from loading. It changes nothing, so call it before replacing a plugin's
// file. [Link.Reload] makes the same check by itself.
func (l *Link) CheckLoadLock(ctx context.Context) error {
	output, err := first(l.look(ctx, lockProbe))
	if err == nil && strings.Contains(output.Text, lockWords) {
		return invalidf("nothing was changed, because no plugin can be loaded. %s", lockReason)
	}
	return err
}

// refuseLockedReload returns the refusal of a reload that would only unload, or nil.
func (l *Link) refuseLockedReload(ctx context.Context, file Name) ([]PluginChange, error) {
	outputs, err := l.look(ctx, lockProbe, pluginsCommand("info", file))
	if err != nil || !strings.Contains(outputs[0].Text, lockWords) {
		return nil, err
	}
	info := parsePluginInfo(outputs[1].Text)
	return []PluginChange{{
		File: string(file), Loaded: info.File != "", Running: info.Status == "running", Via: outputs[0].Via,
		Reason: string(file) + " was left as it is, because it could not be loaded again. " + lockReason,
	}}, nil
}
