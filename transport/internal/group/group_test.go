package group_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/group"
)

// A process stands for one: file locks keep the groups of one test apart just the same.
type process struct {
	*doortest.Board
	*group.Group
	routes *router.Router

	stepsMu  sync.Mutex
	steps    []string
	startErr error
}

func newProcess(dir, name, version string) *process {
	p := &process{Board: doortest.NewBoard(name), Group: group.New(group.Options{Dir: dir, Version: version, Logger: doortest.Quiet})}
	p.routes = p.Router(p.Middleware())
	return p
}

func join(t *testing.T, dir, name string) *process {
	t.Helper()
	return newProcess(dir, name, "v1").join(t)
}

func (p *process) join(t *testing.T) *process {
	t.Helper()
	if err := p.Join(t.Context(), p.routes, p); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Leave)
	return p
}

func (p *process) Start(context.Context) error { return p.step("start") }
func (p *process) Sweep()                      { _ = p.step("sweep") }
func (p *process) Stop()                       { _ = p.step("stop") }

func (p *process) step(name string) error {
	p.stepsMu.Lock()
	defer p.stepsMu.Unlock()
	p.steps = append(p.steps, name)
	return p.startErr
}

func (p *process) failStarts(err error) {
	p.stepsMu.Lock()
	defer p.stepsMu.Unlock()
	p.startErr = err
}

func (p *process) history() string {
	p.stepsMu.Lock()
	defer p.stepsMu.Unlock()
	return strings.Join(p.steps, " ")
}

func outcome(output []byte, err error) string {
	if err != nil {
		return string(router.AsError(err).Code) + " " + err.Error()
	}
	return string(output)
}

func (p *process) call(ctx context.Context, path, input string) string {
	return outcome(p.routes.Call(router.WithCaller(ctx, doortest.Member), path, []byte(input)))
}

func (p *process) callLater(ctx context.Context, path string) <-chan string {
	result := make(chan string, 1)
	go func() { result <- p.call(ctx, path, "") }()
	return result
}

func (p *process) stream(ctx context.Context, input string) string {
	updates, err := p.routes.Subscribe(router.WithCaller(ctx, doortest.Member), "notes.watch", []byte(input))
	if err != nil {
		return outcome(nil, err)
	}
	var got string
	for update, err := range updates {
		got += update.ID + outcome(update.Data, err)
	}
	return got
}

func expect(t *testing.T, got, wantPrefix string) {
	t.Helper()
	if !strings.HasPrefix(got, wantPrefix) {
		t.Errorf("got %q, want %q", got, wantPrefix)
	}
}

func TestFollowersForwardEverything(t *testing.T) {
	t.Parallel()
	for name, folder := range map[string]string{"short": "", "too long for a socket": strings.Repeat("é ", 60) + "x"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(shortTempDir(t), folder)
			a, b, ctx := join(t, dir, "a"), join(t, dir, "b"), t.Context()
			expect(t, b.call(ctx, "whoami", ""), `"a|stdio|"`)
			expect(t, b.call(ctx, "notes.post", `{"text":"<é>"}`), "1")
			expect(t, b.call(ctx, "notes.list", ""), `{"notes":["<é>"]}`)
			expect(t, b.call(ctx, "notes.post", `{"text`), "PARSE_ERROR input: not valid JSON")
			expect(t, outcome(b.routes.Call(router.WithCaller(ctx, router.Caller{ID: "2"}), "notes.list", nil)), "FORBIDDEN")

			var session router.Session
			expect(t, b.call(ctx, "sign-in", `{"token":"t"}`), "false")
			expect(t, b.call(router.WithSessionHook(ctx, func(s router.Session) { session = s }), "sign-in", `{"token":"t"}`), "true")
			expect(t, session.Token, "t")

			expect(t, b.stream(ctx, `{"until":1}`), `1{"text":"<é>"}`)
			expect(t, b.stream(ctx, `{"x":1}`), "BAD_REQUEST x: unknown field")
			expect(t, a.call(ctx, "notes.post", `{"text":"poison"}`), "2")
			expect(t, b.stream(ctx, `{"lastEventId":"1"}`), "CONFLICT a bad note")

			socket := socketOf(dir)
			if mode := must(os.Stat(filepath.Dir(socket))).Mode().Perm(); mode != 0o700 && runtime.GOOS != "windows" {
				t.Errorf("the socket's folder has the mode %o", mode)
			}
			b.Leave()
			a.Leave()
			if _, err := os.Lstat(socket); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the socket is left behind: %v", err)
			}
		})
	}
}

func shortTempDir(t *testing.T) string {
	dir := must(os.MkdirTemp("", "g")) // t.TempDir holds the test's name, which may not fit a socket.
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func socketOf(dir string) string {
	socket := filepath.Join(dir, "group", "socket")
	if _, err := os.Lstat(socket); err == nil {
		return socket
	}
	return filepath.Join(dir, "group", "loopback.json")
}

func TestOnlyTheFirstAndTheLastSweep(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a, b, c := join(t, dir, "a"), join(t, dir, "b"), join(t, dir, "c")
	c.Leave()
	a.Leave()
	doortest.Eventually(t, "b takes over with no call to prompt it", func() bool { return b.history() == "start" })
	d := join(t, dir, "d")
	b.Leave()
	d.Leave()
	got := strings.Join([]string{a.history(), b.history(), c.history(), d.history()}, ", ")
	if want := "start sweep stop, start stop, , start sweep stop"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	expect(t, a.call(t.Context(), "whoami", ""), "SERVICE_UNAVAILABLE this process is shutting down")
}

func TestAnotherVersionIsRefusedByName(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	join(t, dir, "a")
	expect(t, newProcess(dir, "b", "v2").join(t).call(t.Context(), "whoami", ""),
		fmt.Sprintf("PRECONDITION_FAILED version mismatch: this is version v2, but process %d, which runs the calls, is version v1", os.Getpid()))
}

func TestAFailedStartHoldsNoLock(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a := newProcess(dir, "a", "v1")
	a.startErr = errors.New("no store")
	if err := a.Join(t.Context(), a.routes, a); !errors.Is(err, a.startErr) {
		t.Errorf("got %v", err)
	}
	a.Leave()
	expect(t, join(t, dir, "b").history(), "start sweep")
}
