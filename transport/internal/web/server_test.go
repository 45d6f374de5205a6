package web_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

// dial serves b until ctx ends, and sends it text on a new connection.
func dial(ctx context.Context, t *testing.T, b *doortest.Board, text string) net.Conn {
	t.Helper()
	listener := doortest.NewPipeListener()
	var running sync.WaitGroup
	running.Go(func() {
		if err := web.Serve(ctx, listener, b.Handler(transport.HTTPOptions{})); err != nil {
			t.Error(err)
		}
	})
	client := must(listener.Connect())
	running.Go(func() { _, _ = io.WriteString(client, text) })
	t.Cleanup(func() { client.Close(); running.Wait() })
	return client
}

const rawHeaders = " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" + doortest.SignedIn + "\r\n"

func TestStalledClientsAreDropped(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, sent, reply string
		after             time.Duration
	}{
		{"half the headers", "GET /" + rawHeaders, "", 10 * time.Second},
		{"half the body", "POST /api/trpc/notes.post" + rawHeaders + "Content-Length: 9\r\n\r\n{", "cut short", time.Minute},
		{"idle", "GET /healthz" + rawHeaders + "\r\n", "200 OK", 2 * time.Minute},
		{"long headers", "GET /" + strings.Repeat("a", 70<<10) + rawHeaders + "\r\n", "431", 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			reply := string(must(io.ReadAll(dial(t.Context(), t, doortest.NewBoard("a"), tt.sent))))
			if took := time.Since(start).Truncate(time.Second); took != tt.after || !strings.Contains(reply, tt.reply) {
				t.Errorf("%s: closed after %s with %q, want %s and %q", tt.name, took, reply, tt.after, tt.reply)
			}
		})
	}
}

func TestAStreamLastsAsLongAsItIsRead(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		conn := dial(t.Context(), t, b, "GET /api/trpc/notes.watch"+rawHeaders+"\r\n")
		_ = conn.SetReadDeadline(time.Now().Add(10*time.Minute + time.Second))
		read, _ := io.ReadAll(conn)
		if pings := strings.Count(string(read), "event: ping"); pings != 40 || b.Idle() {
			t.Errorf("after ten minutes: %d pings, ended %t", pings, b.Idle())
		}
		time.Sleep(time.Minute)
		if !b.Idle() {
			t.Error("a stream that nobody reads is still open")
		}
	})
}

func TestShutdownGivesUpOnAnEndlessCall(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		ctx, stop := context.WithCancel(t.Context())
		conn := dial(ctx, t, b, "GET /api/trpc/hold.read"+rawHeaders+"\r\n")
		<-b.Held
		start := time.Now()
		stop()
		must(io.ReadAll(conn))
		synctest.Wait()
		if took := time.Since(start); took != 10*time.Second || !b.Idle() {
			t.Errorf("closed after %s; the call has ended: %t", took, b.Idle())
		}
	})
}

// The longest call that anyone asks for waits five minutes.
func TestALongCallIsAnsweredAndAnEndlessOneIsEnded(t *testing.T) {
	t.Parallel()
	call := doortest.ToolCall(1, "hold_write", "{}")
	for _, sent := range []string{
		"GET /api/trpc/hold.read" + rawHeaders + "Connection: close\r\n\r\n",
		"POST /api/trpc/hold.write" + rawHeaders + "Connection: close\r\n\r\n",
		fmt.Sprintf("POST /api/mcp%sConnection: close\r\nAccept: */*\r\n%s\r\nContent-Length: %d\r\n\r\n%s", rawHeaders, doortest.MemberKey, len(call), call),
	} {
		for lasts, want := range map[time.Duration]string{5*time.Minute + time.Second: "leader", time.Hour: "timed out"} {
			synctest.Test(t, func(t *testing.T) {
				b, start := doortest.NewBoard("leader"), time.Now()
				defer time.AfterFunc(lasts, func() { close(b.Release) }).Stop()
				reply := string(must(io.ReadAll(dial(t.Context(), t, b, sent))))
				if took := time.Since(start); took != min(lasts, 6*time.Minute) || !strings.Contains(reply, want) {
					t.Errorf("%.25s, lasting %s: closed after %s with %q", sent, lasts, took, reply)
				}
			})
		}
	}
}
