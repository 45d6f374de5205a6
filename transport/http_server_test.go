package transport_test

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

// A oneConn listener hands out one connection. It is made of channels, so that a synctest clock can run.
type oneConn struct {
	conns chan net.Conn
	close func()
}

func (l oneConn) Accept() (net.Conn, error) {
	if conn, ok := <-l.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l oneConn) Close() error   { l.close(); return nil }
func (l oneConn) Addr() net.Addr { return &net.TCPAddr{} }

// dial serves b until ctx ends, and sends it text on a new connection.
func dial(ctx context.Context, t *testing.T, b *board, text string) net.Conn {
	t.Helper()
	client, server := net.Pipe()
	conns := make(chan net.Conn, 1)
	conns <- server
	var running sync.WaitGroup
	running.Go(func() {
		if err := transport.Serve(ctx, oneConn{conns, sync.OnceFunc(func() { close(conns) })}, b.handler(transport.HTTPOptions{})); err != nil {
			t.Error(err)
		}
	})
	running.Go(func() { _, _ = io.WriteString(client, text) })
	t.Cleanup(func() { client.Close(); running.Wait() })
	return client
}

const rawHeaders = " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" + signedIn + "\r\n"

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
			reply := string(must(io.ReadAll(dial(t.Context(), t, newBoard("a"), tt.sent))))
			if took := time.Since(start).Truncate(time.Second); took != tt.after || !strings.Contains(reply, tt.reply) {
				t.Errorf("%s: closed after %s with %q, want %s and %q", tt.name, took, reply, tt.after, tt.reply)
			}
		})
	}
}

func TestAStreamLastsAsLongAsItIsRead(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newBoard("a")
		conn := dial(t.Context(), t, b, "GET /api/trpc/notes.watch"+rawHeaders+"\r\n")
		_ = conn.SetReadDeadline(time.Now().Add(10*time.Minute + time.Second))
		read, _ := io.ReadAll(conn)
		if pings := strings.Count(string(read), "event: ping"); pings != 40 || b.idle() {
			t.Errorf("after ten minutes: %d pings, ended %t", pings, b.idle())
		}
		time.Sleep(time.Minute)
		if !b.idle() {
			t.Error("a stream that nobody reads is still open")
		}
	})
}

func TestShutdownGivesUpOnAnEndlessCall(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newBoard("a")
		ctx, stop := context.WithCancel(t.Context())
		conn := dial(ctx, t, b, "GET /api/trpc/hold.read"+rawHeaders+"\r\n")
		<-b.held
		start := time.Now()
		stop()
		must(io.ReadAll(conn))
		synctest.Wait()
		if took := time.Since(start); took != 10*time.Second || !b.idle() {
			t.Errorf("closed after %s; the call has ended: %t", took, b.idle())
		}
	})
}
