package remote

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var errBadName = errors.New("it has a name with a slash, or one that no file can have")

// A question is what [gamefs.Recall] keeps an answer under.
type question struct {
	fs         *FS
	kind, path string
}

// look is [ask] for a request that only reads.
func look[T any](ctx context.Context, f *FS, kind, abs string, request func(Conn) (T, error)) (T, error) {
	return gamefs.Recall(ctx, question{f, kind, abs}, func() (T, error) {
		return ask(ctx, f, func(c Conn) (T, error) {
			f.swapping.RLock()
			defer f.swapping.RUnlock()
			return request(c)
		})
	})
}

// Stat implements [gamefs.FS].
func (f *FS) Stat(ctx context.Context, name gamefs.Name) (fs.FileInfo, error) {
	_, info, err := f.find(gamefs.Remembering(ctx), name)
	return info, about("stat", name, err)
}

func (f *FS) find(ctx context.Context, name gamefs.Name) (abs string, info fs.FileInfo, err error) {
	if err = ctx.Err(); err != nil {
		return "", nil, err
	}
	if abs, err = f.locate(ctx, name); err == nil {
		info, err = f.lstat(ctx, abs)
	}
	return abs, info, err
}

// List implements [gamefs.FS].
func (f *FS) List(ctx context.Context, name gamefs.Name) ([]fs.FileInfo, error) {
	ctx = gamefs.Remembering(ctx)
	entries, err := f.listAt(ctx, name)
	return slices.DeleteFunc(slices.Clone(entries), func(entry fs.FileInfo) bool { return gamefs.IsTemp(entry.Name()) }), about("list", name, err)
}

// listAt asks for the listing at once, since with no link on the way that is the one that is needed.
func (f *FS) listAt(ctx context.Context, name gamefs.Name) ([]fs.FileInfo, error) {
	asWritten := path.Join(name.Root, name.Rel)
	if name.IsRoot() { // its links may lead anywhere
		if entries, err := f.list(ctx, asWritten); err == nil || !isAnswer(err) {
			return entries, err
		}
	}
	var alongside sync.WaitGroup
	alongside.Go(func() { _, _ = f.list(ctx, asWritten) })
	abs, info, err := f.find(ctx, name)
	if alongside.Wait(); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, gamefs.ErrNotFolder
	}
	return f.list(ctx, abs)
}

// list returns all that a folder holds, sorted by name.
func (f *FS) list(ctx context.Context, abs string) ([]fs.FileInfo, error) {
	return look(ctx, f, "list", abs, func(c Conn) ([]fs.FileInfo, error) {
		entries, err := c.List(abs)
		if slices.ContainsFunc(entries, func(entry fs.FileInfo) bool { return !isName(entry.Name()) }) {
			err = errBadName
		} else if len(entries) > MaxEntries {
			err = ErrEndless
		}
		if errors.Is(err, errBadName) || errors.Is(err, ErrEndless) {
			return nil, router.Errorf(router.Forbidden, "the host's listing of %s is refused: %w", abs, err)
		}
		f.plain.setAllIn(abs, err == nil && !slices.ContainsFunc(entries, isLink))
		for _, entry := range entries {
			if isLink(entry) {
				f.plain.set(path.Join(abs, entry.Name()), false)
			}
		}
		slices.SortFunc(entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
		return entries, err
	})
}

// isName reports whether a name in a listing stays in its folder, on Windows too.
func isName(name string) bool {
	parts := strings.Split(name, `\`)
	return name != "" && name != "." && !slices.Contains(parts, "..") && !strings.ContainsAny(name, "/\x00")
}

// lstat describes a file, a folder or a link itself.
func (f *FS) lstat(ctx context.Context, abs string) (fs.FileInfo, error) {
	info, err := look(ctx, f, "lstat", abs, func(c Conn) (fs.FileInfo, error) { return c.Lstat(abs) })
	if errors.Is(err, errors.ErrUnsupported) {
		info, err = f.findInListing(ctx, abs)
	}
	if errors.Is(err, fs.ErrNotExist) {
		f.plain.setAllIn(abs, true)
	}
	return info, err
}

func (f *FS) findInListing(ctx context.Context, abs string) (fs.FileInfo, error) {
	dir, base := path.Dir(abs), path.Base(abs)
	if abs == dir {
		_, err := f.list(ctx, abs)
		return Info{Base: base, Bits: fs.ModeDir | folderMode}, err
	}
	entries, err := f.list(ctx, dir)
	if err != nil && isAnswer(err) {
		return f.findUnlisted(ctx, abs, err)
	} else if err != nil {
		return nil, err
	}
	if i, found := slices.BinarySearchFunc(entries, base, func(entry fs.FileInfo, name string) int { return strings.Compare(entry.Name(), name) }); found {
		return entries[i], nil
	}
	// A host that ignores case, as Windows does, has the file under another spelling.
	if i := slices.IndexFunc(entries, func(entry fs.FileInfo) bool { return strings.EqualFold(entry.Name(), base) }); i >= 0 {
		if entries[i].IsDir() {
			_, err = f.list(ctx, abs)
		} else {
			_, err = f.read(ctx, abs, 0, 1, entries[i].Size())
		}
		if err == nil || !isAnswer(err) {
			return entries[i], err
		}
	}
	return nil, fs.ErrNotExist
}

// findUnlisted tells a folder that is missing from one that may not be listed, as FTP refuses both alike.
func (f *FS) findUnlisted(ctx context.Context, abs string, refusal error) (fs.FileInfo, error) {
	switch parent, err := f.lstat(ctx, path.Dir(abs)); {
	case errors.Is(err, fs.ErrNotExist), err == nil && parent.Mode().IsRegular():
		return nil, fs.ErrNotExist
	case !isAnswer(err):
		return nil, err
	}
	if _, err := f.list(ctx, abs); err == nil {
		return Info{Base: path.Base(abs), Bits: fs.ModeDir | folderMode}, nil
	}
	return nil, refusal
}

// about names the file in an error that does not yet.
func about(op string, name gamefs.Name, err error) error {
	if err == nil || !isAnswer(err) {
		return err
	}
	return &fs.PathError{Op: op, Path: name.String(), Err: err}
}

// Info is an [fs.FileInfo] made of its parts.
type Info struct {
	Base     string
	Bytes    int64
	Bits     fs.FileMode
	Modified time.Time
	Link     string // what a link holds, where the listing tells
}

// Name implements [fs.FileInfo].
func (i Info) Name() string { return i.Base }

// Size implements [fs.FileInfo].
func (i Info) Size() int64 { return i.Bytes }

// Mode implements [fs.FileInfo].
func (i Info) Mode() fs.FileMode { return i.Bits }

// ModTime implements [fs.FileInfo].
func (i Info) ModTime() time.Time { return i.Modified }

// IsDir implements [fs.FileInfo].
func (i Info) IsDir() bool { return i.Bits.IsDir() }

// Sys implements [fs.FileInfo].
func (Info) Sys() any { return nil }
