package group

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
)

const (
	socketName = "socket"
	// addressName is the file that holds the socket's path when it is not in the group's folder.
	addressName = "address"
	tempPrefix  = "group-socket-"
)

// listenIn opens the leader's socket, in a folder that only this OS user can enter.
func listenIn(ctx context.Context, dir string) (net.Listener, error) {
	removeSocket(dir)
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	var config net.ListenConfig
	listener, inPlace := config.Listen(ctx, "unix", filepath.Join(dir, socketName))
	if inPlace == nil {
		return listener, nil
	}
	// A socket's path holds about 100 bytes, and some file systems take no sockets at all.
	temp, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return nil, errors.Join(inPlace, err)
	}
	path := filepath.Join(temp, socketName)
	if err = os.WriteFile(filepath.Join(dir, addressName), []byte(path), 0o600); err == nil {
		listener, err = config.Listen(ctx, "unix", path)
	}
	if err != nil {
		return nil, errors.Join(inPlace, err, os.Remove(temp))
	}
	return listener, nil
}

func connectIn(ctx context.Context, dir string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", socketPath(dir))
}

func socketPath(dir string) string {
	if path, err := os.ReadFile(filepath.Join(dir, addressName)); err == nil {
		return string(path)
	}
	return filepath.Join(dir, socketName)
}

// removeSocket clears away the socket of this leader, or of one that crashed. There may be none.
func removeSocket(dir string) {
	temp := filepath.Dir(socketPath(dir))
	_ = os.Remove(filepath.Join(dir, addressName))
	_ = os.Remove(filepath.Join(dir, socketName))
	if strings.HasPrefix(filepath.Base(temp), tempPrefix) {
		_ = os.Remove(filepath.Join(temp, socketName))
		_ = os.Remove(temp)
	}
}
