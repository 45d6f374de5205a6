package plugin

import (
	"cmp"
	"context"
	"encoding/json"
)

const opLoad, opUnload, opReload = "load", "unload", "reload"

// A PluginChange is the outcome of loading, unloading or reloading a plugin, as
// read back from the server.
type PluginChange struct { //nolint:revive // plugin.Change would not say of what
	// OK means that the change happened. So it is false for a load of a plugin
	// that was running already, and for an unload of one that was not loaded.
	OK bool
	// Reason says why not, in SourceMod's words where it has any.
	Reason string
	// Loaded means that SourceMod now lists the plugin, and Running that it runs.
	Loaded, Running bool
	// File is the plugin's file under plugins/, with its .smx.
	File string
	// Output is all that was printed, by the plugin as it started too.
	Output    string
	Truncated bool
	// Missing says, where Truncated is set, which part of Output is missing and why.
	Missing string
	Via     Carrier
}

// Load loads a plugin. name is its file under plugins/, with .smx, .sp or
// neither; [ParseName] reads other spellings.
// A plugin that does not load is a result, not an error.
func (l *Link) Load(ctx context.Context, name string) (PluginChange, error) {
	return l.changeOnce(ctx, name, opLoad)
}

// Unload unloads a plugin, which may be the bridge itself.
func (l *Link) Unload(ctx context.Context, name string) (PluginChange, error) {
	return l.changeOnce(ctx, name, opUnload)
}

// Reload reloads a plugin that is loaded, which may be the bridge itself. If the
// new build does not load the old one is gone too, and only Load brings one back.
// While loading is locked it leaves the plugin as it is, and is not OK.
func (l *Link) Reload(ctx context.Context, name string) (PluginChange, error) {
	return l.changeOnce(ctx, name, opReload)
}

// LoadAndUnload runs a plugin's start-up and removes it again, in one round trip
// over RCON. If it fails with [ErrOutcomeUnknown] the plugin may still be loaded.
func (l *Link) LoadAndUnload(ctx context.Context, name string) (load, unload PluginChange, err error) {
	changes, err := l.change(ctx, name, opLoad, opUnload)
	if err != nil {
		return PluginChange{Via: ViaNone}, PluginChange{Via: ViaNone}, err
	}
	return changes[0], changes[1], nil
}

func (l *Link) changeOnce(ctx context.Context, name, op string) (PluginChange, error) {
	change, err := first(l.change(ctx, name, op))
	change.Via = cmp.Or(change.Via, ViaNone)
	return change, err
}

func (l *Link) change(ctx context.Context, name string, ops ...string) ([]PluginChange, error) {
	file, err := nameOfFile(name)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withDefaultTimeout(ctx)
	defer cancel()
	if ops[0] == opReload {
		if refusal, err := l.refuseLockedReload(ctx, file); refusal != nil || err != nil {
			return refusal, err
		}
	}
	endsBridge := file == BridgeFile && ops[len(ops)-1] != opLoad
	if endsBridge {
		l.rescueEvents(ctx)
	}
	return carry(ctx, l, job[[]PluginChange]{
		preferRCON: endsBridge, // RCON outlives the bridge, and sees why a new build fails
		overRCON: func(ctx context.Context, r *remote) ([]PluginChange, error) {
			p := l.socket.connected()
			changes, err := r.change(ctx, file, ops)
			if endsBridge && err == nil && p != nil {
				p.close(errBridgeUnloaded) // before another call can be lost on it
			}
			return changes, err
		},
		overSocket: func(ctx context.Context, a *attempt) ([]PluginChange, error) {
			return l.socket.change(ctx, a, file, ops)
		},
	})
}

func pluginsCommand(op string, file Name) string {
	return "sm plugins " + op + ` "` + string(file) + `"`
}

func (l *Link) sendPlugins(ctx context.Context, payload json.RawMessage) (Reply, error) {
	op, _ := stringField(payload, "op")
	if op != opLoad && op != opUnload && op != opReload {
		return Reply{}, invalidf("payload.op must be load, unload or reload")
	}
	name, err := stringField(payload, "name")
	if err != nil {
		return Reply{}, err
	}
	file, err := ParseName(name)
	if err != nil {
		return Reply{}, err
	}
	change, err := l.changeOnce(ctx, string(file), op)
	if err != nil {
		return Reply{}, err
	}
	data := map[string]any{"op": op, "name": name, "output": change.Output, "truncated": change.Truncated, "running": change.Running}
	return Reply{OK: change.OK, Data: mustMarshal(data), Error: change.Reason, Via: change.Via}, nil
}
