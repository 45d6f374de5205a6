// Package pluginfile tells a server's own plugins from the other files in its plugins folder.
package pluginfile

import (
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// Is reports whether a path names a compiled plugin that is meant to stay, as a scratch script's is not.
func Is(file string) bool {
	return path.Ext(file) == ".smx" && !strings.HasPrefix(path.Base(file), plugin.ScratchPrefix)
}
