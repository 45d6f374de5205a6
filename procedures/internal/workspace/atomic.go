package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The game often runs as another user, who must be able to read what we make.
const (
	fileMode   = 0o644
	folderMode = 0o755
)

const tempPrefix = ".sourcemod-mcp-tmp-"

// ownTempPrefix tells this process's writes in flight from what a dead one left.
var ownTempPrefix = tempPrefix + rand.Text()[:8]

// replace writes a temporary file beside name and renames it into place, so
// that a reader, or a crash, finds the whole of one version.
func replace(root *os.Root, name string, content *Content) error {
	dir := filepath.Dir(name)
	if err := makeFolders(root, dir); err != nil {
		return err
	}
	mode := cmp.Or(content.Mode, fileMode)
	owner, err := root.Stat(name)
	if err == nil {
		mode = owner.Mode().Perm()
	} else if owner, err = root.Stat(dir); err != nil {
		return err
	}
	temp := filepath.Join(dir, ownTempPrefix+rand.Text()[:8])
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	adoptOwner(root, temp, owner)
	_, err = file.Write(content.Data)
	if !strings.HasPrefix(filepath.Base(name), ScratchPrefix) { // a script need not outlive a power cut
		err = cmp.Or(err, file.Sync())
	}
	if err = cmp.Or(err, file.Chmod(mode), file.Close()); err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp) // else a later start sweeps it
	}
	return err
}

// makeFolders is MkdirAll, with each new folder given to the owner of its parent.
func makeFolders(root *os.Root, dir string) error {
	if _, err := root.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == "." {
		return err
	}
	if err := makeFolders(root, filepath.Dir(dir)); err != nil {
		return err
	}
	parent, err := root.Stat(filepath.Dir(dir))
	if err != nil {
		return err
	}
	if err := root.Mkdir(dir, folderMode); err != nil {
		return err
	}
	adoptOwner(root, dir, parent)
	return nil
}

// Sweep removes the temporary files of processes that died while writing. It
// is safe to run beside this process's own writes.
func (w *Workspace) Sweep(ctx context.Context) {
	for _, name := range w.Roots() {
		if !name.ReadOnly() {
			sweep(ctx, w.Dir(name))
		}
	}
}

// sweep passes over what it cannot list or remove, as we could not have written there.
func sweep(ctx context.Context, dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), tempPrefix) && !strings.HasPrefix(entry.Name(), ownTempPrefix) {
			_ = root.Remove(name)
		}
		return ctx.Err()
	})
}
