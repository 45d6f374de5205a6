package rcon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	// signInTimeout outlasts any call. Were the password sent anew for each call
	// to a frozen server, a wrong one would earn a ban when the server woke.
	signInTimeout = time.Minute
	// RetryInterval keeps retries well under the six wrong passwords in 30 s
	// for which the engine bans an address.
	RetryInterval = 10 * time.Second
)

// Errors of [Client.Exec]. Only after ErrNoReply may the commands have run.
var (
	ErrDial     = errors.New("cannot connect")
	ErrSilent   = errors.New("no answer to the sign-in")
	ErrHungUp   = errors.New("the connection was closed during the sign-in")
	ErrPassword = errors.New("wrong password")
	ErrNoReply  = errors.New("no reply over RCON")
)

// A Client runs commands over one kept connection, which it makes on demand.
// It is safe for concurrent use: calls are pipelined.
type Client struct {
	// RefusalFile, if set before the first call, keeps later processes from
	// trying a password that was refused.
	RefusalFile string
	// Dial makes each connection. A test may replace it before the first call.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	address, password string

	mu        sync.Mutex
	current   *session
	sessions  map[*session]struct{} // the current one, and retired ones that still owe replies
	started   int                   // sessions so far
	refusedAt time.Time
}

// NewClient returns a client that has not connected yet.
func NewClient(address, password string) *Client {
	dialer := net.Dialer{Timeout: dialTimeout}
	return &Client{Dial: dialer.DialContext, address: address, password: password, sessions: map[*session]struct{}{}}
}

// Exec runs the commands in order, in one round trip, and returns each one's
// whole reply. It never sends a command twice. Once the password has been
// refused, Exec fails without connecting until [Client.Retry] is called.
func (c *Client) Exec(ctx context.Context, commands ...string) ([]string, error) {
	for {
		s, err := c.session()
		if err != nil {
			return nil, err
		}
		if err := s.awaitSignIn(ctx); err != nil {
			return nil, err
		}
		replies, err := s.exec(ctx, commands)
		if !errors.Is(err, errRetired) {
			return replies, err
		}
	}
}

// Retry allows one more attempt with a password that was refused. If the
// refusal is too recent, it returns how long to wait instead.
func (c *Client) Retry() (wait time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A longer wait than the interval comes from a clock that was set back.
	if wait := time.Until(c.lastRefusal().Add(RetryInterval)); wait > 0 && wait <= RetryInterval {
		return wait
	}
	c.refusedAt = time.Time{}
	c.forgetRefusal()
	return 0
}

// Connections counts the connections tried so far. While it stays the same, calls share one.
func (c *Client) Connections() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.started
}

// Disconnect ends all calls and connections. A later call connects again.
func (c *Client) Disconnect() {
	c.mu.Lock()
	sessions := c.sessions
	c.current, c.sessions = nil, map[*session]struct{}{}
	c.mu.Unlock()
	for s := range sessions {
		s.close(net.ErrClosed)
		<-s.finished
	}
}

func (c *Client) session() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil || !c.current.usable() {
		if !c.lastRefusal().IsZero() {
			return nil, ErrPassword
		}
		c.current = newSession()
		c.started++
		c.sessions[c.current] = struct{}{}
		go c.run(c.current)
	}
	return c.current, nil
}

func (c *Client) run(s *session) {
	defer close(s.finished)
	err := c.serve(s)

	c.mu.Lock()
	defer c.mu.Unlock()
	if errors.Is(err, ErrPassword) {
		c.noteRefusal()
		c.refusedAt = time.Now()
	}
	delete(c.sessions, s)
	s.close(err)
}

func (c *Client) serve(s *session) error {
	conn, err := c.Dial(s.ctx, "tcp", c.address)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDial, err)
	}
	defer conn.Close()
	defer context.AfterFunc(s.ctx, func() { _ = conn.Close() })()
	return s.serve(conn, c.password)
}
