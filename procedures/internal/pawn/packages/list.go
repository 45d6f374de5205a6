package packages

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
)

// Installed describes one installed package.
type Installed struct {
	Name string `json:"name"`
	Origin
	FileCount int                 `json:"fileCount"`
	Plugins   []plugin.PluginInfo `json:"plugins,omitempty"`
	Files     []FileState         `json:"files,omitempty" jsonschema_description:"Only with name. Those that are not intact come first."`
}

// A FileState says whether one of a package's files is as the package has it.
type FileState struct {
	Path  string `json:"path"`
	State string `json:"state" jsonschema_description:"missing, changed or intact."`
}

var states = []string{missing, changed, intact}

const missing, changed, intact = "missing", "changed", "intact"

// statusUnknown is that of a plugin while the game cannot be asked.
const statusUnknown = "unknown"

// List returns the packages by name, or the one called name with its files.
// unreached is why the status of their plugins is unknown.
func (p *Packages) List(ctx context.Context, name string) (list []Installed, unreached, err error) {
	all, err := p.receipts(ctx)
	if name = normalName(name); err == nil && name != "" {
		var r receipt
		r, err = all.find(name)
		all = receipts{name: r}
	}
	if err != nil || len(all) == 0 {
		return nil, nil, err
	}
	listed, unreached := p.Link.Plugins(ctx)
	for _, each := range slices.Sorted(maps.Keys(all)) {
		r := all[each]
		pkg := Installed{Name: each, Origin: r.Origin, FileCount: len(r.Files)}
		for _, file := range r.names() {
			if name == "" && !isPlugin(file) {
				continue
			}
			at, err := p.locate(ctx, r, file)
			if err != nil {
				return nil, nil, err
			}
			if isPlugin(file) {
				pkg.Plugins = append(pkg.Plugins, at.plugin(listed, unreached == nil))
			}
			if name != "" {
				pkg.Files = append(pkg.Files, FileState{at.name, at.state(r.Files[file])})
			}
		}
		slices.SortStableFunc(pkg.Files, func(a, b FileState) int {
			return cmp.Compare(slices.Index(states, a.State), slices.Index(states, b.State))
		})
		list = append(list, pkg)
	}
	return list, unreached, nil
}

func (at spot) plugin(listed []plugin.PluginInfo, asked bool) plugin.PluginInfo {
	info := rollout.Find(listed, pluginOf(at.name))
	switch {
	case info.Status == "" && at.version == "":
		info.Status = missing
	case !asked && !rollout.IsDisabled(info.File):
		info.Status = statusUnknown
	}
	return rollout.WithStatus(info)
}

func (at spot) state(file ownedFile) string {
	switch at.version {
	case "":
		return missing
	case file.Version:
		return intact
	}
	return changed
}
