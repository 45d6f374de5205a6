package plugins

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/startup"
)

type pluginName struct {
	game.Target
	Name string `json:"name" validate:"required" jsonschema_description:"The plugin's file, with or without its subfolder and .smx."`
	brief.Option
}

type Change struct {
	OK      bool           `json:"ok"`
	Error   string         `json:"error,omitempty"`
	Missing []needs.Need   `json:"missing,omitempty" jsonschema_description:"All that the plugin needs and the server lacks."`
	Via     plugin.Carrier `json:"via" jsonschema_description:"bridge, rcon, or none when the game could not be reached."`
	Data    struct {
		Op        string `json:"op"`
		Name      string `json:"name"`
		Output    string `json:"output" jsonschema_description:"What the console printed, the plugin's own start-up output included."`
		Truncated bool   `json:"truncated,omitempty"`
	} `json:"data"`
	MovedTo string `json:"movedTo,omitempty" jsonschema_description:"Where disable or enable put the file."`
	brief.Result
}

// describeChange makes a result of the link's answer. A game that cannot be
// reached is one too, and so is any failure that follows a move of the file.
func (t Tools) describeChange(ctx context.Context, op, name string, change rollout.Switched, err error) (Change, error) {
	out := Change{OK: change.OK, Via: cmp.Or(change.Via, plugin.ViaNone), Error: startup.PrintoutOf(change.PluginChange).Failure(change.PluginChange), MovedTo: change.MovedTo}
	out.Data.Op, out.Data.Name = op, name
	out.Data.Output, out.Data.Truncated = startup.BoundOutput(change.Output, change.Truncated)
	switch {
	case err == nil:
		return t.withMissing(ctx, change.File, out), nil
	case change.MovedTo != "":
		out.OK, out.Error = false, fmt.Sprintf("the file is moved to %s, which holds from the next map change or restart, but the game has not confirmed the %s: %v", change.MovedTo, op, err)
	case rollout.NeverSent(err):
		out.Error = err.Error()
	default:
		return out, err
	}
	return out, nil
}

const LoadDoc = "Load a plugin from the plugins folder. ok is true only if it then runs; otherwise error has SourceMod's reason. " +
	"For one that is already loaded, use reload_plugin." + brief.Advice

type loadPluginInput struct {
	pluginName
	Enable bool `json:"enable,omitempty" jsonschema_description:"First move the file back out of plugins/disabled, so that it loads with each map again."`
}

func (t Tools) Load(ctx context.Context, in loadPluginInput) (Change, error) {
	load := t.rollouts.Load
	if in.Enable {
		load = t.rollouts.Enable
	}
	change, err := load(ctx, in.Name)
	return t.describeChange(ctx, "load", in.Name, change, err)
}

const UnloadDoc = "Unload a plugin. SourceMod loads it again at the next map change, unless disable is true; load_plugin with enable undoes that. " +
	"Scratch scripts are ended with kill_scratch. Without RCON, unloading mcp_bridge cuts the only link to the game." + brief.Advice

type unloadPluginInput struct {
	pluginName
	Disable bool `json:"disable,omitempty" jsonschema_description:"Also move the file into plugins/disabled, so that it stays off."`
}

func (t Tools) Unload(ctx context.Context, in unloadPluginInput) (Change, error) {
	unload := t.rollouts.Unload
	if in.Disable {
		unload = t.rollouts.Disable
	}
	change, err := unload(ctx, in.Name)
	return t.describeChange(ctx, "unload", in.Name, change, err)
}

const ReloadDoc = "Reload a loaded plugin from its file, as after deploy. ok is true only if the new build runs. " +
	"If it does not, the old one is gone too; apply_plugin would bring it back." + brief.Advice

func (t Tools) Reload(ctx context.Context, in pluginName) (Change, error) {
	change, err := t.rollouts.Reload(ctx, in.Name)
	return t.describeChange(ctx, "reload", in.Name, change, err)
}
