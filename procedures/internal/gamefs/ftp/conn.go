package ftp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/textproto"

	"github.com/jlaffaye/ftp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// A conn runs one request at a time. It knows no modes or owners.
type conn struct {
	server  *ftp.ServerConn
	sockets *sockets
	home    string
}

var modes = map[ftp.EntryType]fs.FileMode{
	ftp.EntryTypeFile: 0o644, ftp.EntryTypeFolder: fs.ModeDir | 0o755, ftp.EntryTypeLink: fs.ModeSymlink | 0o777,
}

// begin starts a request in which the host may send so many bytes of a file.
func (c *conn) begin(fileBytes int) *ftp.ServerConn {
	c.sockets.allowance.Store(maxReplyBytes + 2*int64(fileBytes))
	return c.server
}

func (*conn) Lstat(string) (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (*conn) ReadLink(_ string, link fs.FileInfo) (string, error) {
	if text := link.(remote.Info).Link; text != "" {
		return text, nil
	}
	return "", errors.ErrUnsupported
}

// List enters the folder first. Given a path, a host would take its brackets for
// a pattern, and list a missing folder as an empty one.
func (c *conn) List(path string) ([]fs.FileInfo, error) {
	if err := c.begin(0).ChangeDir(path); err != nil {
		return nil, plain(err)
	}
	entries, err := c.server.List("")
	if err != nil {
		return nil, plain(err)
	}
	var infos []fs.FileInfo
	for _, entry := range entries {
		if entry.Name != "." && entry.Name != ".." {
			infos = append(infos, remote.Info{Base: entry.Name, Bytes: int64(entry.Size), Bits: modes[entry.Type], Modified: entry.Time, Link: entry.Target})
		}
	}
	return infos, nil
}

func (c *conn) Read(path string, offset int64, length int, size int64) ([]byte, error) {
	if offset > 0 && offset >= size { // some hosts refuse an offset past the end
		return nil, nil
	}
	file, err := c.begin(length).RetrFrom(path, uint64(offset))
	if err != nil {
		return nil, plain(err)
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(length)))
	closeErr := file.Close()
	if _, replied := errors.AsType[*textproto.Error](closeErr); err == nil && len(data) == length && (replied || closeErr == nil) {
		return data, nil // the host may complain that we hung up on the rest
	}
	if err = errors.Join(err, closeErr); err == nil && len(data) < length && offset+int64(len(data)) < size {
		// A transfer that is cut on the way looks like a shorter file.
		if now, err := c.server.FileSize(path); err == nil && now == size {
			return nil, fmt.Errorf("%w after %d bytes", remote.ErrLost, len(data))
		}
	}
	return data, plain(err)
}

func (c *conn) Upload(path string, upload remote.Upload) error {
	c.sockets.uploading = true
	defer func() { c.sockets.uploading = false }()
	if err := c.begin(0).Stor(path, upload.Reader()); err != nil {
		return plain(err)
	}
	// A host takes a transfer that was cut on the way for a whole one.
	size, err := c.server.FileSize(path)
	if err == nil && size != upload.Data.Size() {
		return fmt.Errorf("%w after %d of %d bytes", remote.ErrLost, size, upload.Data.Size())
	}
	if err = plain(err); errors.Is(err, remote.ErrLost) {
		return err
	}
	return nil // not every host tells sizes
}

func (c *conn) Rename(from, to string) error   { return plain(c.begin(0).Rename(from, to)) }
func (c *conn) Remove(path string) error       { return plain(c.begin(0).Delete(path)) }
func (c *conn) MakeFolder(path string) error   { return plain(c.begin(0).MakeDir(path)) }
func (c *conn) RemoveFolder(path string) error { return plain(c.begin(0).RemoveDir(path)) }
func (c *conn) Home() (string, error)          { return c.home, nil }
func (c *conn) Traffic() int64                 { return c.sockets.traffic.Load() }
func (*conn) Capacity() int                    { return 1 }

func (c *conn) Close() error {
	c.sockets.close()
	return nil
}

// plain turns an error of the library into one that [remote.Conn] promises.
func plain(err error) error {
	reply, replied := errors.AsType[*textproto.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, remote.ErrEndless):
		return remote.ErrEndless
	case errors.Is(err, ftp.ErrInvalidCommand):
		return errors.New("FTP cannot carry a name with a line break")
	case replied && reply.Code >= ftp.StatusFileActionIgnored:
		return fmt.Errorf("the host refused: %d %s", reply.Code, reply.Msg)
	}
	return fmt.Errorf("%w (%s)", remote.ErrLost, err.Error())
}
