package plugins

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/startup"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const disabledFolder = "disabled/"

const ListDoc = "List SourceMod's plugins and extensions, with file, version, status and, for one that does not run, the reason. " +
	"Those that do not run come first. The other plugin tools take the file."

type listPluginsInput struct {
	game.Target
	Limit int `json:"limit,omitempty" default:"200" validate:"min=1,max=1000" jsonschema_description:"The most plugins to return."`
}

type List struct {
	Count      int                    `json:"count" jsonschema_description:"How many plugins the server has."`
	Plugins    []plugin.PluginInfo    `json:"plugins"`
	Extensions []plugin.ExtensionInfo `json:"extensions"`
	More       bool                   `json:"more,omitempty"`
}

func (t Tools) List(ctx context.Context, in listPluginsInput) (List, error) {
	plugins, err := t.link.Plugins(ctx)
	if err != nil {
		return List{}, err
	}
	extensions, err := t.link.Extensions(ctx)
	for i, p := range plugins {
		plugins[i].Reason = t.showReason(ctx, p.File, p.Reason)
	}
	for i, e := range extensions {
		extensions[i].Reason = t.showReason(ctx, e.File, e.Reason)
	}
	stopped := slices.DeleteFunc(slices.Clone(plugins), rollout.IsRunning)
	plugins = slices.Concat(stopped, rollout.Running(plugins))
	shown := min(len(plugins), in.Limit)
	return List{Count: len(plugins), Plugins: plugins[:shown], Extensions: extensions, More: shown < len(plugins)}, err
}

// showReason screens why a plugin does not run, which is its own text, as any error of its is.
func (t Tools) showReason(ctx context.Context, file, reason string) string {
	if reason == "" {
		return ""
	}
	return t.screen.Error(errorlog.Entry{Plugin: file, Message: reason}, access.RoleOf(ctx)).Message
}

// InTurn keeps a change to a plugin from overlapping another, or a rollout.
func InTurn[In, Out any](change func(Tools, context.Context, In) (Out, error)) func(Tools, context.Context, In) (Out, error) {
	return func(t Tools, ctx context.Context, in In) (out Out, err error) {
		release, err := t.rollouts.TakeTurn(ctx)
		if err != nil {
			return out, err
		}
		defer release()
		return change(t, ctx, in)
	}
}

type pluginName struct {
	game.Target
	Name string `json:"name" validate:"required" jsonschema_description:"The plugin's file under the plugins folder, with or without .smx."`
}

type Change struct {
	OK   bool           `json:"ok"`
	Via  plugin.Carrier `json:"via" jsonschema_description:"bridge, rcon, or none when the game could not be reached."`
	Data struct {
		Op        string `json:"op"`
		Name      string `json:"name"`
		Output    string `json:"output" jsonschema_description:"What the console printed, the plugin's own start-up output included."`
		Truncated bool   `json:"truncated,omitempty"`
	} `json:"data"`
	Error   string `json:"error,omitempty"`
	MovedTo string `json:"movedTo,omitempty" jsonschema_description:"Where disable or enable put the file."`
}

// describeChange makes a result of the link's answer. A game that cannot be reached is one too.
func describeChange(op, name, movedTo string, change plugin.PluginChange, err error) (Change, error) {
	out := Change{OK: change.OK, Via: change.Via, Error: startup.PrintoutOf(change).Failure(change), MovedTo: movedTo}
	out.Data.Op, out.Data.Name = op, name
	out.Data.Output, out.Data.Truncated = startup.BoundOutput(change.Output, change.Truncated)
	if game.NeverSent(err) {
		out.Error, err = err.Error(), nil
	}
	return out, err
}

const LoadDoc = "Load a plugin from the plugins folder. ok is true only if it then runs; otherwise error has SourceMod's reason. " +
	"For one that is already loaded, use reload_plugin."

type loadPluginInput struct {
	pluginName
	Enable bool `json:"enable,omitempty" jsonschema_description:"First move the file back out of plugins/disabled, so that it loads with each map again."`
}

func (t Tools) Load(ctx context.Context, in loadPluginInput) (_ Change, err error) {
	file, movedTo := rollout.FileName(t.files, in.Name), ""
	if in.Enable {
		file = strings.TrimPrefix(file, disabledFolder)
		if movedTo, err = t.movePlugin(ctx, disabledFolder+file, file); err != nil {
			return Change{}, err
		}
		// It may have been loaded from there by hand, and would then run twice.
		if change, err := t.link.Unload(ctx, disabledFolder+file); err != nil {
			return describeChange("load", in.Name, movedTo, change, err)
		}
	}
	change, err := t.link.Load(ctx, file)
	out, err := describeChange("load", in.Name, movedTo, change, err)
	if !out.OK && !t.hasPlugin(file) && t.hasPlugin(disabledFolder+file) {
		out.Error += "; it is in plugins/disabled, so call again with enable: true"
	}
	return out, err
}

const UnloadDoc = "Unload a plugin. SourceMod loads it again at the next map change, unless disable is true; load_plugin with enable undoes that. " +
	"Scratch scripts are ended with kill_scratch. Without RCON, unloading mcp_bridge cuts the only link to the game."

type unloadPluginInput struct {
	pluginName
	Disable bool `json:"disable,omitempty" jsonschema_description:"Also move the file into plugins/disabled, so that it stays off."`
}

func (t Tools) Unload(ctx context.Context, in unloadPluginInput) (_ Change, err error) {
	file, movedTo := rollout.FileName(t.files, in.Name), ""
	// The move comes first, so that a plugin which keeps the game from starting can be turned off.
	if in.Disable && !strings.HasPrefix(file, disabledFolder) {
		if movedTo, err = t.movePlugin(ctx, file, disabledFolder+file); err != nil {
			return Change{}, err
		}
	}
	change, err := t.link.Unload(ctx, file)
	if movedTo != "" && err == nil && !change.Loaded {
		change.OK, change.Reason = true, "" // it is off, even if it was not loaded before
	}
	return describeChange("unload", in.Name, movedTo, change, err)
}

const ReloadDoc = "Reload a loaded plugin from its file, as after deploy. ok is true only if the new build runs. " +
	"If it does not, the old one is gone too; apply_plugin would bring it back."

func (t Tools) Reload(ctx context.Context, in pluginName) (Change, error) {
	change, err := t.link.Reload(ctx, rollout.FileName(t.files, in.Name))
	return describeChange("reload", in.Name, "", change, err)
}

func (t Tools) hasPlugin(file string) bool {
	slot, err := rollout.Locate(t.files, file)
	return err == nil && slot.Path.Exists()
}

// movePlugin returns the file's new path. One that is already there is left alone.
func (t Tools) movePlugin(ctx context.Context, file, newFile string) (string, error) {
	from, err := rollout.Locate(t.files, file)
	if err != nil {
		return "", err
	}
	to, err := rollout.Locate(t.files, newFile)
	switch {
	case err != nil:
		return "", err
	case !to.Path.Exists():
	case !from.Path.Exists():
		return to.Path.Abs, nil
	case !strings.HasPrefix(newFile, disabledFolder):
		return "", router.Errorf(router.Conflict, "enable: %s would replace %s; load that one, or delete it first", from.Path.Abs, to.Path.Abs)
	}
	return to.Path.Abs, from.Path.Rename(ctx, to.Path)
}
