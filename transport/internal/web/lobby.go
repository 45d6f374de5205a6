package web

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// maxStrangers bounds the memory that anyone at all can make us hold: each
	// connection may have sent a request's worth of headers and a small body.
	maxStrangers = 64
	// strangerGrace is how long a connection has to show a key or a session before it may be closed.
	strangerGrace = time.Second
	lobbyPoll     = 5 * time.Millisecond
)

// A lobby holds the connections that have not yet shown a key or a session.
// When it is full the oldest makes room, so stalled ones cannot keep anyone out.
type lobby struct {
	mu        sync.Mutex
	strangers []stranger // oldest first
}

type stranger struct {
	conn    net.Conn
	arrived time.Time
}

// leaveLobbyKey holds the function that takes a request's connection out of the lobby.
type leaveLobbyKey struct{}

// enter is an [http.Server.ConnContext]. While it waits for room, further
// connections stay in the system's queue.
func (l *lobby) enter(ctx context.Context, conn net.Conn) context.Context {
	for !l.tryEnter(conn) {
		time.Sleep(lobbyPoll)
	}
	return context.WithValue(ctx, leaveLobbyKey{}, func() { l.leave(conn) })
}

func (l *lobby) tryEnter(conn net.Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.strangers) == maxStrangers {
		oldest := l.strangers[0]
		if time.Since(oldest.arrived) < strangerGrace {
			return false
		}
		go oldest.conn.Close() // Closing a TLS connection can wait for its peer.
		l.strangers = slices.Delete(l.strangers, 0, 1)
	}
	l.strangers = append(l.strangers, stranger{conn, time.Now()})
	return true
}

func (l *lobby) leave(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.strangers = slices.DeleteFunc(l.strangers, func(s stranger) bool { return s.conn == conn })
}

// track is an [http.Server.ConnState].
func (l *lobby) track(conn net.Conn, state http.ConnState) {
	if state == http.StateClosed || state == http.StateHijacked {
		l.leave(conn)
	}
}

// thinning keeps no connection alive while the lobby fills, so that a burst of
// honest visitors leaves by itself and nobody has to be cut off.
func (l *lobby) thinning(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		l.mu.Lock()
		crowded := len(l.strangers) > maxStrangers/2
		l.mu.Unlock()
		if crowded {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, req)
	})
}

// Recognize spares a request's connection from being closed to make room for
// others. A door calls it once it knows who is calling.
func Recognize(req *http.Request) {
	if leave, ok := req.Context().Value(leaveLobbyKey{}).(func()); ok {
		leave()
	}
}
