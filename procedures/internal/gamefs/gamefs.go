// Package gamefs is the one way to the files of a game server, wherever they
// are kept. Code that uses it must not assume a local disk: each call may be a
// round trip, and there may be no links, owners or modes.
package gamefs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"
)

// An FS is the files of one machine. It is safe for concurrent use. An error
// about a missing file or folder matches [fs.ErrNotExist].
type FS interface {
	// Follow resolves the links in as much of each absolute path as exists. It
	// takes several, so that a remote machine can be asked for all at once.
	Follow(ctx context.Context, paths ...string) ([]Target, error)

	// Stat describes a file or folder, or what a link leads to.
	Stat(ctx context.Context, name Name) (fs.FileInfo, error)

	// List describes what a folder holds, sorted by name, and does not follow
	// the links in it. It leaves out temporary files. A file gives [ErrNotFolder].
	List(ctx context.Context, name Name) ([]fs.FileInfo, error)

	// Open reads a file from an offset, which may be past its end. Anything but
	// a regular file gives [ErrFolder] or [ErrIrregular].
	Open(ctx context.Context, name Name, offset int64) (io.ReadCloser, error)

	// Write creates or replaces a file, so that a reader finds the whole of one
	// version, even after a crash. A replaced file keeps its mode and owner as
	// far as the machine allows. Missing folders are made, up to and including
	// the root but not above it.
	Write(ctx context.Context, name Name, content io.Reader, opts WriteOptions) error

	// Rename gives a file another name in the same folder, over any file there.
	Rename(ctx context.Context, name Name, newBase string) error

	// Remove deletes a file, an empty folder, or a link itself.
	Remove(ctx context.Context, name Name) error

	// Tidy clears away the temporary files that other processes left under a
	// folder. It is safe to run beside this process's own writes.
	Tidy(ctx context.Context, root string) error
}

// A Target is where a path leads.
type Target struct {
	Path   string
	IsLink bool // the last part of the path is a link
	Broken bool // the path goes through a link that leads nowhere
}

// WriteOptions adjust one [FS.Write]. The zero value suits a game's file.
type WriteOptions struct {
	// Mode is that of a new file. Zero lets every user read it, since the game often runs as another.
	Mode fs.FileMode
	// Unsynced saves time on a file that need not outlive a power cut.
	Unsynced bool
	// PrivateRoot makes a missing root for our user alone, and the folders above it too.
	PrivateRoot bool
	// Ready, if set, is called last before the content takes the file's place, and its error
	// leaves the file as it was. Only the local disk heeds it.
	Ready func() error
}

// The errors for a name that is of the wrong kind.
var (
	ErrFolder    = errors.New("it is a folder, not a file")
	ErrNotFolder = errors.New("it is a file, not a folder")
	ErrIrregular = errors.New("it is not a regular file")
)

// ErrUnreachable is matched by the error of a call that got no answer from the machine.
var ErrUnreachable = errors.New("the machine cannot be reached")

// Tick is how much later than a file's time its last change may have been. SFTP tells whole seconds, and FTP may tell minutes.
func Tick(modified time.Time) time.Duration {
	switch {
	case modified.Nanosecond() != 0:
		return 0
	case modified.Second() != 0:
		return time.Second
	}
	return time.Minute
}
