package game

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// Paths are a server's absolute paths. One that the config neither gives
// nor implies is empty, as all but Scratch are for a server reached by RCON alone.
type Paths struct {
	GameRoot  string // holds addons and cfg
	SourceMod string
	Scripting string
	Plugins   string
	Cfg       string
	Scratch   string
	Spcomp    string
}

// FindPaths fills in the paths that the given ones imply.
func FindPaths(given Paths) Paths {
	p := Paths{GameRoot: Folder(given.GameRoot), Scratch: given.Scratch}
	for _, dir := range []string{given.Plugins, given.Scripting} {
		if root := filepath.Join(dir, "..", "..", ".."); p.GameRoot == "" && filepath.Dir(dir) == SourceModFolder(root) {
			p.GameRoot = root
		}
	}
	p.SourceMod = SourceModFolder(p.GameRoot)
	p.Scripting = cmp.Or(given.Scripting, under(p.SourceMod, "scripting"))
	p.Plugins = cmp.Or(given.Plugins, under(p.SourceMod, "plugins"))
	p.Cfg = cmp.Or(given.Cfg, under(p.GameRoot, "cfg"))
	p.Spcomp = cmp.Or(given.Spcomp, compilerIn(p.Scripting))
	return p
}

// Folder also accepts the folder above the game's, where srcds is installed.
func Folder(dir string) string {
	if tf := under(dir, "tf"); !exists(SourceModFolder(dir)) && exists(SourceModFolder(tf)) {
		return tf
	}
	return dir
}

// SourceModFolder is where SourceMod usually is.
func SourceModFolder(gameRoot string) string {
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

// Local reports whether any of the game's folders is on this machine.
func (p Paths) Local() bool { return cmp.Or(p.Scripting, p.Plugins, p.Cfg) != "" }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
