package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// maxFileBytes bounds a file that is read whole, replaced, moved or deleted.
const maxFileBytes = 32 << 20

// Stat describes the file or folder.
func (p Path) Stat(ctx context.Context) (fs.FileInfo, error) {
	info, err := p.folder.fsys.Stat(ctx, p.name)
	return info, explain("read", p.Abs, err)
}

// Exists reports whether a file or folder is seen to be at p.
func (p Path) Exists(ctx context.Context) bool { return gamefs.Exists(ctx, p.folder.fsys, p.name) }

// Open reads a regular file of any size, from an offset.
func (p Path) Open(ctx context.Context, offset int64) (io.ReadCloser, error) {
	file, err := p.folder.fsys.Open(ctx, p.name, offset)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, p.Missing(ctx)
	}
	return file, explain("read", p.Abs, err)
}

// Read returns the bytes of the file. If there is none, the error matches [fs.ErrNotExist].
func (p Path) Read(ctx context.Context) ([]byte, error) { return p.ReadAtMost(ctx, maxFileBytes) }

// ReadAtMost is [Path.Read] for a file that may hold no more than limit bytes.
func (p Path) ReadAtMost(ctx context.Context, limit int) ([]byte, error) {
	data, err := p.read(ctx, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, p.Missing(ctx)
	}
	return data, err
}

func (p Path) read(ctx context.Context, limit int) ([]byte, error) {
	data, err := gamefs.ReadFile(ctx, p.folder.fsys, p.name, limit)
	if errors.Is(err, gamefs.ErrTooLarge) {
		return nil, p.tooLarge(limit)
	}
	return data, explain("read", p.Abs, err)
}

// content returns nil if there is no file.
func (p Path) content(ctx context.Context) (*Content, error) {
	info, err := p.Stat(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data, err := p.read(ctx, maxFileBytes)
	return &Content{Data: data, Mode: info.Mode().Perm()}, err
}

// unreadable is the version of a file that no change can have left.
const unreadable = "unreadable"

// Version returns the [Content.Version] of the file, without holding it in memory.
func (p Path) Version(ctx context.Context) (string, error) {
	file, err := p.folder.fsys.Open(ctx, p.name, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, gamefs.ErrFolder), errors.Is(err, gamefs.ErrIrregular):
		return unreadable, nil
	case err != nil:
		return "", explain("read", p.Abs, err)
	}
	defer file.Close()
	limit := int64(maxFileBytes)
	if p.isForPackage() {
		limit = math.MaxInt64 - 1
	}
	version, size, err := copyStamped(io.Discard, io.LimitReader(file, limit+1))
	if size > limit {
		return unreadable, nil
	}
	return version, explain("read", p.Abs, err)
}
