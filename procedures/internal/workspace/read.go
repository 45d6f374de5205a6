package workspace

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// maxFileBytes bounds a file that is read whole, replaced, moved or deleted.
const maxFileBytes = 32 << 20

// Stat describes the file or folder.
func (p Path) Stat() (fs.FileInfo, error) {
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return nil, p.explain("read", err)
	}
	defer root.Close()
	info, err := root.Stat(p.rel)
	return info, p.explain("read", err)
}

// Exists reports whether there is a file or folder at p.
func (p Path) Exists() bool {
	_, err := p.Stat()
	return err == nil
}

// Open opens a regular file of any size for reading.
func (p Path) Open() (*os.File, error) {
	info, err := p.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, p.Missing()
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, router.Errorf(router.BadRequest, "%s is a folder, not a file", p.Abs)
	case !info.Mode().IsRegular(): // opening a pipe would block
		return nil, router.Errorf(router.BadRequest, "%s is not a regular file", p.Abs)
	}
	file, err := os.OpenInRoot(p.dir, p.rel)
	return file, p.explain("read", err)
}

// Read returns the bytes of the file. If there is none, the error matches [fs.ErrNotExist].
func (p Path) Read() ([]byte, error) { return p.ReadAtMost(maxFileBytes) }

// ReadAtMost is [Path.Read] for a file that may hold no more than limit bytes.
func (p Path) ReadAtMost(limit int) ([]byte, error) {
	file, err := p.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, p.tooLarge(limit)
	}
	return data, p.explain("read", err)
}

func (p Path) tooLarge(limit int) error {
	return router.Errorf(router.PayloadTooLarge, "%s is too large: the limit is %d MiB (%d bytes)", p.Abs, limit>>20, limit)
}

// An Entry is one file or folder in a listing.
type Entry struct {
	Name string // in the folder that was listed; for a link, Path and Info describe its target
	Path Path
	Info fs.FileInfo
}

// List returns what the folder holds, by name. It leaves out what cannot be
// reached: private files, and links that lead outside the roots.
func (p Path) List() ([]Entry, error) {
	found, err := p.readDir()
	if err != nil {
		return nil, err
	}
	var entries []Entry
	private := p.workspace.privateFiles()
	for _, item := range found {
		entry, err := p.entry(item)
		if err == nil && !strings.HasPrefix(entry.Name, tempPrefix) && !private.has(entry.Info) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// entry resolves only what can lead to another root: a regular file, by far
// the most common, is in the root of its folder.
func (p Path) entry(item fs.DirEntry) (Entry, error) {
	name := item.Name()
	if item.Type().IsRegular() {
		child := Path{Root: p.Root, Abs: filepath.Join(p.Abs, name), workspace: p.workspace, dir: p.dir, rel: filepath.Join(p.rel, name)}
		info, err := item.Info()
		return Entry{name, child, info}, err
	}
	child, err := p.workspace.Resolve("", filepath.Join(p.Abs, name))
	if err != nil {
		return Entry{}, err
	}
	info, err := child.Stat()
	return Entry{name, child, info}, err
}

func (p Path) readDir() ([]fs.DirEntry, error) {
	info, err := p.Stat()
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, router.Errorf(router.BadRequest, "%s is a file, not a folder", p.Abs)
	}
	root, err := os.OpenRoot(p.dir)
	if err != nil {
		return nil, p.explain("list", err)
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), p.Rel())
	return entries, p.explain("list", err)
}

// Files yields each regular file at or below the given paths once, in order of
// name. It skips folders that it cannot list, and hidden ones such as .git.
func Files(paths ...Path) iter.Seq[Path] {
	return func(yield func(Path) bool) {
		seen := map[string]bool{} // links can form a cycle, and roots can nest
		var visit func(Path, fs.FileInfo) bool
		visit = func(p Path, info fs.FileInfo) bool {
			if seen[p.Abs] {
				return true
			}
			seen[p.Abs] = true
			if info.Mode().IsRegular() {
				return yield(p)
			}
			entries, _ := p.List()
			for _, entry := range entries {
				hidden := entry.Info.IsDir() && strings.HasPrefix(entry.Name, ".")
				if !hidden && !visit(entry.Path, entry.Info) {
					return false
				}
			}
			return true
		}
		for _, p := range paths {
			if info, err := p.Stat(); err == nil && !visit(p, info) {
				return
			}
		}
	}
}
