package remote

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
)

// A Dialer connects and signs in. It gives up when ctx ends.
type Dialer func(ctx context.Context, address Address, credentials Credentials) (Conn, error)

// A Conn is one connection that is signed in. Its paths are absolute. A call
// that the host did not answer fails with [ErrLost], and Close ends all calls.
type Conn interface {
	// Lstat describes a link itself. Where the protocol cannot, it returns [errors.ErrUnsupported].
	Lstat(path string) (fs.FileInfo, error)
	// ReadLink returns what a link holds, given how Lstat or List described it.
	ReadLink(path string, link fs.FileInfo) (string, error)
	// List describes all that a folder holds, in any order.
	List(path string) ([]fs.FileInfo, error)
	// Read returns up to length bytes of one version of a file, which had the given size a moment ago.
	Read(path string, offset int64, length int, size int64) ([]byte, error)
	// Upload creates or empties a file, and fills it.
	Upload(path string, file Upload) error
	// Rename replaces any file at to, if the host is willing.
	Rename(from, to string) error
	Remove(path string) error
	MakeFolder(path string) error
	RemoveFolder(path string) error
	// Home is the folder in which a session starts.
	Home() (string, error)

	// Traffic grows for as long as the host takes or gives data.
	Traffic() int64
	// Capacity is how many calls may run at once.
	Capacity() int
	Close() error
}

// A Forwarder is a [Conn] that can connect onwards from its host.
type Forwarder interface {
	Forward(ctx context.Context, address string) (net.Conn, error)
}

// An Upload is a file to be made.
type Upload struct {
	Data     *io.SectionReader // read it through [Upload.Reader]
	Mode     fs.FileMode
	Replaces fs.FileInfo // whose owner it gets; may be nil
	Synced   bool
}

// Reader starts at the first byte, for each attempt anew.
func (u Upload) Reader() *io.SectionReader { return io.NewSectionReader(u.Data, 0, u.Data.Size()) }

// MaxEntries bounds a listing. It is decades of daily logs.
const MaxEntries = 100_000

// The errors of a [Dialer] and a [Conn] that call for more than being passed on.
var (
	ErrLost      = errors.New("the connection was lost")
	ErrPassword  = errors.New("the user name or password was refused")
	ErrSignIn    = errors.New("the sign-in was refused")
	ErrUntrusted = errors.New("the host is not trusted")
	ErrEndless   = errors.New("it is too long to be a folder's")
)
