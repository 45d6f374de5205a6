package rollout

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// BridgeFile is the bridge plugin, whose replacement can cut the link.
const BridgeFile = "mcp_bridge.smx"

// maxFileBytes is the size of SourceMod's buffer for a plugin's name.
const maxFileBytes = 255

// A Slot is a place for a plugin in the plugins folder.
type Slot struct {
	File string // as SourceMod names it
	Path workspace.Path
}

// FileName returns SourceMod's name for a plugin that a user names with or
// without .smx, from the plugins folder or by its absolute path.
func FileName(files *workspace.Workspace, name string) string {
	if rel, err := filepath.Rel(files.Dir(workspace.Plugins), name); err == nil && filepath.IsAbs(name) && filepath.IsLocal(rel) {
		name = rel
	}
	return strings.TrimSuffix(path.Clean(strings.ReplaceAll(name, `\`, "/")), ".smx") + ".smx"
}

// Locate returns the slot of a plugin, which need not exist. It refuses a name
// that could not be loaded, or that a sweep would take for a scratch script's.
func Locate(files *workspace.Workspace, name string) (Slot, error) {
	file := FileName(files, name)
	p, err := files.Resolve(workspace.Plugins, file)
	if err != nil {
		return Slot{}, err
	}
	_, unquotable := plugin.Quote(file)
	switch {
	case !filepath.IsLocal(file) || strings.Contains(file, ".."):
		return Slot{}, router.Errorf(router.BadRequest, "%q is not the name of a file in the plugins folder", name)
	case unquotable != nil || strings.Contains(file, ";"):
		return Slot{}, router.Errorf(router.BadRequest, "%q cannot name a plugin: no command could load a name with a quote, a semicolon or a control character", name)
	case len(file) > maxFileBytes:
		return Slot{}, router.Errorf(router.BadRequest, "the plugin's name is too long: SourceMod's limit is %d bytes", maxFileBytes)
	case strings.HasPrefix(path.Base(file), workspace.ScratchPrefix):
		return Slot{}, router.Errorf(router.BadRequest, "%q cannot name a plugin: files that start with %s are swept away", name, workspace.ScratchPrefix)
	}
	return Slot{File: file, Path: p}, nil
}
