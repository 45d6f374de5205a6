package plugin

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	// frameTimeout is how long the rest of a frame may take, in either direction.
	frameTimeout = 15 * time.Second

	// The socket extension hands the plugin one read of up to 16 KB in each game
	// frame, so a write costs a frame however little it holds. Intents therefore
	// gather until the last write is answered, for maxHold at most, and then for
	// gatherTime, in which the callers just answered can join them.
	maxWriteBytes = 16 << 10
	maxHold       = 30 * time.Millisecond
	gatherTime    = time.Millisecond
)

// A peer is one connection from a plugin.
type peer struct {
	ctx   context.Context
	close context.CancelCauseFunc
	conn  net.Conn
	in    *bufio.Reader

	name string // tells this connection from others in a withdrawal

	// Set by the greeting.
	older bool
	early *frame.Message // what the older plugin sent in place of one

	queued, answered chan struct{} // wake the writer

	mu       sync.Mutex
	outbox   []*request
	awaited  map[string]*request // by id
	sent     int
	heardAt  time.Time
	stalled  bool // known to run no frames, until the next result
	lastPing *request
	acked    frame.Cursor
}

func newPeer(ctx context.Context, conn net.Conn) *peer {
	p := &peer{
		conn:     conn,
		name:     rand.Text(),
		in:       bufio.NewReader(conn),
		queued:   make(chan struct{}, 1),
		answered: make(chan struct{}, 1),
		awaited:  map[string]*request{},
	}
	p.ctx, p.close = context.WithCancelCause(ctx)
	context.AfterFunc(p.ctx, func() { _ = conn.Close() })
	return p
}

// run moves frames until the connection ends, and returns why it did.
func (p *peer) run(inbox *inbox) error {
	var writer sync.WaitGroup
	writer.Go(func() { p.close(p.writeAll()) })
	p.close(p.readAll(inbox))
	writer.Wait()
	return context.Cause(p.ctx)
}

func (p *peer) readAll(inbox *inbox) error {
	for {
		message, err := p.read()
		if err != nil {
			return err
		}
		switch message.Type {
		case frame.Hello:
			return errors.New("its greeting came late")
		case frame.Event:
			inbox.add(message)
		case frame.Result:
			p.deliver(message)
		}
	}
}

func (p *peer) read() (frame.Message, error) {
	if early := p.early; early != nil {
		p.early = nil
		return *early, nil
	}
	_ = p.conn.SetReadDeadline(time.Time{})
	if _, err := p.in.Peek(1); err != nil {
		return frame.Message{}, err
	}
	_ = p.conn.SetReadDeadline(time.Now().Add(frameTimeout))
	return frame.Read(p.in, frame.MaxBytes)
}

func (p *peer) deliver(result frame.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.heardAt, p.stalled = time.Now(), false
	if r := p.awaited[result.ID]; r != nil {
		delete(p.awaited, result.ID)
		r.result, r.took = result, time.Since(r.queuedAt)
		close(r.done)
	}
	nudge(p.answered)
}

func (p *peer) writeAll() error {
	for count := 0; ; {
		select {
		case <-p.queued:
		case <-p.ctx.Done():
			return nil
		}
		if count > 1 {
			pause(p.ctx, gatherTime)
		}
		var frames []byte
		if frames, count = p.takeOutbox(); count == 0 {
			continue
		}
		if err := p.write(frames); err != nil {
			return err
		}
		select {
		case <-p.answered:
		case <-time.After(maxHold):
		case <-p.ctx.Done():
		}
	}
}

func (p *peer) write(frames []byte) error {
	_ = p.conn.SetWriteDeadline(time.Now().Add(frameTimeout))
	_, err := p.conn.Write(frames)
	return err
}

// takeOutbox returns the frames for one write. From here on they count as sent.
func (p *peer) takeOutbox() (frames []byte, count int) {
	room := maxWriteBytes
	if p.older {
		room = maxOlderIntentBytes // what it cannot take as one intent, it cannot take as one read
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, 0
	}
	for _, r := range p.outbox {
		if count > 0 && len(frames)+frame.HeaderBytes+len(r.body) > room {
			nudge(p.queued)
			break
		}
		frames = frame.Append(frames, r.body)
		count++
		p.sent++
		r.place = p.sent
	}
	p.outbox = slices.Delete(p.outbox, 0, count)
	select {
	case <-p.answered: // to an earlier write
	default:
	}
	return frames, count
}
