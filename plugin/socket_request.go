package plugin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

// A request is a frame on its way to the plugin, and its result if it has one.
type request struct {
	intent
	queuedAt time.Time
	place    int           // among the frames of its connection, once it is sent
	done     chan struct{} // closed once the rest is set
	result   frame.Message
	took     time.Duration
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

// awaitFor reports whether the result came within patience.
func (p *peer) awaitFor(ctx context.Context, r *request, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return p.await(ctx, r) == nil
}

func (r *request) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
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
