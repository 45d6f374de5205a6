package packages

import (
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const disabledDir = pluginsDir + "disabled/"

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func isUnder(name string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(name, dir) })
}

func isPlugin(name string) bool { return isUnder(name, pluginsDir) && path.Ext(name) == ".smx" }

// pluginOf returns SourceMod's name for a plugin's file.
func pluginOf(name string) string { return strings.TrimPrefix(name, pluginsDir) }

// whenOn returns the name that a plugin's file has when it is turned on. Any other name stays as it is.
func whenOn(name string) string {
	if rel, off := strings.CutPrefix(name, disabledDir); off && isPlugin(name) {
		return pluginsDir + rel
	}
	return name
}

// identity is the same for all names that may be one file: on a disk that ignores case, or with its plugin turned off.
func identity(name string) string { return strings.ToLower(whenOn(name)) }

// isConfig reports whether a file is the owner's to edit, or a plugin's to fill.
func isConfig(name string) bool {
	return isUnder(name, "cfg/", sourceModDir+"configs/", sourceModDir+"data/") || hasExtension(name, ".cfg", ".ini", ".vdf")
}

func isLibrary(name string) bool { return hasExtension(name, ".so", ".dll", ".dylib") }

// isCore reports whether a file is a part of SourceMod or Metamod itself.
func isCore(name string) bool {
	return isLibrary(name) && isUnder(name, sourceModDir+"bin/", "addons/metamod/bin/")
}

// isCompilerPart goes by the folder and not by the name: in the compiler's
// place we would run another program, and Windows loads libraries from beside it.
func isCompilerPart(name string) bool {
	return path.Dir(name)+"/" == scriptingDir && (!hasExtension(name, ".sp", ".inc") || strings.HasPrefix(strings.ToLower(path.Base(name)), "spcomp"))
}

// isOurs reports whether a file belongs to the bridge plugin or to a scratch script.
func isOurs(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, plugin.ScratchPrefix) || strings.HasPrefix(base, plugin.Name(plugin.BridgeFile).Stem()) && hasExtension(base, ".smx", ".cfg")
}
