package group_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

// joinOnPipes is join for a synctest bubble: the process listens on own, and forwards through connect.
func joinOnPipes(t *testing.T, dir, name string, own *doortest.PipeListener, connect func() (net.Conn, error)) *process {
	t.Helper()
	p := newProcess(dir, name, "v1")
	p.UseSocket(func() net.Listener { return own }, connect)
	return p.join(t)
}

func pairOnPipes(t *testing.T) (leader, follower *process) {
	t.Helper()
	dir, socket := t.TempDir(), doortest.NewPipeListener()
	return joinOnPipes(t, dir, "a", socket, nil), joinOnPipes(t, dir, "b", doortest.NewPipeListener(), socket.Connect)
}

func expectAfter(t *testing.T, wait time.Duration, result func() string, wantPrefix string) {
	t.Helper()
	start := time.Now()
	expect(t, result(), wantPrefix)
	if took := time.Since(start); took != wait {
		t.Errorf("%q came after %s, want %s", wantPrefix, took, wait)
	}
}

func TestAFrozenLeaderIsNamed(t *testing.T) {
	t.Parallel()
	const (
		greeting = `{"version":"v1","pid":7}` + "\n"
		stuck    = "SERVICE_UNAVAILABLE another process holds"
		silent   = "process 7, which runs the calls, has not answered for 45s"
	)
	for _, tt := range []struct {
		name, says string
		reads      bool
		path, want string
	}{
		{"before it greets", "", false, "hold.write", stuck},
		{"before it reads a query", greeting, false, "hold.read", "SERVICE_UNAVAILABLE " + silent},
		{"during a query", greeting, true, "hold.read", "SERVICE_UNAVAILABLE " + silent},
		{"during a mutation", greeting, true, "hold.write", "SERVICE_UNAVAILABLE outcome unknown: " + silent},
		{"during a stream", greeting + "{}\n", true, "notes.watch", "SERVICE_UNAVAILABLE " + silent},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := t.TempDir()
				joinOnPipes(t, dir, "a", doortest.NewPipeListener(), nil)
				b := joinOnPipes(t, dir, "b", nil, func() (net.Conn, error) {
					client, server := net.Pipe()
					go func() { _, _ = io.WriteString(server, tt.says) }()
					if tt.reads {
						go func() { _, _ = io.Copy(io.Discard, server) }()
					}
					return client, nil
				})
				expectAfter(t, 45*time.Second, func() string {
					if tt.path == "notes.watch" {
						return b.stream(t.Context(), "")
					}
					return b.call(t.Context(), tt.path, "")
				}, tt.want)
			})
		})
	}
}

func TestABusyLeaderIsWaitedFor(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		a, b := pairOnPipes(t)
		time.AfterFunc(time.Hour, func() { close(a.Release) })
		expectAfter(t, time.Hour, func() string { return b.call(t.Context(), "hold.write", "") }, `"a"`)
		time.AfterFunc(time.Hour, func() { a.call(t.Context(), "notes.post", `{"text":"late"}`) })
		expectAfter(t, time.Hour, func() string { return b.stream(t.Context(), `{"until":1}`) }, `1{"text":"late"}`)
	})
}

func TestALeaderThatLeavesGivesUpOnEndlessMutations(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		a, b := pairOnPipes(t)
		own, forwarded := a.callLater(t.Context(), "hold.write"), b.callLater(t.Context(), "hold.write")
		synctest.Wait()
		expectAfter(t, 30*time.Second, func() string { a.Leave(); return a.history() }, "start sweep stop")
		expect(t, <-own, "SERVICE_UNAVAILABLE outcome unknown")
		expect(t, <-forwarded, "SERVICE_UNAVAILABLE outcome unknown")
	})
}

func TestALeadersOwnStreamIsCutAndNotCompleted(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		a, _ := pairOnPipes(t)
		time.AfterFunc(time.Second, a.Leave)
		expect(t, a.stream(t.Context(), ""), "SERVICE_UNAVAILABLE the process that served this stream exited")
	})
}

func TestAFailedTakeoverIsTriedAgain(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		a, b := pairOnPipes(t)
		b.failStarts(errors.New("no store"))
		a.Leave()
		time.Sleep(time.Minute)
		b.failStarts(nil)
		failures := strings.Count(b.history(), "start")
		time.Sleep(time.Minute)
		if starts := strings.Count(b.history(), "start"); failures == 0 || starts != failures+1 {
			t.Errorf("it started %d times while that failed, and %d times after", failures, starts-failures)
		}
	})
}

func TestALockHolderThatNeverListensIsNamed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		join(t, dir, "a").Leave()
		stuck := flock.New(filepath.Join(dir, "group", "leader.lock"))
		must(stuck.TryLock())
		b := join(t, dir, "b")
		expect(t, b.call(t.Context(), "whoami", ""), fmt.Sprintf("SERVICE_UNAVAILABLE another process holds %s but has not answered for 45s", stuck.Path()))
		if err := stuck.Unlock(); err != nil {
			t.Fatal(err)
		}
		expect(t, b.call(t.Context(), "whoami", ""), `"b|`)
	})
}
