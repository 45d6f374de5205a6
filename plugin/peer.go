package plugin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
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

	// Set by the greeting.
	older bool
	early *frame.Message // what the older plugin sent in place of one

	queued, answered chan struct{} // wake the writer

	mu       sync.Mutex
	outbox   []*request
	awaited  map[string]*request // by id
	heardAt  time.Time
	lastPing *request
	acked    frame.Cursor
}

// A request is a frame on its way to the plugin, and its result if it has one.
type request struct {
	intent
	queuedAt time.Time
	done     chan struct{} // closed once the rest is set
	result   frame.Message
	took     time.Duration
}

func newPeer(ctx context.Context, conn net.Conn) *peer {
	p := &peer{
		conn:     conn,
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
	p.heardAt = time.Now()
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
	}
	p.outbox = slices.Delete(p.outbox, 0, count)
	select {
	case <-p.answered: // to an earlier write
	default:
	}
	return frames, count
}

// enqueue needs p.mu.
func (p *peer) enqueue(in intent) *request {
	r := &request{intent: in, queuedAt: time.Now(), done: make(chan struct{})}
	if in.id != "" {
		p.awaited[in.id] = r
	}
	p.outbox = append(p.outbox, r)
	nudge(p.queued)
	return r
}

// abandon stops waiting for the requests, and reports whether any was sent.
func (p *peer) abandon(requests []*request) (sent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range requests {
		delete(p.awaited, r.id)
	}
	before := len(p.outbox)
	p.outbox = slices.DeleteFunc(p.outbox, func(r *request) bool { return slices.Contains(requests, r) })
	return before-len(p.outbox) < len(requests)
}

// send runs the intents in order, and returns a reply for each.
func (p *peer) send(ctx context.Context, intents ...intent) ([]Reply, error) {
	for _, in := range intents {
		if p.older && len(in.body) > maxOlderIntentBytes {
			return nil, invalidf("the intent is %d bytes long, and the older plugin's limit is %d bytes", len(in.body), maxOlderIntentBytes)
		}
	}
	if ctx.Err() != nil {
		return nil, unreachablef("the request was not sent: %w", ctx.Err())
	}
	requests := make([]*request, len(intents))
	p.mu.Lock()
	for i, in := range intents {
		requests[i] = p.enqueue(in)
	}
	p.mu.Unlock()

	replies := make([]Reply, len(requests))
	for i, r := range requests {
		err := p.await(ctx, r)
		if err == nil {
			replies[i], err = parseReply(r.result, ViaSocket)
		}
		if err != nil {
			return nil, p.fail(requests, err)
		}
	}
	return replies, nil
}

func (p *peer) await(ctx context.Context, r *request) error {
	var err error
	select {
	case <-r.done:
		return nil
	case <-ctx.Done():
		err = fmt.Errorf("the plugin did not answer in time (%w)", ctx.Err())
	case <-p.ctx.Done():
		err = fmt.Errorf("the plugin's connection ended (%w)", context.Cause(p.ctx))
	}
	if r.isDone() { // a result counts, even if the connection ended right behind it
		return nil
	}
	return err
}

func (r *request) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (p *peer) fail(requests []*request, err error) error {
	if !p.abandon(requests) {
		return unreachablef("the request was not sent: %w", err)
	}
	p.probe() // until this is answered, no more requests pile up behind these
	return unknownOutcome(err)
}

// ack tells the plugin that it may forget the events up to cursor.
func (p *peer) ack(cursor frame.Cursor) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.older && cursor != p.acked {
		p.acked = cursor
		p.enqueue(intent{body: frame.Notice(frame.Ack, cursor)[frame.HeaderBytes:]})
	}
}
