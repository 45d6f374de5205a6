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
	"runtime"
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

// A Host serves a local folder, which is at its Dir. Under Wine that is not the local path.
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

func userName(t testing.TB) string {
	if winePrefix != "" {
		return os.Getenv("WINEUSERNAME")
	}
	return must(user.Current())(t).Username
}

func writeFile(t testing.TB, dir, name, format string, args ...any) string {
	file := filepath.Join(dir, name)
	return must(file, os.WriteFile(file, fmt.Appendf(nil, format, args...), 0o600))(t)
}

// program finds a daemon, or skips the test.
func program(t testing.TB, name, debianPackage string) string {
	installed := "/usr/sbin/" + name
	if runtime.GOOS == "windows" {
		if _, err := os.Stat("Z:" + installed); err != nil || winePrefix == "" {
			t.Skipf("needs Linux's %s, which only Wine can start", name)
		}
		return installed
	}
	for _, candidate := range []string{name, installed} {
		if found, err := exec.LookPath(candidate); err == nil {
			return found
		}
	}
	t.Skipf("needs %s, from Debian's %s", name, debianPackage)
	return ""
}

// serve runs a daemon until the test ends, and waits for it to listen. own is the folder of its settings and keys.
func serve(t testing.TB, own, port string, daemon ...string) {
	log := filepath.Join(own, "log")
	var ended <-chan struct{}
	if winePrefix != "" {
		startFromWine(t, own, log, daemon)
	} else {
		ended = start(t, log, daemon)
	}
	for late := time.After(time.Until(deadline())); ; {
		if conn, err := net.Dial("tcp", net.JoinHostPort(loopback, port)); err == nil {
			_ = conn.Close()
			return
		}
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-ended:
		case <-late:
		}
		t.Fatalf("%s does not listen: %s", daemon[0], must(os.ReadFile(log))(t))
	}
}

func deadline() time.Time { return time.Now().Add(time.Minute) }

func start(t testing.TB, log string, daemon []string) <-chan struct{} {
	output := must(os.Create(log))(t)
	defer output.Close()
	cmd := exec.Command(daemon[0], daemon[1:]...)
	cmd.Stdout, cmd.Stderr = output, output
	must(0, cmd.Start())(t)
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it reports the signal
		close(ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-ended
	})
	return ended
}
