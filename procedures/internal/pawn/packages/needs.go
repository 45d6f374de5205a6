package packages

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
)

// readNeeds finds what the plugins that the install would start need of the server.
func (plan *Plan) readNeeds() {
	var release needs.Release
	for _, file := range slices.Sorted(maps.Keys(plan.builds)) {
		if plan.next.isCore() || isUnder(pluginsDir+file, disabledDir) {
			continue
		}
		build, _ := plan.builds[file].Load(maxBuildBytes) // one that is larger is no plugin
		if err := release.Add(build); err != nil {
			plan.Notes = append(plan.Notes, fmt.Sprintf("What %s needs is unknown, and it may not load: %v.", file, err))
		}
	}
	plan.Needs = release.FromOutside()
}

// Brings reports whether the package has the extension that is needed.
func (plan *Plan) Brings(need needs.Need) bool {
	return slices.ContainsFunc(plan.next.names(), func(name string) bool {
		file, isExtension := strings.CutPrefix(name, sourceModDir+"extensions/")
		return isExtension && need.IsMetBy(file)
	})
}
