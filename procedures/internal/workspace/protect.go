package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// isPrivate compares files as well as names, which sees through hard links and
// file systems that ignore case.
func (w *Workspace) isPrivate(target string) bool {
	for _, name := range w.opts.Private {
		if _, inside := below(followLinks(name), target); inside {
			return true
		}
	}
	private := w.privateFiles()
	for at := target; at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && private.has(info) {
			return true
		}
	}
	return false
}

type fileSet []fs.FileInfo

func (s fileSet) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(s, func(member fs.FileInfo) bool { return os.SameFile(member, info) })
}

func (w *Workspace) privateFiles() (private fileSet) {
	for _, name := range w.opts.Private {
		if info, err := os.Stat(name); err == nil {
			private = append(private, info)
		}
	}
	return private
}

// checkWritable refuses a change to what may only be read.
func (p Path) checkWritable() error {
	switch {
	case p.Root.ReadOnly():
		return router.Errorf(router.Forbidden, "cannot change %s: the %s folder is read-only", p.Abs, p.Root)
	case p.asFolder:
		return router.Errorf(router.BadRequest, "%s/ names a folder: name a file, and the folders above it are made as needed", p.Abs)
	case p.workspace.opts.Programs != nil && slices.ContainsFunc(p.workspace.opts.Programs(), p.standsInFor):
		return router.Errorf(router.Forbidden, "cannot change %s: it is a program that sourcemod-mcp runs", p.Abs)
	}
	return nil
}

// standsInFor reports whether starting program could run the file at p. Windows
// ignores case, and tries further extensions where the program is missing.
func (p Path) standsInFor(program string) bool {
	name, wanted := strings.ToLower(filepath.Base(p.Abs)), strings.ToLower(filepath.Base(program))
	namesake := strings.HasPrefix(name+".", wanted+".")
	return SameFile(program, p.Abs) || namesake && SameFile(filepath.Dir(program), filepath.Dir(p.Abs))
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}
