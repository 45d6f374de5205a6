package sftp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

// capacity stays well under the 1024 files that a host's process may have open.
const capacity = 256

// A conn sends requests without waiting for the answers to earlier ones.
type conn struct {
	ssh        *ssh.Client
	files      *sftp.Client
	channel    *channel
	hidesLinks bool
}

func (c *conn) Lstat(path string) (fs.FileInfo, error) {
	if c.hidesLinks {
		return nil, errors.ErrUnsupported
	}
	info, err := c.files.Lstat(path)
	return info, plain(err)
}

func (c *conn) ReadLink(path string, _ fs.FileInfo) (string, error) {
	text, err := c.files.ReadLink(path)
	return text, plain(err)
}

// Read asks for the bytes that the file is known to have, and alongside for its
// size now. That spares the round trip that would only find its end.
func (c *conn) Read(path string, offset int64, length int, size int64) ([]byte, error) {
	file, err := c.files.Open(path)
	if err != nil {
		return nil, plain(err)
	}
	defer func() { go file.Close() }() // nothing depends on the answer

	var now fs.FileInfo
	var statErr error
	var alongside sync.WaitGroup
	alongside.Go(func() { now, statErr = file.Stat() })
	data, ended, err := readMore(file, nil, offset, int(min(int64(length), max(0, max(0, size)-offset))))
	alongside.Wait()
	if err != nil || statErr == nil && now.Size() == size {
		return data, err
	}
	const step = 1 << 20
	for !ended && err == nil && len(data) < length {
		data, ended, err = readMore(file, data, offset, min(step, length-len(data)))
	}
	return data, err
}

// readMore adds n bytes to data, which starts at offset in the file.
func readMore(file *sftp.File, data []byte, offset int64, n int) (_ []byte, ended bool, _ error) {
	data = slices.Grow(data, n)
	n, err := file.ReadAt(data[len(data):len(data)+n], offset+int64(len(data)))
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is the end of the connection, not of the file
		return data[:len(data)+n], true, nil
	}
	return data[:len(data)+n], false, plain(err)
}

func (c *conn) Upload(path string, upload remote.Upload) error {
	file, err := c.files.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return plain(err)
	}
	// Some hosts have no modes or owners, or keep them to themselves, so only the data must succeed.
	var alongside sync.WaitGroup
	if private := upload.Mode&0o004 == 0; private {
		_ = file.Chmod(upload.Mode)
	} else {
		alongside.Go(func() { _ = file.Chmod(upload.Mode) })
	}
	alongside.Go(func() { keepOwner(file, upload) })
	_, err = writeAll(file, upload.Reader())
	alongside.Wait()
	if _, canSync := c.files.HasExtension("fsync@openssh.com"); err == nil && canSync && upload.Synced {
		err = file.Sync()
	}
	return plain(cmp.Or(err, file.Close()))
}

// pieceBytes is how much of an upload is in memory, and under way, at a time.
const pieceBytes = 2 << 20

func writeAll(file *sftp.File, data *io.SectionReader) (int64, error) {
	return io.CopyBuffer(io.NewOffsetWriter(file, 0), data, make([]byte, min(data.Size()+1, pieceBytes)))
}

func keepOwner(file *sftp.File, upload remote.Upload) {
	if upload.Replaces == nil {
		return
	}
	was, known := upload.Replaces.Sys().(*sftp.FileStat)
	if !known {
		return
	}
	info, err := file.Stat()
	if err != nil {
		return
	}
	is := info.Sys().(*sftp.FileStat)
	if was.UID != is.UID || was.GID != is.GID {
		if file.Chown(int(was.UID), int(was.GID)) != nil {
			_ = file.Chown(int(is.UID), int(was.GID)) // any member may set the group
		}
		_ = file.Chmod(upload.Mode) // Pterodactyl takes a change of owner for one of mode
	}
}

func (c *conn) Rename(from, to string) error {
	if _, replaces := c.files.HasExtension("posix-rename@openssh.com"); replaces {
		err := c.files.PosixRename(from, to)
		if status, ok := errors.AsType[*sftp.StatusError](err); !ok || status.FxCode() != sftp.ErrSSHFxOpUnsupported {
			return plain(err)
		}
	}
	return plain(c.files.Rename(from, to))
}

func (c *conn) Remove(path string) error       { return plain(c.files.Remove(path)) }
func (c *conn) MakeFolder(path string) error   { return plain(c.files.Mkdir(path)) }
func (c *conn) RemoveFolder(path string) error { return plain(c.files.RemoveDirectory(path)) }

func (c *conn) Home() (string, error) {
	dir, err := c.files.Getwd()
	return dir, plain(err)
}

func (c *conn) Traffic() int64 { return c.channel.traffic.Load() }
func (c *conn) Capacity() int  { return capacity }
func (c *conn) Close() error   { return c.ssh.Close() }

// plain turns an error of the library into one that [remote.Conn] promises.
func plain(err error) error {
	status, answered := errors.AsType[*sftp.StatusError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fs.ErrNotExist
	case errors.Is(err, fs.ErrPermission):
		return fs.ErrPermission
	case !answered:
		return fmt.Errorf("%w (%s)", remote.ErrLost, strings.TrimPrefix(err.Error(), "sftp: "))
	}
	return fmt.Errorf("the host refused, as it does when the disk is full or the login is read-only: %s", strings.TrimPrefix(status.Error(), "sftp: "))
}
