package remote

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// A file that is opened is fetched in pieces, each twice as large as the last.
	firstPiece, largestPiece = 256 << 10, 8 << 20
	// MaxStreamBytes ends the reading of a file that has no end.
	MaxStreamBytes = 256 << 20
)

// ReadRange is [gamefs.ReadRange] in one request.
func (f *FS) ReadRange(ctx context.Context, name gamefs.Name, offset int64, length int) ([]byte, error) {
	ctx = gamefs.Remembering(ctx)
	abs, info, err := f.findFile(ctx, name)
	if err != nil {
		return nil, err
	}
	data, err := f.read(ctx, abs, offset, length, info.Size())
	return slices.Clone(data), about("read", name, err)
}

// findFile keeps us from opening a pipe, which would block the host's end of the connection.
func (f *FS) findFile(ctx context.Context, name gamefs.Name) (abs string, info fs.FileInfo, err error) {
	switch abs, info, err = f.find(ctx, name); {
	case err != nil:
	case info.IsDir():
		err = gamefs.ErrFolder
	case !info.Mode().IsRegular():
		err = gamefs.ErrIrregular
	}
	return abs, info, about("open", name, err)
}

func (f *FS) read(ctx context.Context, abs string, offset int64, length int, size int64) ([]byte, error) {
	return look(ctx, f, fmt.Sprint("read ", offset, length), abs, func(c Conn) ([]byte, error) { return c.Read(abs, offset, length, size) })
}

// Open implements [gamefs.FS]. An open file holds nothing on the host, so a slow reader delays no other call.
func (f *FS) Open(ctx context.Context, name gamefs.Name, offset int64) (io.ReadCloser, error) {
	abs, info, err := f.findFile(gamefs.Remembering(ctx), name)
	if err != nil {
		return nil, err
	}
	s := &stream{offset: offset, piece: firstPiece, fetch: func(from int64, length int) ([]byte, error) {
		if from-offset >= MaxStreamBytes {
			return nil, router.Errorf(router.PayloadTooLarge, "%s is too large: at most %d MiB of a remote file are read at a time", name, MaxStreamBytes>>20)
		}
		data, err := f.read(gamefs.Afresh(ctx), abs, from, length, info.Size())
		return data, about("read", name, err)
	}, name: name}
	if err := s.refill(); err != nil {
		return nil, err
	}
	return io.NopCloser(s), nil
}

// seam is how much of each piece is fetched again with the next, to notice that the file was replaced in between.
const seam = 4 << 10

// A stream reads a file piece by piece.
type stream struct {
	name         gamefs.Name
	fetch        func(offset int64, length int) ([]byte, error)
	offset       int64 // of the next piece
	piece        int
	unread, tail []byte
	ended        bool
}

func (s *stream) refill() error {
	data, err := s.fetch(s.offset-int64(len(s.tail)), s.piece)
	if err != nil {
		return err
	}
	if len(data) < len(s.tail) || !slices.Equal(data[:len(s.tail)], s.tail) {
		return router.Errorf(router.Conflict, "%s was replaced while it was being read; try again", s.name)
	}
	s.unread, s.tail, s.ended = data[len(s.tail):], data[max(0, len(data)-seam):], len(data) < s.piece
	s.offset += int64(len(s.unread))
	s.piece = min(2*s.piece, largestPiece)
	return nil
}

func (s *stream) Read(p []byte) (int, error) {
	if len(s.unread) == 0 && !s.ended {
		if err := s.refill(); err != nil {
			return 0, err
		}
	}
	if len(s.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}
