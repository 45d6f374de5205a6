// Package workspace confines file access to the folders of one game server.
// [Workspace.Resolve] is the one way from a user's path to a file, and every
// change made through the resulting [Path] is atomic and offered to a journal.
package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Root names one of the folders that may be reached.
type Root string

// The roots. All but Logs may be written.
const (
	Scripting    Root = "scripting"
	Cfg          Root = "cfg"
	Plugins      Root = "plugins"
	Configs      Root = "configs"
	Gamedata     Root = "gamedata"
	Translations Root = "translations"
	Logs         Root = "logs"
	Scratch      Root = "scratch"
)

// Where two roots are one folder, the earlier wins, so scratch never hides a change from the journal.
var rootOrder = []Root{Scripting, Cfg, Plugins, Configs, Gamedata, Translations, Logs, Scratch}

// ReadOnly reports whether changes under r are refused.
func (r Root) ReadOnly() bool { return r == Logs }

// Options configure a [Workspace].
type Options struct {
	Dirs     map[Root]string // absolute; a root that is missing or blank is not offered
	Private  []string        // absolute; files and folders that stay out of reach even under a root
	Programs func() []string // optional; absolute paths of what this process runs, which may be read but not changed
	Journal  Journal         // optional
}

// A Workspace is the set of roots of one game server.
type Workspace struct{ opts Options }

// New returns a workspace. It touches no file, and the folders need not exist yet.
func New(opts Options) *Workspace { return &Workspace{opts} }

// Roots lists the roots that are configured.
func (w *Workspace) Roots() []Root {
	return slices.DeleteFunc(slices.Clone(rootOrder), func(r Root) bool { return w.Dir(r) == "" })
}

// Dir returns the folder of a root, or "" if it is not configured.
func (w *Workspace) Dir(root Root) string { return w.opts.Dirs[root] }

// A Path is a file or folder under a root. It need not exist.
type Path struct {
	Root Root
	Abs  string // under the root's folder as configured, with links below it followed

	workspace *Workspace
	dir       string // the root's folder, with links followed
	rel       string // from dir
	viaLink   bool   // the name that was asked for is a symbolic link to this one
	asFolder  bool   // the name that was asked for ends in a slash
	noDiff    bool
}

// Rel returns the path from its root, with forward slashes.
func (p Path) Rel() string { return filepath.ToSlash(p.rel) }

// Resolve finds the root that holds name, which is absolute or else starts at
// base. Either slash separates folders. A name may cross from one root to
// another with .. or a link, but is refused if it ends outside them all.
func (w *Workspace) Resolve(base Root, name string) (Path, error) {
	if strings.Contains(name, "\x00") {
		return Path{}, router.Errorf(router.BadRequest, "the path %q holds a NUL byte", name)
	}
	slashed := strings.ReplaceAll(name, `\`, "/")
	abs := filepath.Clean(slashed)
	if !filepath.IsAbs(abs) {
		if strings.Index(slashed, ":/") == 1 { // a drive letter, on a system that has none
			return Path{}, w.outside(name)
		}
		if w.Dir(base) == "" {
			return Path{}, router.Errorf(router.PreconditionFailed, "this server has no local %s folder: set paths.gameRoot in the config", base)
		}
		abs = filepath.Join(w.Dir(base), abs)
	}
	target := followLinks(abs)
	p, ok := w.innermost(target)
	switch {
	case !ok:
		return Path{}, w.outside(name)
	case w.isPrivate(target):
		return Path{}, router.Errorf(router.Forbidden, "%s is private: no tool reads or writes the config file or dataDir", name)
	case hasBrokenLink(p):
		return Path{}, router.Errorf(router.Forbidden, "%s goes through a symbolic link that leads nowhere", name)
	}
	p.viaLink, p.asFolder = isLink(abs), strings.HasSuffix(slashed, "/")
	return p, nil
}

// Contains reports whether the absolute path abs may be read.
func (w *Workspace) Contains(abs string) bool {
	_, err := w.Resolve("", abs)
	return err == nil
}

func (w *Workspace) innermost(target string) (p Path, ok bool) {
	for _, root := range w.Roots() {
		dir := followLinks(w.Dir(root))
		if rel, inside := below(dir, target); inside && len(dir) > len(p.dir) {
			p, ok = Path{Root: root, Abs: filepath.Join(w.Dir(root), rel), workspace: w, dir: dir, rel: rel}, true
		}
	}
	return p, ok
}

// followLinks resolves the symbolic links in as much of abs as exists.
func followLinks(abs string) string {
	if target, err := filepath.EvalSymlinks(abs); err == nil {
		return target
	}
	parent := filepath.Dir(abs)
	if parent == abs {
		return abs
	}
	return filepath.Join(followLinks(parent), filepath.Base(abs))
}

// hasBrokenLink looks for a link that followLinks had to leave in place.
func hasBrokenLink(p Path) bool {
	for rel := p.rel; rel != "."; rel = filepath.Dir(rel) {
		if isLink(filepath.Join(p.dir, rel)) {
			return true
		}
	}
	return false
}

func isLink(abs string) bool {
	info, err := os.Lstat(abs)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func below(dir, target string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, target)
	return rel, err == nil && filepath.IsLocal(rel)
}
