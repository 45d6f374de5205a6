package cfgtree

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// notOfPlugins are the files that SourceMod itself ships in cfg/sourcemod.
var notOfPlugins = []string{"sourcemod.cfg", "sm_warmode_on.cfg", "sm_warmode_off.cfg"}

// generatedFor is in the heading of a config that SourceMod wrote for a plugin.
var generatedFor = regexp.MustCompile(`(?m)^// ConVars for plugin "(.+)"`)

// A pluginConfig is a file that runs at each map change because a plugin asks for it.
type pluginConfig struct {
	path    workspace.Path
	turn    int // its plugin's place in the order of loading
	assumed bool
}

// pluginConfigs returns the files in cfg/sourcemod that the running plugins ask
// for, in their order. SourceMod does not tell which those are, so a file that
// names no plugin is assumed to run, after the rest.
func (t *Tree) pluginConfigs(ctx context.Context, running []string) (configs []pluginConfig) {
	folder, err := t.files.At(ctx, workspace.Cfg, "sourcemod")
	if err != nil {
		return nil
	}
	listing, _ := folder.List(ctx) // there may be no such folder
	for _, entry := range listing.Entries {
		if !cfgfile.HasExtension(entry.Name) || slices.Contains(notOfPlugins, entry.Name) {
			continue
		}
		names, declared := t.ownersOf(ctx, entry)
		turn := slices.IndexFunc(running, func(file string) bool { return slices.Contains(names, stem(file)) })
		if turn >= 0 {
			configs = append(configs, pluginConfig{path: entry.Path, turn: turn})
		} else if !declared || len(running) == 0 {
			configs = append(configs, pluginConfig{path: entry.Path, turn: len(running), assumed: true})
		}
	}
	slices.SortStableFunc(configs, func(a, b pluginConfig) int { return a.turn - b.turn })
	return configs
}

// ownersOf returns the names that a config's plugin may have, and whether the
// file declares one, by its heading or by SourceMod's default name.
func (t *Tree) ownersOf(ctx context.Context, config workspace.Entry) (names []string, declared bool) {
	name, declared := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(config.Name), ".cfg"), "plugin.")
	names = []string{name}
	if file, err := t.read(ctx, config.Path); err == nil {
		if match := generatedFor.FindStringSubmatch(file.Text()); match != nil {
			return append(names, stem(match[1])), true
		}
	}
	return names, declared
}

// stem is a plugin's name as its config has it, in lower case.
func stem(file string) string {
	name, _ := plugin.ParseName(file) // one that names no plugin matches none
	return strings.ToLower(name.Stem())
}
