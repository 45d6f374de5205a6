package group

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const socketName = "socket"

// listenIn opens the leader's socket, in a folder that only this OS user can enter.
func listenIn(ctx context.Context, dir string) (net.Listener, error) {
	removeSocket(dir)
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	listener, noSocket := new(net.ListenConfig).Listen(ctx, "unix", filepath.Join(dir, socketName))
	if noSocket == nil {
		return listener, nil
	}
	// A socket's path holds about 100 bytes, and some systems and file systems have no such sockets.
	listener, err := listenOnLoopback(ctx, dir)
	if err != nil {
		return nil, errors.Join(noSocket, err)
	}
	return listener, nil
}

func connectIn(ctx context.Context, dir string) (net.Conn, error) {
	conn, err := connectOnLoopback(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(dir, socketName))
	}
	return conn, err
}

// removeSocket clears away the socket of this leader, or of one that crashed. There may be none.
func removeSocket(dir string) {
	_ = os.Remove(filepath.Join(dir, loopbackName))
	_ = os.Remove(filepath.Join(dir, socketName))
}
