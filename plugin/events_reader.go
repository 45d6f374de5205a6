package plugin

import (
	"context"
	"time"
)

// fetchPatience is how long the game may take to yield its next events.
const fetchPatience = 5 * time.Second

// An eventReader moves events from the carriers to a handler. Its methods return
// only the handler's errors: Status reports the link's.
type eventReader struct {
	*Link
	handle func(context.Context, []Event) error
}

// fetch handles all that waits in the game.
func (r *eventReader) fetch(ctx context.Context) error {
	if err := r.drain(ctx); err != nil {
		return err
	}
	// The ping counts even without RCON: its absence keeps calls from queuing in a halted game.
	if p := r.socket.connected(); p != nil {
		if answer := p.pingAnew(ctx); answer.reply.OK {
			r.noteHeard(true)
			return r.catchUp(ctx, p, answer.pong)
		}
	}
	if r.remote == nil {
		return nil
	}
	return r.pollAll(ctx)
}

// catchUp handles what the socket brings, up to the newest event at the time of a ping.
func (r *eventReader) catchUp(ctx context.Context, p *peer, game pong) error {
	for {
		err := r.drain(ctx)
		if handled := r.inbox.handled; err != nil || game.Backlog == 0 || handled.Boot == game.Boot && handled.Seq >= game.Seq {
			return err
		}
		select {
		case <-r.inbox.arrived:
			continue
		case <-time.After(fetchPatience):
		case <-p.ctx.Done():
		case <-ctx.Done():
		}
		return nil
	}
}

func (r *eventReader) pollAll(ctx context.Context) error {
	for {
		before := r.inbox.handled
		more := r.poll(ctx)
		if err := r.drain(ctx); err != nil || !more || r.inbox.handled == before {
			return err
		}
	}
}

func (r *eventReader) poll(ctx context.Context) (more bool) {
	ctx, cancel := context.WithTimeout(ctx, fetchPatience)
	defer cancel()
	messages, more, err := r.remote.poll(ctx, r.inbox.handled)
	if err != nil {
		r.log.Debug("cannot poll for events", "error", err)
	}
	r.noteHeard(err == nil)
	for _, message := range messages {
		r.inbox.add(message)
	}
	return more
}

// drain handles the events that have arrived, and acknowledges them on the socket.
func (r *eventReader) drain(ctx context.Context) error {
	for {
		batch := r.inbox.oldest()
		if len(batch) > 0 {
			last := batch[len(batch)-1]
			if err := r.handle(ctx, batch); err != nil {
				return err
			}
			r.inbox.remove(len(batch))
			r.inbox.handled.Boot, r.inbox.handled.Seq = last.Boot, last.Seq
		}
		if p := r.socket.connected(); p != nil && r.inbox.handled.Boot != "" {
			p.ack(r.inbox.handled)
		}
		if len(batch) < maxBatchEvents {
			return nil
		}
	}
}
