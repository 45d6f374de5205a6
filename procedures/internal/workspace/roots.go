package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
)

// A Root names one of the folders that may be reached.
type Root string

// The roots that every server may have. Each checkout is one more, named after its folder.
const (
	Scripting    Root = "scripting"
	Cfg          Root = "cfg"
	Plugins      Root = "plugins"
	Configs      Root = "configs"
	Gamedata     Root = "gamedata"
	Translations Root = "translations"
	Logs         Root = "logs"
	Scratch      Root = "scratch"
	Extensions   Root = "extensions"
	Data         Root = "data"
	Maps         Root = "maps"
	Custom       Root = "custom"
	GameLogs     Root = "game_logs"
	Game         Root = "game"
)

// A Layout says where a server's folders are. Its paths are absolute, and a blank one is not offered.
type Layout struct {
	// FS has the game's folders. Nil means this machine.
	FS                                       gamefs.FS
	Game, SourceMod, Scripting, Plugins, Cfg string

	// These are on this machine.
	Scratch   string
	Checkouts []string // the config's workspaces
}

// A Folder is a root and its rules.
type Folder struct {
	Root     Root
	ReadOnly bool
	Searched bool // a search that names no path looks here
	Checkout bool // its hidden files and folders are out of reach

	fsys gamefs.FS
	dir  string
	// only, if set, has the few files here that may be reached, and says whether each may be changed.
	only map[string]bool
	// usual are the extensions of the files that tools starting here are mostly given.
	usual []string
}

// folders is the table of roots. Where two are one folder, the earlier wins, so
// scratch never hides a change from the history.
func (l Layout) folders() []Folder {
	var disk, game gamefs.FS = local.Disk{}, l.FS
	if game == nil {
		game = disk
	}
	folders := []Folder{
		{Root: Scripting, fsys: game, dir: under(l.Scripting), Searched: true, usual: []string{".sp", ".inc"}},
		{Root: Cfg, fsys: game, dir: under(l.Cfg), Searched: true, usual: []string{".cfg"}},
		{Root: Plugins, fsys: game, dir: under(l.Plugins), Searched: true},
		{Root: Configs, fsys: game, dir: under(l.SourceMod, "configs"), Searched: true},
		{Root: Gamedata, fsys: game, dir: under(l.SourceMod, "gamedata"), Searched: true},
		{Root: Translations, fsys: game, dir: under(l.SourceMod, "translations"), Searched: true},
		{Root: Logs, fsys: game, dir: under(l.SourceMod, "logs"), ReadOnly: true},
		{Root: Extensions, fsys: game, dir: under(l.SourceMod, "extensions")},
		{Root: Data, fsys: game, dir: under(l.SourceMod, "data")},
		{Root: Maps, fsys: game, dir: under(l.Game, "maps"), ReadOnly: true},
		{Root: Custom, fsys: game, dir: under(l.Game, "custom")},
		{Root: GameLogs, fsys: game, dir: under(l.Game, "logs"), ReadOnly: true},
		{Root: Game, fsys: game, dir: under(l.Game), only: map[string]bool{
			"mapcycle.txt": true, "motd.txt": true, "console.log": false, "debug.log": false, "sourcemod_fatal.log": false,
		}},
	}
	scratch := Folder{Root: Scratch, fsys: disk, dir: under(l.Scratch)}
	for _, dir := range l.Checkouts {
		name := unusedName(append(slices.Clip(folders), scratch), filepath.Base(dir))
		folders = append(folders, Folder{Root: name, fsys: disk, dir: under(dir), Searched: true, Checkout: true})
	}
	return slices.DeleteFunc(append(folders, scratch), func(f Folder) bool { return f.dir == "" })
}

func under(dir string, rel ...string) string {
	if dir == "" {
		return ""
	}
	return gamefs.Join(filepath.ToSlash(dir), rel...)
}

// unusedName numbers a checkout whose name another root has: shop, shop-2.
func unusedName(taken []Folder, wanted string) Root {
	name := wanted
	for n := 2; slices.ContainsFunc(taken, func(f Folder) bool { return strings.EqualFold(string(f.Root), name) }); n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	return Root(name)
}

func (f *Folder) isLocal() bool { return f.fsys == local.Disk{} }

// abs returns the path of rel as users see it, with the slashes of its machine.
func (f *Folder) abs(rel string) string {
	if f.isLocal() {
		return filepath.FromSlash(gamefs.Join(f.dir, rel))
	}
	return gamefs.Join(f.dir, rel)
}

func (f *Folder) offers(rel string) bool {
	_, listed := f.only[strings.ToLower(rel)]
	return f.only == nil || listed || rel == "."
}

func (f *Folder) isReadOnly(rel string) bool {
	return f.ReadOnly || f.only != nil && !f.only[strings.ToLower(rel)]
}

func (f *Folder) isUsual(name string) bool {
	return slices.Contains(f.usual, strings.ToLower(path.Ext(name)))
}
