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

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// The game often runs as another user, who must be able to read what we make.
const (
	fileMode   = 0o644
	folderMode = 0o755
)

// Write implements [gamefs.FS].
func (Disk) Write(ctx context.Context, name gamefs.Name, content io.Reader, opts gamefs.WriteOptions) error {
	if name.IsRoot() {
		resolved := followed{}.follow(filepath.Clean(name.Root)).Path
		name = gamefs.Name{Root: filepath.Dir(resolved), Rel: filepath.Base(resolved)}
	}
	if err := cmp.Or(ctx.Err(), makeRoot(ctx, name.Root, opts)); err != nil {
		return err
	}
	return inRoot(ctx, name, func(root *os.Root, rel string) error { return replace(ctx, root, rel, content, opts) })
}

func makeRoot(ctx context.Context, dir string, opts gamefs.WriteOptions) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || ctx.Err() != nil {
		return err
	}
	if opts.PrivateRoot {
		return os.MkdirAll(dir, 0o700)
	}
	return inRoot(ctx, gamefs.At(dir), makeFolders)
}

// replace writes a temporary file beside name and renames it into place.
func replace(ctx context.Context, root *os.Root, name string, content io.Reader, opts gamefs.WriteOptions) error {
	dir := path.Dir(name)
	if err := makeFolders(root, dir); err != nil {
		return err
	}
	mode := cmp.Or(opts.Mode, fileMode)
	owner, err := root.Stat(name)
	if err == nil {
		mode = owner.Mode().Perm()
	} else if owner, err = root.Stat(dir); err != nil {
		return err
	}
	temp := path.Join(dir, gamefs.TempName())
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	adoptOwner(root, temp, owner)
	if _, err = io.Copy(file, content); err == nil && !opts.Unsynced {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Chmod(mode), file.Close()); err == nil && opts.Ready != nil {
		err = opts.Ready()
	}
	if err == nil {
		err = whenFree(ctx, func() error { return root.Rename(temp, name) })
	}
	if err != nil {
		_ = root.Remove(temp) // else a later start tidies it away
	}
	return err
}

// makeFolders is MkdirAll, with each new folder given to the owner of its parent.
func makeFolders(root *os.Root, dir string) error {
	if _, err := root.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return err
	}
	if err := makeFolders(root, path.Dir(dir)); err != nil {
		return err
	}
	parent, err := root.Stat(path.Dir(dir))
	if err != nil {
		return err
	}
	if err := root.Mkdir(dir, folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	adoptOwner(root, dir, parent)
	return nil
}
