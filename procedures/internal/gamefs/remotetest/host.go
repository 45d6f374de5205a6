// Package remotetest starts file servers on loopback for tests: OpenSSH, vsftpd,
// and one that behaves like Pterodactyl's.
package remotetest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/ftp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/sftp"
)

// Password is that of every host that takes one.
var Password = rand.Text()

const loopback = "127.0.0.1"

// A Host serves a local folder, which is at its Dir.
type Host struct {
	remote.Address
	remote.Credentials
}

// A Starter starts a host for a local folder with no link in its path, until the test ends.
type Starter func(t testing.TB, dir string) Host

// Kinds are all the hosts, by name.
var Kinds = map[string]Starter{
	"OpenSSH": OpenSSH, "OpenSSH with no shell": OpenSSHWithoutShell, "Pterodactyl": Pterodactyl, "FTP": FTP, "FTPS": FTPS,
}

// Options reach the host. They are patient, for a loaded machine.
func (h Host) Options() remote.Options {
	opts := remote.Options{Address: h.Address, Credentials: h.Credentials, Dial: ftp.Dial, Patience: time.Minute}
	if h.Scheme == remote.SFTP {
		opts.Dial = sftp.Dial
	}
	return opts
}

// Open returns an FS that is closed when the test ends.
func Open(t testing.TB, opts remote.Options) *remote.FS {
	fsys := remote.New(opts)
	t.Cleanup(fsys.Close)
	return fsys
}

// Folder returns an empty folder with no link in its path.
func Folder(t testing.TB) string { return must(filepath.EvalSymlinks(t.TempDir()))(t) }

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func listen(t testing.TB) (net.Listener, string) {
	listener := must(net.Listen("tcp", loopback+":0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, portOf(listener)
}

func portOf(listener net.Listener) string { return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port) }

func freePort(t testing.TB) string {
	listener, port := listen(t)
	_ = listener.Close()
	return port
}

func userName(t testing.TB) string { return must(user.Current())(t).Username }

func writeFile(t testing.TB, dir, name, format string, args ...any) string {
	file := filepath.Join(dir, name)
	return must(file, os.WriteFile(file, fmt.Appendf(nil, format, args...), 0o600))(t)
}

// program finds a daemon, or skips the test.
func program(t testing.TB, name, debianPackage string) string {
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if found, err := exec.LookPath(candidate); err == nil {
			return found
		}
	}
	t.Skipf("needs %s, from Debian's %s", name, debianPackage)
	return ""
}

// serve runs a daemon until the test ends, and waits for it to listen.
func serve(t testing.TB, port string, daemon *exec.Cmd) {
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))(t)
	defer log.Close()
	daemon.Stdout, daemon.Stderr = log, log
	must(0, daemon.Start())(t)
	ended := make(chan struct{})
	go func() {
		_ = daemon.Wait() // it reports the signal
		close(ended)
	}()
	t.Cleanup(func() {
		_ = daemon.Process.Kill()
		<-ended
	})
	for {
		if conn, err := net.Dial("tcp", net.JoinHostPort(loopback, port)); err == nil {
			_ = conn.Close()
			return
		}
		select {
		case <-ended:
			t.Fatalf("%s ended: %s", daemon.Path, must(os.ReadFile(log.Name()))(t))
		case <-time.After(10 * time.Millisecond):
		}
	}
}
