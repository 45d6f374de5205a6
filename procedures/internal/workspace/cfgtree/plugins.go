package cfgtree

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// notOfPlugins are the files that SourceMod itself ships in cfg/sourcemod.
var notOfPlugins = []string{"sourcemod/sourcemod.cfg", "sourcemod/sm_warmode_on.cfg", "sourcemod/sm_warmode_off.cfg"}

// generatedFor is in the heading of a config that SourceMod wrote for a plugin.
var generatedFor = regexp.MustCompile(`(?m)^// ConVars for plugin "(.+)"`)

// A pluginConfig is a file that runs at each map change because a plugin asks for it.
type pluginConfig struct {
	name    string // as exec takes it
	turn    int    // its plugin's place in the order of loading
	assumed bool
}

// Where a plugin's config lies, from the usual place to the least usual.
const (
	inSourceModFolder = iota
	belowSourceModFolder
	elsewhere
)

func placeOf(name string) int {
	switch {
	case path.Dir(name) == "sourcemod":
		return inSourceModFolder
	case strings.HasPrefix(name, "sourcemod/"):
		return belowSourceModFolder
	}
	return elsewhere
}

// pluginConfigs returns those of files that the running plugins ask for, in their
// order. SourceMod does not tell which those are, and a plugin may name any folder.
// So a file under cfg/sourcemod that names no plugin is assumed to run, after the
// rest. ran has the files that the game runs for another reason.
func (t *Tree) pluginConfigs(ctx context.Context, files []workspace.Path, ran map[string]bool, running []string) (configs []pluginConfig) {
	files = slices.DeleteFunc(slices.Clone(files), func(p workspace.Path) bool {
		return p.Root != workspace.Cfg || slices.Contains(notOfPlugins, p.Rel()) || ran[p.Abs] && placeOf(p.Rel()) != inSourceModFolder
	})
	slices.SortStableFunc(files, func(a, b workspace.Path) int { return placeOf(a.Rel()) - placeOf(b.Rel()) })
	served := map[int]bool{} // the turns that have a config
	for _, p := range files {
		names, declared := t.ownersOf(ctx, p)
		turn := slices.IndexFunc(running, func(file string) bool { return slices.Contains(names, stem(file)) })
		place := placeOf(p.Rel())
		switch {
		case place == elsewhere && (turn < 0 || served[turn] || !declared && path.Dir(p.Rel()) == "."):
		case turn >= 0:
			// Away from the usual place, a second file may be a backup, and a name may match by chance.
			doubtful := place != inSourceModFolder && served[turn] || place == elsewhere && !declared
			configs, served[turn] = append(configs, pluginConfig{p.Rel(), turn, doubtful}), true
		case !declared || len(running) == 0:
			configs = append(configs, pluginConfig{p.Rel(), len(running), true})
		}
	}
	slices.SortStableFunc(configs, func(a, b pluginConfig) int { return a.turn - b.turn })
	return configs
}

// ownersOf returns the names that a config's plugin may have, and whether the
// file declares one, by its heading or by SourceMod's default name.
func (t *Tree) ownersOf(ctx context.Context, config workspace.Path) (names []string, declared bool) {
	name, declared := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(config.Base()), ".cfg"), "plugin.")
	names = []string{name}
	if file, err := t.read(ctx, config); err == nil {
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
