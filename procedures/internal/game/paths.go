package game

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"runtime"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// Paths are a server's absolute paths. One that the config neither gives
// nor implies is empty, as all but Scratch are for a server reached by RCON alone.
type Paths struct {
	// These are on the game's machine, and have forward slashes.
	GameRoot  string // holds addons and cfg
	SourceMod string
	Scripting string
	Plugins   string
	Cfg       string

	// These are on this machine.
	Scratch string
	Spcomp  string
}

// FindPaths fills in the paths that the given ones imply.
func FindPaths(ctx context.Context, fsys gamefs.FS, given Paths) Paths {
	p := Paths{
		GameRoot:  filepath.ToSlash(given.GameRoot),
		Scripting: filepath.ToSlash(given.Scripting), Plugins: filepath.ToSlash(given.Plugins), Cfg: filepath.ToSlash(given.Cfg),
		Scratch: given.Scratch, Spcomp: given.Spcomp,
	}
	if _, isRemote := fsys.(*remote.FS); !isRemote { // starting must not wait for a host
		p.GameRoot = Folder(ctx, fsys, p.GameRoot)
	}
	p.GameRoot, p.SourceMod = p.impliedFolders()
	p.Scripting = cmp.Or(p.Scripting, under(p.SourceMod, "scripting"))
	p.Plugins = cmp.Or(p.Plugins, under(p.SourceMod, "plugins"))
	p.Cfg = cmp.Or(p.Cfg, under(p.GameRoot, "cfg"))
	if fsys == (local.Disk{}) { // a compiler on another machine is never run here
		p.Spcomp = cmp.Or(p.Spcomp, compilerIn(ctx, p.Scripting))
	}
	return p
}

// impliedFolders finds SourceMod where +sm_basepath has moved it, by the
// plugins and scripting folders. One that lies elsewhere, as in a checkout, says nothing.
func (p Paths) impliedFolders() (gameRoot, sourceMod string) {
	for _, given := range []struct{ dir, usualName string }{{p.Plugins, "plugins"}, {p.Scripting, "scripting"}} {
		if path.Base(given.dir) != given.usualName {
			continue
		}
		parent := under(given.dir, "..")
		root := cmp.Or(p.GameRoot, under(parent, "../.."))
		_, inGame := gamefs.Below(p.GameRoot, parent)
		besideEachOther := under(p.Plugins, "..") == under(p.Scripting, "..")
		if under(parent, "..") == under(root, "addons") || p.GameRoot != "" && inGame && besideEachOther {
			return root, parent
		}
	}
	return p.GameRoot, SourceModFolder(p.GameRoot)
}

// Folder also accepts the folder above the game's, where srcds is installed.
func Folder(ctx context.Context, fsys gamefs.FS, dir string) string {
	has := func(name string) bool { return gamefs.Exists(ctx, fsys, gamefs.At(under(dir, name))) }
	if dir != "" && !has("addons/sourcemod") && has("tf/addons") {
		return under(dir, "tf")
	}
	return dir
}

// SourceModFolder is where SourceMod usually is.
func SourceModFolder(gameRoot string) string { return under(gameRoot, "addons/sourcemod") }

// compilerIn names spcomp64 even when it is missing, so that errors can say where it belongs.
func compilerIn(ctx context.Context, scripting string) string {
	var suffix string
	if runtime.GOOS == "windows" {
		suffix = ".exe"
	}
	exists := func(file string) bool { return file != "" && gamefs.Exists(ctx, local.Disk{}, gamefs.At(file)) }
	wide, narrow := under(scripting, "spcomp64"+suffix), under(scripting, "spcomp"+suffix)
	if !exists(wide) && exists(narrow) {
		return filepath.FromSlash(narrow)
	}
	return filepath.FromSlash(wide)
}

func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return gamefs.Join(dir, name)
}

// Local reports whether we have any of the game's folders.
func (p Paths) Local() bool { return cmp.Or(p.Scripting, p.Plugins, p.Cfg) != "" }
