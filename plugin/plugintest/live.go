package plugintest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	// liveTimeout allows for a loaded machine, and for SourceMod to end an endless loop.
	liveTimeout = time.Minute
	// failureTailBytes is how much of the console a failed test logs.
	failureTailBytes = 8 << 10
)

// LiveOptions choose the kind of server that [StartLive] starts.
type LiveOptions struct {
	// Socket installs the socket extension.
	Socket bool
	// Tick makes each RCON round trip wait for the next 15 ms tick, as in the engine.
	Tick bool
	// Args are added to the server's command line.
	Args []string
}

// Live is a game server that runs real SourceMod. Its methods fail the test
// that started it, so call them from that test's goroutine.
type Live struct {
	// GameDir is the game folder, which holds cfg and addons.
	GameDir string
	// RCONAddress and RCONPassword stay the same across restarts.
	RCONAddress, RCONPassword string

	t   testing.TB
	run func(ctx context.Context, line string) (string, error)

	// The rest is set only for a server that the test started.
	command        []string
	onTick         bool
	output         transcript
	console        *console
	rcon           *consoleRCON
	pastRoundTrips int
}

// StartLive starts a private server in a temporary folder, and stops it when
// the test ends. It runs the launcher named by SM_MCP_TEST_SERVER, or else
// sourcemod-test-server from PATH, and skips the test if there is none.
//
// If SM_MCP_TEST_GAME is set, it instead waits for its turn on the running
// server that the environment names.
func StartLive(t testing.TB, options LiveOptions) *Live {
	t.Helper()
	if usesOutsideServer() {
		return borrowOutsideServer(t, options)
	}
	l := &Live{
		GameDir:     filepath.Join(t.TempDir(), "tf"),
		RCONAddress: "127.0.0.1:0", RCONPassword: rand.Text(),
		t: t, onTick: options.Tick,
	}
	l.command = append([]string{launcher(t), l.GameDir}, options.Args...)
	if options.Socket {
		l.command = append(l.command, "--socket")
	}
	l.run = func(ctx context.Context, line string) (string, error) { return l.console.run(ctx, line) }
	t.Cleanup(l.stop)
	l.start()
	l.setPassword()
	return l
}

// RequireMock skips the test unless [StartLive] starts a private server, which
// has the mock_* commands and can be killed, frozen and restarted.
func RequireMock(t testing.TB) {
	t.Helper()
	if usesOutsideServer() {
		t.Skipf("needs a private server on the mock engine, and %s names another", envGame)
	}
	launcher(t)
}

func launcher(t testing.TB) string {
	t.Helper()
	return findProgram(t, "SM_MCP_TEST_SERVER", "sourcemod-test-server")
}

// findProgram skips the test when the program is absent, but fails it when the
// variable names one that is not there.
func findProgram(t testing.TB, variable string, names ...string) string {
	t.Helper()
	if named := os.Getenv(variable); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			t.Fatalf("%s: %v", variable, err)
		}
		return path
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("needs real SourceMod: put %s on PATH or set %s (docs/testing.md)", names[0], variable)
	return ""
}

// Console runs a line on the server's console and returns what it printed.
func (l *Live) Console(line string) string {
	l.t.Helper()
	// Not the test's context, which has ended by the time its clean-ups call this.
	ctx, cancel := context.WithTimeout(context.Background(), liveTimeout)
	defer cancel()
	reply, err := l.run(ctx, line)
	l.must(err, "run "+line)
	return reply
}

func (l *Live) start() {
	l.t.Helper()
	console, err := startConsole(exec.Command(l.command[0], l.command[1:]...), &l.output)
	l.must(err, "start the server")
	l.console = console
	if reply := l.Console("sm version"); !strings.Contains(reply, "SourceMod Version") {
		l.t.Fatalf("SourceMod is not running: `sm version` printed %q", reply)
	}
	l.rcon, err = listenForConsole(console, l.RCONAddress, l.RCONPassword, l.onTick)
	l.must(err, "listen for RCON")
	l.RCONAddress = l.rcon.Address()
}

// setPassword puts the password where an admin would have, for tools to find.
func (l *Live) setPassword() {
	l.t.Helper()
	path := filepath.Join(l.GameDir, "cfg", "server.cfg")
	settings, err := os.ReadFile(path)
	l.must(err, "read server.cfg")
	line := fmt.Sprintf("rcon_password %q", l.RCONPassword)
	l.writeFile(path, fmt.Appendf(settings, "%s\n", line))
	l.Console(line)
}

func (l *Live) stop() {
	l.Kill()
	if l.t.Failed() {
		printed := l.output.String()
		l.t.Logf("the end of the server's console:\n%s", cmp.Or(printed[max(0, len(printed)-failureTailBytes):], "(nothing)"))
	}
}

func (l *Live) must(err error, action string) {
	l.t.Helper()
	if err != nil {
		l.t.Fatalf("%s: %v", action, err)
	}
}
