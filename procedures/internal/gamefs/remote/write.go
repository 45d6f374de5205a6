package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// The game may run as another user, who must be able to read what we make.
const (
	fileMode   = 0o644
	folderMode = 0o755
)

var errNotEmpty = errors.New("the folder is not empty")

// Write implements [gamefs.FS].
func (f *FS) Write(ctx context.Context, name gamefs.Name, content io.Reader, opts gamefs.WriteOptions) error {
	data, err := rereadable(content)
	if err != nil {
		return err
	}
	file := Upload{Data: data, Mode: cmp.Or(opts.Mode, fileMode), Synced: !opts.Unsynced}
	return about("write", name, f.write(gamefs.Remembering(ctx), name, file))
}

// rereadable lets content be sent twice. It stays out of memory if it is a file.
func rereadable(content io.Reader) (*io.SectionReader, error) {
	file, ok := content.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		data, err := io.ReadAll(content)
		return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
	}
	start, startErr := file.Seek(0, io.SeekCurrent)
	end, err := file.Seek(0, io.SeekEnd)
	return io.NewSectionReader(file, start, end-start), cmp.Or(startErr, err)
}

func (f *FS) write(ctx context.Context, name gamefs.Name, file Upload) error {
	if f.doOnOwnTemp(ctx, name, func(c Conn, abs string) error { return c.Upload(abs, file) }) {
		return nil
	}
	abs, err := f.locate(ctx, name)
	if err != nil {
		return err
	}
	switch old, err := f.lstat(ctx, abs); {
	case errors.Is(err, fs.ErrNotExist):
		if err := f.makeFolders(ctx, name, path.Dir(abs)); err != nil {
			return err
		}
	case err != nil:
		return err
	case old.IsDir():
		return gamefs.ErrFolder
	default:
		file.Mode, file.Replaces = old.Mode().Perm(), old
	}

	temp := path.Join(path.Dir(abs), gamefs.TempName())
	err = f.do(ctx, func(c Conn) error { return c.Upload(temp, file) })
	if err == nil {
		err = f.move(ctx, temp, abs)
	}
	if err != nil {
		_ = f.do(ctx, func(c Conn) error { return c.Remove(temp) }) // else a later start tidies it away
	}
	return err
}

// doOnOwnTemp reports whether a request worked on a file that [gamefs.TempName] named, right in its root.
// Nobody else knows such a name, so it is no link and has no reader, and the round trips that allow for those are spared.
func (f *FS) doOnOwnTemp(ctx context.Context, name gamefs.Name, request func(c Conn, abs string) error) bool {
	if !gamefs.IsTemp(name.Rel) || gamefs.IsLeftover(name.Rel) || !isName(name.Rel) {
		return false
	}
	return f.do(ctx, func(c Conn) error { return request(c, path.Join(name.Root, name.Rel)) }) == nil
}

// makeFolders makes dir and the folders above it, but none above the root of name.
func (f *FS) makeFolders(ctx context.Context, name gamefs.Name, dir string) error {
	if info, err := f.lstat(ctx, dir); err == nil && info.IsDir() {
		return nil
	}
	root, err := f.locate(ctx, gamefs.At(name.Root))
	if err != nil {
		return err
	}
	if name.IsRoot() {
		root = dir
	}
	return f.makeFolder(ctx, root, dir)
}

func (f *FS) makeFolder(ctx context.Context, root, dir string) error {
	info, err := f.lstat(ctx, dir)
	_, mayMake := gamefs.Below(root, dir)
	switch {
	case err == nil && !info.IsDir():
		return gamefs.ErrNotFolder
	case !errors.Is(err, fs.ErrNotExist) || !mayMake || dir == "/":
		return err
	}
	if err := f.makeFolder(ctx, root, path.Dir(dir)); err != nil {
		return err
	}
	_, err = gamefs.Recall(ctx, question{f, "make", dir}, func() (any, error) { // once for all the files of a change
		return nil, f.do(ctx, func(c Conn) error { return c.MakeFolder(dir) })
	})
	if err != nil {
		// Another write may have made it, or our own request before the connection was lost.
		if info, statErr := f.lstat(gamefs.Afresh(ctx), dir); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return err
}

// Rename implements [gamefs.FS].
func (f *FS) Rename(ctx context.Context, name gamefs.Name, newBase string) error {
	ctx = gamefs.Afresh(ctx)
	abs, _, err := f.locateItself(ctx, name)
	if err == nil && newBase != path.Base(abs) {
		err = f.move(ctx, abs, path.Join(path.Dir(abs), newBase))
	}
	return about("rename", name, err)
}

// move renames a file that exists, over any file at to.
func (f *FS) move(ctx context.Context, from, to string) error {
	attempts := 0
	return f.do(ctx, func(c Conn) error {
		attempts++
		err := c.Rename(from, to)
		if err == nil || !isAnswer(err) {
			return err
		}
		switch source, lookErr := peek(c, from); {
		case lookErr != nil:
			return lookErr
		case source == nil && attempts > 1: // only the answer to the first attempt was lost
			return nil
		case source == nil:
			return fs.ErrNotExist
		}
		if obstacle, lookErr := peek(c, to); obstacle == nil || obstacle.IsDir() {
			return cmp.Or(lookErr, err)
		}
		return f.swap(c, from, to)
	})
}

// Remove implements [gamefs.FS].
func (f *FS) Remove(ctx context.Context, name gamefs.Name) error {
	if f.doOnOwnTemp(ctx, name, Conn.Remove) {
		return nil
	}
	ctx = gamefs.Afresh(ctx)
	abs, info, err := f.locateItself(ctx, name)
	if err != nil {
		return about("remove", name, err)
	}
	remove := Conn.Remove
	if info.IsDir() {
		// Pterodactyl would delete the folder with all that it holds.
		if entries, err := f.list(ctx, abs); err != nil || len(entries) > 0 {
			return about("remove", name, cmp.Or(err, errNotEmpty))
		}
		remove = Conn.RemoveFolder
	}
	return about("remove", name, f.do(ctx, func(c Conn) error {
		err := remove(c, abs)
		if err != nil && isAnswer(err) {
			if left, lookErr := peek(c, abs); left == nil { // only the answer to an earlier attempt was lost
				return lookErr
			}
		}
		return err
	}))
}

// peek describes a file in the middle of a request, and returns nil if there is none.
func peek(c Conn, abs string) (fs.FileInfo, error) {
	switch info, err := c.Lstat(abs); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case !errors.Is(err, errors.ErrUnsupported):
		return info, err
	}
	entries, err := c.List(path.Dir(abs))
	for _, entry := range entries {
		if entry.Name() == path.Base(abs) {
			return entry, nil
		}
	}
	return nil, err
}
