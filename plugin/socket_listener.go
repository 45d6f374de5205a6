package plugin

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"time"
)

const (
	listenRetry = 2 * time.Second
	// maxConnections bounds the plugin and the clients that have yet to greet.
	maxConnections = 16

	// The plugin dials every 2 s, and the older one every 5 s.
	redialWait      = 3 * time.Second
	olderRedialWait = 6 * time.Second
)

// socket is the listening end of the socket carrier. It holds one plugin.
type socket struct {
	tokens Tokens
	inbox  *inbox
	log    *slog.Logger

	admitting sync.Mutex // one newcomer at a time challenges the plugin

	mu       sync.Mutex
	address  string
	peer     *peer
	problem  *Problem      // why the port or the last client failed
	dueUntil time.Time     // until when a plugin is expected to dial in
	changed  chan struct{} // closed and replaced when any of the above changes
}

func newSocket(address string, tokens Tokens, inbox *inbox, log *slog.Logger) *socket {
	s := &socket{address: address, tokens: tokens, inbox: inbox, log: log, changed: make(chan struct{})}
	s.expectDial() // a call may overtake the goroutine that runs the listener
	return s
}

func (s *socket) run(ctx context.Context) {
	address, _ := s.condition()
	if address == "" {
		<-ctx.Done()
		return
	}
	for {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err == nil {
			err = s.accept(ctx, listener)
		}
		s.update(func() { s.problem, s.dueUntil = new(problemPortBusy(address, err)), time.Time{} })
		if !pause(ctx, listenRetry) {
			return
		}
	}
}

func (s *socket) accept(ctx context.Context, listener net.Listener) error {
	var clients sync.WaitGroup
	defer clients.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer listener.Close()
	context.AfterFunc(ctx, func() { _ = listener.Close() })

	s.update(func() {
		s.address, s.problem = listener.Addr().String(), nil
		s.expectDial()
	})
	slots := make(chan struct{}, maxConnections)
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		select {
		case slots <- struct{}{}:
			clients.Go(func() {
				s.serve(ctx, conn)
				<-slots
			})
		default:
			s.log.Warn("refused a connection over the limit", "from", conn.RemoteAddr(), "limit", maxConnections)
			_ = conn.Close()
		}
	}
}

func (s *socket) serve(ctx context.Context, conn net.Conn) {
	p := newPeer(ctx, conn)
	defer p.close(net.ErrClosed)

	if problem := p.greet(s.tokens); problem != nil {
		s.refuse(*problem)
		return
	}
	if p.ctx.Err() != nil || !s.admit(p) {
		return
	}
	s.log.Info("the plugin connected", "from", conn.RemoteAddr(), "older", p.older)
	err := p.run(s.inbox)
	s.log.Info("the plugin disconnected", "cause", err)
	s.update(func() {
		if s.peer == p {
			s.peer = nil
			s.expectDial()
		}
	})
}

// refuse logs a problem once, since a refused plugin dials again and again.
func (s *socket) refuse(problem Problem) {
	s.update(func() {
		if s.problem == nil || *s.problem != problem {
			s.log.Warn(problem.Message, "remedy", problem.Remedy)
		}
		s.problem = &problem
	})
}

// admit lets a newcomer in, unless the plugin that is connected still answers.
func (s *socket) admit(p *peer) bool {
	s.admitting.Lock()
	defer s.admitting.Unlock()
	if present := s.connected(); present != nil {
		if present.awaitFor(p.ctx, present.probe(), probePatience) {
			p.refuse("another plugin is connected to this port")
			return false
		}
		if p.older && !present.older {
			return false // silence is no better a claim than a greeting was
		}
		present.close(net.ErrClosed)
	}
	if !p.welcome(s.tokens) {
		return false
	}
	s.update(func() { s.peer, s.problem = p, nil })
	return true
}

func (s *socket) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *socket) expectDial() {
	switch {
	case s.address == "":
	case s.tokens.isSet():
		s.dueUntil = time.Now().Add(redialWait)
	default:
		s.dueUntil = time.Now().Add(olderRedialWait)
	}
}

// connected returns the plugin, or nil.
func (s *socket) connected() *peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.peer == nil || s.peer.ctx.Err() != nil {
		return nil
	}
	return s.peer
}

// await returns the plugin, waiting for one that is due to dial in because the
// listener has just started or a connection has just ended.
func (s *socket) await(ctx context.Context) *peer {
	for {
		s.mu.Lock()
		p, changed, wait := s.peer, s.changed, time.Until(s.dueUntil)
		s.mu.Unlock()

		var overdue <-chan time.Time
		switch {
		case p != nil && p.ctx.Err() == nil:
			return p
		case p != nil: // it is on its way out, which is a change
		case wait <= 0:
			return nil
		default:
			overdue = time.After(wait)
		}
		select {
		case <-changed:
		case <-overdue:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *socket) condition() (address string, problem *Problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.address, s.problem
}

// absence says why there is no plugin, for a link that has no RCON.
func (s *socket) absence() Problem {
	address, problem := s.condition()
	if problem != nil {
		return *problem
	}
	return problemNoCarrier(address)
}
