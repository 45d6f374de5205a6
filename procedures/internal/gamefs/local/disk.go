// Package local is the [gamefs.FS] of the machine that we run on.
package local

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// Disk is this machine's files. Each call goes through an [os.Root], so a link
// that appears after a path was checked still cannot lead out of the root.
type Disk struct{}

var _ gamefs.FS = Disk{}

// Stat implements [gamefs.FS].
func (Disk) Stat(ctx context.Context, name gamefs.Name) (fs.FileInfo, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if name.IsRoot() {
		return os.Stat(name.Root)
	}
	root, err := os.OpenRoot(name.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name.Rel)
}

// open does not block on a pipe, as a plain open would.
func open(ctx context.Context, name gamefs.Name) (file *os.File, info fs.FileInfo, err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	if name.IsRoot() {
		file, err = os.OpenFile(name.Root, flags, 0)
	} else if root, rootErr := os.OpenRoot(name.Root); rootErr != nil {
		err = rootErr
	} else {
		defer root.Close()
		file, err = root.OpenFile(name.Rel, flags, 0)
	}
	if err != nil {
		return nil, nil, err
	}
	if info, err = file.Stat(); err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// List implements [gamefs.FS].
func (Disk) List(ctx context.Context, name gamefs.Name) ([]fs.FileInfo, error) {
	folder, info, err := open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if !info.IsDir() {
		return nil, &fs.PathError{Op: "list", Path: name.String(), Err: gamefs.ErrNotFolder}
	}
	entries, err := folder.Readdir(-1)
	entries = slices.DeleteFunc(entries, func(entry fs.FileInfo) bool { return gamefs.IsTemp(entry.Name()) })
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// Open implements [gamefs.FS].
func (Disk) Open(ctx context.Context, name gamefs.Name, offset int64) (io.ReadCloser, error) {
	file, info, err := open(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		err = gamefs.ErrFolder
	case !info.Mode().IsRegular():
		err = gamefs.ErrIrregular
	case offset > 0:
		_, err = file.Seek(offset, io.SeekStart)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name.String(), Err: cmp.Or(err, file.Close())}
	}
	return file, nil
}

// Rename implements [gamefs.FS].
func (Disk) Rename(ctx context.Context, name gamefs.Name, newBase string) error {
	return inRoot(ctx, name, func(root *os.Root, rel string) error {
		return whenFree(ctx, func() error { return root.Rename(rel, path.Join(path.Dir(rel), newBase)) })
	})
}

// Remove implements [gamefs.FS].
func (Disk) Remove(ctx context.Context, name gamefs.Name) error {
	return inRoot(ctx, name, func(root *os.Root, rel string) error {
		return whenFree(ctx, func() error { return root.Remove(rel) })
	})
}

func inRoot(ctx context.Context, name gamefs.Name, change func(root *os.Root, rel string) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if name.IsRoot() {
		name.Root, name.Rel = filepath.Split(name.Root)
	}
	root, err := os.OpenRoot(name.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return change(root, name.Rel)
}

// Tidy implements [gamefs.FS]. It passes over what it cannot list or remove, as
// we could not have written there.
func (Disk) Tidy(ctx context.Context, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && gamefs.IsLeftover(entry.Name()) {
			_ = root.Remove(name)
		}
		return ctx.Err()
	})
}
