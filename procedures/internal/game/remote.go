package game

import (
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/ftp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/sftp"
)

// remoteLogInterval spares a host while nobody waits for an error. Each tool that reads errors catches up first.
const remoteLogInterval = 20 * time.Second

// A Login is the way to the files of a game on another machine.
type Login struct {
	remote.Address
	remote.Credentials
	// Tunnel carries RCON inside the login's connection.
	Tunnel bool
}

// Open returns the machine's files, and does not connect yet. stateDir may be empty.
func (l Login) Open(stateDir string) *remote.FS {
	opts := remote.Options{Address: l.Address, Credentials: l.Credentials, Dial: ftp.Dial, StateDir: stateDir}
	if l.Scheme == remote.SFTP {
		opts.Dial = sftp.Dial
	}
	return remote.New(opts)
}

// Disconnect ends the connections to remote machines. A later call makes them again.
func (f *Fleet) Disconnect() {
	for _, s := range f.all {
		if s.Remote != nil {
			s.Remote.Close()
		}
	}
}
