package procedures

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A toolset is a short list of tools for one job, for clients that allow few
// tools or pay for each. A tool joins one on its line of the routes.
type toolset string

var toolsetNames = []string{"develop", "operate", "classic"}

var (
	develop = router.Meta[toolset]("develop") // writing and debugging plugins
	operate = router.Meta[toolset]("operate") // running a server that has players on it
	classic = router.Meta[toolset]("classic") // the tools of the Node server that this program replaces
)

// InToolsets returns a test for whether a procedure is in any of the named
// toolsets. With no names every procedure passes. It fails on an unknown name.
func InToolsets(names []string) (func(*router.Procedure) bool, error) {
	var chosen []toolset
	for _, name := range names {
		switch name = strings.TrimSpace(name); {
		case slices.Contains(toolsetNames, name):
			chosen = append(chosen, toolset(name))
		case name != "":
			return nil, fmt.Errorf("there is no toolset named %.40q; the toolsets are %s", name, strings.Join(toolsetNames, ", "))
		}
	}
	return func(p *router.Procedure) bool {
		return chosen == nil || slices.ContainsFunc(router.AllMetaOf[toolset](p), func(set toolset) bool { return slices.Contains(chosen, set) })
	}, nil
}
