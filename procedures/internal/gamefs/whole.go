package gamefs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
)

// ErrTooLarge is the error of [ReadFile] for a file past its limit.
var ErrTooLarge = errors.New("the file is too large")

// ReadFile returns the whole of a file that holds at most limit bytes.
func ReadFile(ctx context.Context, fsys FS, name Name, limit int) ([]byte, error) {
	data, err := ReadRange(ctx, fsys, name, 0, limit+1)
	if len(data) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}

// A rangeReader is an FS that does better when it knows how much is wanted.
type rangeReader interface {
	ReadRange(ctx context.Context, name Name, offset int64, length int) ([]byte, error)
}

// ReadRange returns length bytes from an offset, or fewer where the file ends.
func ReadRange(ctx context.Context, fsys FS, name Name, offset int64, length int) ([]byte, error) {
	if direct, ok := fsys.(rangeReader); ok {
		return direct.ReadRange(ctx, name, offset, length)
	}
	file, err := fsys.Open(ctx, name, offset)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	if known, ok := file.(interface{ Stat() (fs.FileInfo, error) }); ok { // a buffer that grows as it fills takes twice the memory
		if info, err := known.Stat(); err == nil {
			data.Grow(int(max(0, min(info.Size()-offset, int64(length)))) + bytes.MinRead)
		}
	}
	_, err = data.ReadFrom(io.LimitReader(file, int64(length)))
	return data.Bytes(), err
}

// WriteFile is [FS.Write] for content that is in memory.
func WriteFile(ctx context.Context, fsys FS, name Name, data []byte, opts WriteOptions) error {
	return fsys.Write(ctx, name, bytes.NewReader(data), opts)
}

// Exists reports whether a file or folder is seen to be there.
func Exists(ctx context.Context, fsys FS, name Name) bool {
	_, err := fsys.Stat(ctx, name)
	if doubt, ok := ctx.Value(doubtKey{}).(*atomic.Pointer[error]); ok && errors.Is(err, ErrUnreachable) {
		doubt.Store(&err)
	}
	return err == nil
}

type doubtKey struct{}

// Doubting returns a context, and a function that says why [Exists] under it
// could not ask the machine. While that returns nil, each false meant "not there".
func Doubting(ctx context.Context) (_ context.Context, doubt func() error) {
	var cause atomic.Pointer[error]
	cause.Store(new(error))
	return context.WithValue(ctx, doubtKey{}, &cause), func() error { return *cause.Load() }
}
