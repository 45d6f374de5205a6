package gamefs

import (
	"crypto/rand"
	"path"
	"regexp"
	"runtime"
	"strings"
)

// A Name is a file or folder by a root and a path from it, both with forward
// slashes. Links in Root are followed wherever they lead. A link in Rel must
// not lead out of the root.
type Name struct {
	Root string // absolute
	Rel  string // empty or "." for the root itself, which may then be a file
}

// At names the file or folder at an absolute path, through any links.
func At(abs string) Name { return Name{Root: abs} }

// Child names something in the folder n.
func (n Name) Child(rel string) Name { return Name{n.Root, path.Join(n.Rel, rel)} }

// IsRoot reports whether n names its root.
func (n Name) IsRoot() bool { return n.Rel == "" || n.Rel == "." }

// String returns the absolute path.
func (n Name) String() string { return Join(n.Root, n.Rel) }

var absolute = regexp.MustCompile(`^(?:[A-Za-z]:)?/`)

// IsAbs reports whether a path is absolute on some system: /srv/tf or C:/srv/tf.
func IsAbs(name string) bool { return absolute.MatchString(name) }

// Join is [path.Join], but keeps the two slashes that start a Windows share.
func Join(first string, rest ...string) string {
	joined := path.Join(first, path.Join(rest...))
	if runtime.GOOS == "windows" && strings.HasPrefix(first, "//") {
		return "/" + joined
	}
	return joined
}

// Below returns the path from dir to target, if target is dir or lies under it. Both must be clean.
func Below(dir, target string) (rel string, ok bool) {
	if target == dir {
		return ".", true
	}
	return strings.CutPrefix(target, strings.TrimSuffix(dir, "/")+"/")
}

const tempPrefix = ".sourcemod-mcp-tmp-"

// ownTempPrefix tells this process's temporary files from those of a dead one.
var ownTempPrefix = tempPrefix + rand.Text()[:8]

// TempName returns a new base name that [FS.List] hides, and that a later process's [FS.Tidy] clears away.
func TempName() string { return ownTempPrefix + rand.Text()[:8] }

// IsTemp reports whether [TempName] made a base name, in any process.
func IsTemp(base string) bool { return strings.HasPrefix(base, tempPrefix) }

// IsLeftover reports whether [TempName] made a base name in another process.
func IsLeftover(base string) bool { return IsTemp(base) && !strings.HasPrefix(base, ownTempPrefix) }
