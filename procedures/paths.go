package procedures

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// gamePaths are a server's absolute paths. One that the config neither gives
// nor implies is empty, as all but Scratch are for a server reached by RCON alone.
type gamePaths struct {
	GameRoot  string // holds addons and cfg
	SourceMod string
	Scripting string
	Plugins   string
	Cfg       string
	Scratch   string
	Spcomp    string
}

func findPaths(config ServerConfig) gamePaths {
	given := config.Paths
	p := gamePaths{GameRoot: gameFolder(given.GameRoot), Scratch: given.ScratchDir}
	for _, dir := range []string{given.PluginsDir, given.ScriptingDir} {
		if root := filepath.Join(dir, "..", "..", ".."); p.GameRoot == "" && filepath.Dir(dir) == sourceModFolder(root) {
			p.GameRoot = root
		}
	}
	p.SourceMod = sourceModFolder(p.GameRoot)
	p.Scripting = cmp.Or(given.ScriptingDir, under(p.SourceMod, "scripting"))
	p.Plugins = cmp.Or(given.PluginsDir, under(p.SourceMod, "plugins"))
	p.Cfg = cmp.Or(given.CfgDir, under(p.GameRoot, "cfg"))
	p.Spcomp = cmp.Or(config.Compiler.SpcompBin, compilerIn(p.Scripting))
	return p
}

// gameFolder also accepts the folder above the game's, where srcds is installed.
func gameFolder(dir string) string {
	if tf := under(dir, "tf"); !exists(sourceModFolder(dir)) && exists(sourceModFolder(tf)) {
		return tf
	}
	return dir
}

func sourceModFolder(gameRoot string) string {
	return under(gameRoot, filepath.Join("addons", "sourcemod"))
}

// compilerIn names spcomp64 even when it is missing, so that errors can say where it belongs.
func compilerIn(scripting string) string {
	var suffix string
	if runtime.GOOS == "windows" {
		suffix = ".exe"
	}
	wide, narrow := under(scripting, "spcomp64"+suffix), under(scripting, "spcomp"+suffix)
	if !exists(wide) && exists(narrow) {
		return narrow
	}
	return wide
}

func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// local reports whether any of the game's folders is on this machine.
func (p gamePaths) local() bool { return cmp.Or(p.Scripting, p.Plugins, p.Cfg) != "" }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
