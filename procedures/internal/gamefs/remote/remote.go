// Package remote is the [gamefs.FS] of a machine that is reached by a file login.
// It has all that SFTP and FTP share: reconnecting, time limits, links, whole
// writes, and distrust of the host. A [Conn] speaks the protocol.
//
// A file is uploaded under a temporary name and renamed. On a host that will not rename over a
// file, the old one is first renamed to .sourcemod-mcp-tmp-was-NAME; if the connection is cut just
// then, the next one puts it back. A listing is refused if a name has a slash or leads upwards, and
// FTP transfers go only to the host itself.
package remote

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
)

// Options say how to reach a machine.
type Options struct {
	Address
	Credentials
	Dial Dialer
	// StateDir is a local folder that outlives the process. Without it, only this
	// process knows of a refused password or a swap that was cut short.
	StateDir string
	// Patience is how long the host may take to sign us in, or stay silent during a call. Zero means 15 s.
	Patience time.Duration
}

// FS is the files of one machine. It holds one connection, which it makes when
// it is first needed and again whenever the host has dropped it.
type FS struct {
	opts Options

	mu      sync.Mutex
	current *session // nil, being made, in use, or failed a moment ago
	refusal refusal

	plain plainPaths
	// swapping is held to swap a file, and shared by each read, which must not find the file missing.
	swapping sync.RWMutex
	swaps    swapNotes
}

var _ gamefs.FS = (*FS)(nil)

// New returns an FS that has not connected yet.
func New(opts Options) *FS {
	if opts.Patience == 0 {
		opts.Patience = usualPatience
	}
	f := &FS{opts: opts, swaps: swapNotes{known: map[swapNote]bool{}}}
	if opts.StateDir != "" {
		f.refusal.file = filepath.Join(opts.StateDir, "refused")
		f.swaps.ledger = ledger.Ledger[swapNote](filepath.Join(opts.StateDir, "swaps"))
	}
	return f
}

// Address returns where the machine is.
func (f *FS) Address() Address { return f.opts.Address }

// Home returns the folder in which the login starts.
func (f *FS) Home(ctx context.Context) (string, error) { return ask(ctx, f, Conn.Home) }

// DialContext connects to an address as the machine sees it, inside our connection.
func (f *FS) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	return ask(ctx, f, func(c Conn) (net.Conn, error) {
		if forwarder, ok := c.(Forwarder); ok {
			return forwarder.Forward(ctx, address)
		}
		return nil, errors.New("only SFTP has a tunnel")
	})
}

// Close ends the connection. A later call makes another.
func (f *FS) Close() {
	f.mu.Lock()
	s := f.current
	f.current = nil
	f.mu.Unlock()
	if s != nil {
		s.cancel()
		if <-s.ready; s.conn != nil {
			_ = s.conn.Close() // nothing is left to send
		}
	}
}
