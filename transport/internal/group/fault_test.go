package group_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

func TestALeaderThatLeavesLosesNoCall(t *testing.T) {
	t.Parallel()
	dir, ctx := t.TempDir(), t.Context()
	a, b := join(t, dir, "a"), join(t, dir, "b")
	close(b.Release)
	stream := make(chan string)
	go func() { stream <- b.stream(ctx, "") }()
	doortest.Eventually(t, "the stream is open", func() bool { return !a.Idle() })
	own, forwarded, query := a.callLater(ctx, "hold.write"), b.callLater(ctx, "hold.write"), b.callLater(ctx, "hold.read")
	for range 3 {
		<-a.Held
	}

	var leaving sync.WaitGroup
	defer leaving.Wait()
	leaving.Go(a.Leave)
	expect(t, <-stream, "SERVICE_UNAVAILABLE the process that served this stream exited")
	late := b.callLater(ctx, "hold.write")
	if got := a.history(); got != "start sweep" {
		t.Errorf("with mutations in flight the leader did: %s", got)
	}
	close(a.Release)
	expect(t, <-own+<-forwarded+<-query+<-late, `"a""a""b""b"`)
}

func TestAFollowersHangUpCancelsItsCall(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	a, b := join(t, dir, "a"), join(t, dir, "b")
	ctx, hangUp := context.WithCancel(t.Context())
	query, mutation := b.callLater(ctx, "hold.read"), b.callLater(ctx, "hold.write")
	<-a.Held
	<-a.Held
	hangUp()
	expect(t, <-query, "CLIENT_CLOSED_REQUEST")
	expect(t, <-mutation, "CLIENT_CLOSED_REQUEST outcome unknown")
	doortest.Eventually(t, "the leader has let go", a.Idle)
}

func TestChurnRunsEachMutationOnce(t *testing.T) {
	t.Parallel()
	const workers, rounds, posts = 4, 10, 5
	dir := t.TempDir()
	var all [workers][rounds]*process
	var running sync.WaitGroup
	for w := range workers {
		running.Go(func() {
			for r := range rounds {
				p := newProcess(dir, "p", "v1")
				all[w][r] = p
				err := p.Join(t.Context(), p.routes, p)
				for i := 0; i < posts && err == nil; i++ {
					_, err = p.routes.Call(router.WithCaller(t.Context(), doortest.Member), "notes.post", []byte(`{"text":"a"}`))
				}
				if p.Leave(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	running.Wait()
	ran := 0
	for _, processes := range all {
		for _, p := range processes {
			ran += len(p.Notes)
		}
	}
	if ran != workers*rounds*posts {
		t.Errorf("%d mutations ran, want %d", ran, workers*rounds*posts)
	}
}

const leaderDirVariable = "TRANSPORT_TEST_LEADER_DIR"

// leadUntilKilled is the test binary as a leader. It prints a line when ready and for each call that it holds.
func leadUntilKilled(dir string) {
	p := newProcess(dir, "doomed", "v1")
	if err := p.Join(context.Background(), p.routes, p); err != nil {
		panic(err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Never outlive the test.
		os.Exit(1)
	}()
	for {
		fmt.Println()
		<-p.Held
	}
}

func TestTakeoverFromAKilledLeader(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 30))
	leader := exec.CommandContext(t.Context(), must(os.Executable()))
	leader.Env = append(os.Environ(), leaderDirVariable+"="+dir)
	defer must(leader.StdinPipe()).Close()
	lines := bufio.NewScanner(must(leader.StdoutPipe()))
	if err := leader.Start(); err != nil || !lines.Scan() {
		t.Fatalf("the leader did not start: %v", err)
	}
	b := join(t, dir, "b")
	close(b.Release)
	query, mutation := b.callLater(t.Context(), "hold.read"), b.callLater(t.Context(), "hold.write")
	lines.Scan()
	lines.Scan()
	_ = leader.Process.Kill()
	_ = leader.Wait()

	expect(t, <-mutation, "SERVICE_UNAVAILABLE outcome unknown")
	expect(t, <-query, `"b"`)
	if len(b.Held) != 1 || b.history() != "start" {
		t.Errorf("the new leader ran %d calls, want only the query; it did: %s", len(b.Held), b.history())
	}
	expect(t, join(t, dir, "c").call(t.Context(), "whoami", ""), `"b|`)
}
