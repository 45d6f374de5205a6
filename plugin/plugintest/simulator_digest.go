package plugintest

import (
	"io/fs"
	"regexp"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// sourceDigest is what a build of this version's bridge plugin says of itself.
var sourceDigest = sync.OnceValue(func() string {
	source, _ := fs.ReadFile(plugin.Sources(), "mcp_bridge.sp") // it is embedded
	return string(regexp.MustCompile(`BRIDGE_DIGEST "(\w+)"`).FindSubmatch(source)[1])
})
