package web_test

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

// serveOnPipes serves b, and returns a function that sends text on a new connection.
func serveOnPipes(t *testing.T, b *doortest.Board) (send func(text string) net.Conn) {
	t.Helper()
	listener := doortest.NewPipeListener()
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		if err := web.Serve(t.Context(), listener, b.Handler(transport.HTTPOptions{})); err != nil {
			t.Error(err)
		}
	})
	return func(text string) net.Conn {
		conn := must(listener.Connect())
		t.Cleanup(func() { conn.Close() })
		running.Go(func() { _, _ = io.WriteString(conn, text) })
		return conn
	}
}

func TestStalledStrangersAreFewAndKeepNobodyOut(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		send := serveOnPipes(t, b)
		member := send("GET /api/trpc/hold.read" + rawHeaders + "Connection: close\r\n\r\n")
		<-b.Held

		var open atomic.Int32
		for range 200 {
			conn := send("POST /api/trpc/sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n{")
			open.Add(1)
			go func() { _, _ = io.ReadAll(conn); open.Add(-1) }()
		}
		if time.Sleep(2 * time.Second); open.Load() != 64 {
			t.Errorf("%d stalled connections are open", open.Load())
		}
		close(b.Release)
		for who, conn := range map[string]net.Conn{"member": member, "newcomer": send("GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n")} {
			if reply := string(must(io.ReadAll(conn))); !strings.Contains(reply, "200 OK") {
				t.Errorf("the %s got %q", who, reply)
			}
		}
	})
}

func TestABurstOfVisitorsWaitsForNobody(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		send, start := serveOnPipes(t, doortest.NewBoard("a")), time.Now()
		for range 200 {
			reply := make([]byte, 4096)
			if n, _ := send("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n").Read(reply); !strings.Contains(string(reply[:n]), "200 OK") {
				t.Fatalf("got %q", reply[:n])
			}
		}
		if waited := time.Since(start); waited >= time.Second {
			t.Errorf("they waited %s", waited)
		}
	})
}
