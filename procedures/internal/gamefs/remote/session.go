package remote

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	usualPatience = 15 * time.Second
	// longestRequest ends a request that a host keeps alive with a trickle of data.
	longestRequest = 5 * time.Minute
	// For this long after a failure, calls fail at once. One tool makes many, and must not wait for each.
	downTime = 3 * time.Second
	// Hosts ban an address that fails to sign in often.
	refusedTime = time.Minute
)

// A session is one connection, or the attempt to make one.
type session struct {
	cancel context.CancelFunc
	ready  chan struct{} // closed once conn or err is set
	conn   Conn
	turns  chan struct{}

	// These are guarded by FS.mu.
	err     error
	retryAt time.Time
}

// ask runs a request, and once more on a new connection if the host had dropped
// the old one. So a request must be safe to repeat.
func ask[T any](ctx context.Context, f *FS, request func(Conn) (T, error)) (result T, err error) {
	for range 2 {
		var s *session
		if s, err = f.connect(ctx); err != nil {
			return result, err
		}
		if result, err = await(ctx, f, s, request); !errors.Is(err, ErrLost) {
			return result, err
		}
		f.drop(s, nil)
	}
	return result, f.unreachable(err)
}

// do is [ask] for a request with no result.
func (f *FS) do(ctx context.Context, request func(Conn) error) error {
	_, err := ask(ctx, f, func(c Conn) (struct{}, error) { return struct{}{}, request(c) })
	return err
}

// await leaves a request to finish by itself when ctx ends, since others share the connection.
func await[T any](ctx context.Context, f *FS, s *session, request func(Conn) (T, error)) (none T, _ error) {
	select {
	case s.turns <- struct{}{}:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	var result T
	var err error
	done := make(chan struct{})
	go f.watch(s, done)
	go func() {
		result, err = request(s.conn)
		close(done)
		<-s.turns
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// watch ends a session whose host goes silent before a request is done.
func (f *FS) watch(s *session, done <-chan struct{}) {
	ticker := time.NewTicker(f.opts.Patience / 10)
	defer ticker.Stop()
	began, heard, traffic := time.Now(), time.Now(), s.conn.Traffic()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		switch now := s.conn.Traffic(); {
		case time.Since(began) > longestRequest:
			f.drop(s, fmt.Errorf("one request took more than %v", longestRequest))
			return
		case now != traffic:
			heard, traffic = time.Now(), now
		case time.Since(heard) >= f.opts.Patience:
			f.drop(s, fmt.Errorf("it has not answered for %v", f.opts.Patience))
			return
		}
	}
}

// drop ends a session. With a cause, calls fail with that for a while, and do not connect again.
func (f *FS) drop(s *session, cause error) {
	f.mu.Lock()
	switch {
	case s.err != nil:
	case cause != nil:
		s.err, s.retryAt = f.unreachable(cause), time.Now().Add(downTime)
	case f.current == s:
		f.current = nil
	}
	f.mu.Unlock()
	_ = s.conn.Close() // it is broken already
}

// connect returns the session in use. Callers that need a new one share one attempt.
func (f *FS) connect(ctx context.Context) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	f.mu.Lock()
	s := f.current
	if s == nil || s.err != nil && time.Now().After(s.retryAt) {
		dialing, cancel := context.WithTimeout(context.Background(), f.opts.Patience)
		s = &session{cancel: cancel, ready: make(chan struct{})}
		f.current = s
		go f.open(dialing, s)
	}
	f.mu.Unlock()
	select {
	case <-s.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return s, s.err
}

func (f *FS) open(ctx context.Context, s *session) {
	defer close(s.ready)
	defer s.cancel()
	conn, err := f.signIn(ctx)
	if err == nil {
		s.conn, s.turns = conn, make(chan struct{}, conn.Capacity())
		return
	}
	wait := downTime
	switch {
	case errors.Is(err, ErrSignIn):
		wait = refusedTime
	case ctx.Err() != nil:
		err = fmt.Errorf("it has not answered within %v", f.opts.Patience)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	s.err, s.retryAt = f.unreachable(err), time.Now().Add(wait)
}

func (f *FS) signIn(ctx context.Context) (Conn, error) {
	if f.refusal.holds(f.opts) {
		return nil, errRefusedPassword
	}
	conn, err := f.opts.Dial(ctx, f.opts.Address, f.opts.Credentials)
	if errors.Is(err, ErrPassword) {
		f.refusal.note(f.opts)
		return nil, errRefusedPassword
	} else if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	if err := f.repairSwaps(conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// unreachable keeps only the words of its cause: a missing key file must not pass for a missing file of the game.
func (f *FS) unreachable(cause error) error {
	return &router.Error{Code: router.ServiceUnavailable, Cause: gamefs.ErrUnreachable,
		Message: fmt.Sprintf("cannot reach the files at %s: %v", f.opts.Login(), cause)}
}

// isAnswer reports whether err is the host's own word about one file.
func isAnswer(err error) bool {
	_, ours := errors.AsType[*router.Error](err)
	return !ours && !errors.Is(err, ErrLost) && !errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded)
}
