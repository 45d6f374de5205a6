package rcon

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// MaxReplyBytes bounds the replies to one call. cvarlist prints about 500 KB.
const MaxReplyBytes = 16 << 20

const signInID = 1

// errRetired means that nothing was sent, and that a new session is needed.
var errRetired = errors.New("the session takes no more calls")

// A session is one connection, from the dial to its end.
type session struct {
	ctx       context.Context
	close     context.CancelCauseFunc
	connected atomic.Bool
	signedIn  chan struct{}
	finished  chan struct{}
	outbox    chan []byte

	mu      sync.Mutex
	lastID  int32
	calls   map[int32]*call // by each of its ids
	retired bool
}

// A call has an id for each command, then one for the empty packet whose
// mirror image marks the end of the replies.
type call struct {
	firstID, endID int32
	replies        [][]byte
	size           int
	done           chan struct{}
}

func newSession() *session {
	s := &session{
		signedIn: make(chan struct{}),
		finished: make(chan struct{}),
		outbox:   make(chan []byte),
		lastID:   signInID,
		calls:    map[int32]*call{},
	}
	s.ctx, s.close = context.WithCancelCause(context.Background())
	return s
}

func (s *session) usable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.retired && s.ctx.Err() == nil
}

func (s *session) serve(conn net.Conn, password string) error {
	s.connected.Store(true)
	in := bufio.NewReader(conn)
	if err := signIn(conn, in, password); err != nil {
		return err
	}
	close(s.signedIn)

	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() { s.write(conn) })
	for {
		packet, err := ReadPacket(in)
		if err == nil {
			err = s.deliver(packet)
		}
		if err != nil {
			s.close(fmt.Errorf("the connection was lost (%w)", err))
			return err
		}
	}
}

func signIn(conn net.Conn, in *bufio.Reader, password string) error {
	_ = conn.SetDeadline(time.Now().Add(signInTimeout))
	_, err := conn.Write(Packet{ID: signInID, Type: TypeAuth, Body: []byte(password)}.Append(nil))
	var answer Packet
	for err == nil && answer.Type != TypeAuthResponse {
		answer, err = ReadPacket(in)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return ErrSilent
	case err != nil:
		return fmt.Errorf("%w (%w)", ErrHungUp, err)
	case answer.ID == RefusedID:
		return ErrPassword
	}
	return conn.SetDeadline(time.Time{})
}

// write runs apart from the callers, so that a server that has stopped reading
// holds none of them past its deadline.
func (s *session) write(conn net.Conn) {
	for {
		select {
		case packets := <-s.outbox:
			if _, err := conn.Write(packets); err != nil {
				s.close(fmt.Errorf("the connection was lost (%w)", err))
			}
		case <-s.ctx.Done():
			return
		}
	}
}

// deliver drops a packet that no call waits for: a late reply, or the extra
// packet that follows each mirror.
func (s *session) deliver(packet Packet) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.calls[packet.ID]
	switch {
	case c == nil:
	case packet.ID == c.endID:
		s.forget(c)
		close(c.done)
	case c.size+len(packet.Body) > MaxReplyBytes:
		return fmt.Errorf("the reply is over the limit of %d MiB", MaxReplyBytes>>20)
	default:
		c.size += len(packet.Body)
		c.replies[packet.ID-c.firstID] = append(c.replies[packet.ID-c.firstID], packet.Body...)
	}
	return nil
}

func (s *session) awaitSignIn(ctx context.Context) error {
	select {
	case <-s.signedIn:
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	case <-ctx.Done():
		if s.connected.Load() {
			return ErrSilent
		}
		return fmt.Errorf("%w: %w", ErrDial, ctx.Err())
	}
}

func (s *session) exec(ctx context.Context, commands []string) ([]string, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	c, err := s.register(len(commands))
	if err != nil {
		return nil, err
	}
	defer func() { s.release(c, ctx.Err()) }()

	select {
	case s.outbox <- c.encode(commands):
	case <-s.ctx.Done():
		return nil, errRetired
	case <-ctx.Done():
		return nil, ErrSilent
	}

	select {
	case <-c.done:
	case <-s.ctx.Done():
		err = context.Cause(s.ctx)
	case <-ctx.Done():
		err = ctx.Err()
	}
	select {
	case <-c.done: // a whole reply counts, even if the connection ended right behind it
		return c.texts(), nil
	default:
		return nil, fmt.Errorf("%w: %w", ErrNoReply, err)
	}
}

func (s *session) register(commands int) (*call, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retired || s.ctx.Err() != nil {
		return nil, errRetired
	}
	c := &call{firstID: s.lastID + 1, replies: make([][]byte, commands), done: make(chan struct{})}
	c.endID = c.firstID + int32(commands)
	for id := c.firstID; id <= c.endID; id++ {
		s.calls[id] = c
	}
	s.lastID = c.endID
	s.retired = s.lastID > math.MaxInt32/2
	return c, nil
}

// release retires the session after a timeout. Later calls must then sign in
// anew, so they fail as never sent rather than pile up in a frozen server.
func (s *session) release(c *call, callErr error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forget(c)
	s.retired = s.retired || errors.Is(callErr, context.DeadlineExceeded)
	if s.retired && len(s.calls) == 0 {
		s.close(net.ErrClosed)
	}
}

func (s *session) forget(c *call) {
	for id := c.firstID; id <= c.endID; id++ {
		delete(s.calls, id)
	}
}

func (c *call) encode(commands []string) []byte {
	var packets []byte
	for i, command := range commands {
		packets = Packet{ID: c.firstID + int32(i), Type: TypeCommand, Body: []byte(command)}.Append(packets)
	}
	return Packet{ID: c.endID, Type: TypeResponse}.Append(packets)
}

func (c *call) texts() []string {
	texts := make([]string, len(c.replies))
	for i, reply := range c.replies {
		texts[i] = string(reply)
	}
	return texts
}
