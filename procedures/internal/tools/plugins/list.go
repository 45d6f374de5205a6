package plugins

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

const ListDoc = "List SourceMod's plugins and extensions, with file, version, status and, for one that does not run, the reason. " +
	"Those that should run and do not come first, and those in plugins/disabled last. The other plugin tools take the file." + brief.Advice

type listPluginsInput struct {
	game.Target
	Limit int `json:"limit,omitempty" default:"200" validate:"min=1,max=1000" jsonschema_description:"The most plugins to return."`
	brief.Option
}

type List struct {
	Count      int                    `json:"count" jsonschema_description:"How many plugins the server has."`
	Plugins    []plugin.PluginInfo    `json:"plugins"`
	Extensions []plugin.ExtensionInfo `json:"extensions"`
	More       bool                   `json:"more,omitempty"`
	Note       string                 `json:"note,omitempty"`
	brief.Result
}

func (t Tools) List(ctx context.Context, in listPluginsInput) (List, error) {
	plugins, err := t.link.Plugins(ctx)
	if err != nil {
		return List{}, err
	}
	var out List
	unlisted, err := t.rollouts.Unlisted(ctx, plugins)
	if plugins = append(plugins, unlisted...); err != nil {
		out.Note = "Plugins that are not loaded may be missing from this list, because the plugins folder cannot be read."
	}
	extensions, err := t.link.Extensions(ctx)
	for i, p := range plugins {
		plugins[i].Reason = t.showReason(ctx, p.File, p.Reason)
	}
	for i, e := range extensions {
		extensions[i].Reason = t.showReason(ctx, e.File, e.Reason)
	}
	slices.SortStableFunc(plugins, func(a, b plugin.PluginInfo) int { return urgency(b) - urgency(a) })
	shown := min(len(plugins), in.Limit)
	out.Count, out.Plugins, out.Extensions, out.More = len(plugins), plugins[:shown], extensions, shown < len(plugins)
	return out, err
}

type PluginFiles struct {
	Files []string `json:"files" jsonschema_description:"From the plugins folder. Those under disabled/ are turned off."`
}

// Files lists the plugins without asking the game, so that one can be turned off while the game is down.
func (t Tools) Files(ctx context.Context, _ game.Target) (PluginFiles, error) {
	files, err := t.rollouts.Installed(ctx)
	return PluginFiles{files}, err
}

func urgency(p plugin.PluginInfo) int {
	switch {
	case rollout.IsRunning(p):
		return 1
	case rollout.IsDisabled(p.File) && p.Status == "disabled":
		return 0
	}
	return 2
}

// showReason screens why a plugin does not run, which is its own text, as any error of its is.
func (t Tools) showReason(ctx context.Context, file, reason string) string {
	if reason == "" {
		return ""
	}
	return t.screen.Error(errorlog.Entry{Plugin: file, Message: reason}, access.RoleOf(ctx)).Message
}
