// Package rcontest is the server side of RCON, for the simulator and for putting
// RCON in front of a console process.
package rcontest

import (
	"bufio"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/rcon"
)

const (
	maxCommandBytes = 510
	replyPacketSize = 4096
	// readBufferSize holds a batch whole, so that it counts as one round trip.
	readBufferSize = 32 << 10
	listenPatience = 5 * time.Second
)

// A Server answers RCON as the engine does: one command at a time, with the
// reply cut into packets wherever the size falls.
type Server struct {
	listener net.Listener
	password string
	run      func(command string) string

	running    sync.Mutex
	goroutines sync.WaitGroup

	roundTrips, refusals atomic.Int64

	mu     sync.Mutex
	conns  map[net.Conn]struct{}
	closed bool
}

// Listen serves on a free loopback port. run returns what a command printed,
// and is never called twice at once.
func Listen(password string, run func(command string) string) (*Server, error) {
	return ListenAt("127.0.0.1:0", password, run)
}

// ListenAt is [Listen] on a given address. It waits a moment for one that has just been given
// up, because a program that another test is starting holds our sockets until it runs.
func ListenAt(address, password string, run func(command string) string) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	for deadline := time.Now().Add(listenPatience); err != nil && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		listener, err = net.Listen("tcp", address)
	}
	if err != nil {
		return nil, err
	}
	s := &Server{listener: listener, password: password, run: run, conns: map[net.Conn]struct{}{}}
	s.goroutines.Go(s.accept)
	return s, nil
}

// Pipe serves one connection in memory until it is closed, for a test on a fake clock.
func Pipe(password string, run func(command string) string) net.Conn {
	client, server := net.Pipe()
	go (&Server{password: password, run: run}).serve(server)
	return client
}

// Address returns the host and port to dial.
func (s *Server) Address() string { return s.listener.Addr().String() }

// RoundTrips counts the batches of commands received. Commands that a client
// pipelines in one write are one batch; signing in is none.
func (s *Server) RoundTrips() int { return int(s.roundTrips.Load()) }

// Refusals counts what the engine would count as a wrong password.
func (s *Server) Refusals() int { return int(s.refusals.Load()) }

// Drop closes every connection, as a map change does. run may call it.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn := range s.conns {
		_ = conn.Close()
	}
}

// Close stops the server, and waits for a command that is running.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	_ = s.listener.Close()
	s.Drop()
	s.goroutines.Wait()
}

func (s *Server) accept() {
	for {
		conn, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.goroutines.Go(func() {
			defer conn.Close()
			if s.track(conn) {
				defer s.untrack(conn)
				s.serve(conn)
			}
		})
	}
}

func (s *Server) track(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns[conn] = struct{}{}
	return !s.closed
}

func (s *Server) untrack(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, conn)
}

func (s *Server) serve(conn net.Conn) {
	in := bufio.NewReaderSize(conn, readBufferSize)
	signedIn := false
	for {
		startsBatch := in.Buffered() == 0
		request, err := rcon.ReadPacket(in)
		if err != nil {
			return
		}
		var answer []byte
		switch {
		case request.Type == rcon.TypeAuth:
			answer, signedIn = s.signIn(request)
		case !signedIn || len(request.Body) > maxCommandBytes:
			s.refusals.Add(1)
			return
		case request.Type == rcon.TypeCommand:
			if startsBatch {
				s.roundTrips.Add(1)
			}
			answer = s.execute(request)
		default:
			answer = rcon.Packet{ID: request.ID}.Append(nil)
			answer = rcon.Packet{ID: request.ID, Body: []byte{0, 1, 0, 0}}.Append(answer)
		}
		if _, err := conn.Write(answer); err != nil {
			return
		}
	}
}

func (s *Server) signIn(request rcon.Packet) (answer []byte, ok bool) {
	verdict := rcon.Packet{ID: request.ID, Type: rcon.TypeAuthResponse}
	if ok = string(request.Body) == s.password; !ok {
		s.refusals.Add(1)
		verdict.ID = rcon.RefusedID
	}
	return verdict.Append(rcon.Packet{ID: request.ID}.Append(nil)), ok
}

func (s *Server) execute(request rcon.Packet) (answer []byte) {
	s.running.Lock()
	defer s.running.Unlock()
	printed := []byte(s.run(string(request.Body)))
	if len(printed) == 0 {
		return rcon.Packet{ID: request.ID}.Append(nil)
	}
	for body := range slices.Chunk(printed, replyPacketSize) {
		answer = rcon.Packet{ID: request.ID, Body: body}.Append(answer)
	}
	return answer
}
