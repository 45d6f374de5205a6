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
