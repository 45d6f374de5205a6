package group

import (
	"context"
	"encoding/json"
	"net"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A relay is the leader's end of a forwarded call. It carries the handler's
// progress and questions to the follower's door, and the answers back.
type relay struct {
	conn net.Conn
	// cancel ends the call, once the follower has hung up or frozen.
	cancel  context.CancelFunc
	answers chan router.Answer

	asking  sync.Mutex
	sending sync.Mutex
	out     *json.Encoder
}

// send hangs up on a follower that has stopped reading, lest it block the handler.
func (r *relay) send(f frame) {
	defer time.AfterFunc(leaderPatience, func() { _ = r.conn.Close() }).Stop()
	r.sending.Lock()
	defer r.sending.Unlock()
	_ = r.out.Encode(f) // A broken connection ends readAnswers, and so the call.
}

// readAnswers returns when either side hangs up.
func (r *relay) readAnswers(ctx context.Context, in *json.Decoder) {
	defer r.cancel()
	for {
		var answer router.Answer
		if in.Decode(&answer) != nil {
			return
		}
		select {
		case r.answers <- answer:
		case <-ctx.Done():
		}
	}
}

// ask needs little patience, since a door answers at once: it does not wait for the person.
func (r *relay) ask(ctx context.Context, question string) router.Answer {
	r.asking.Lock()
	defer r.asking.Unlock()
	if ctx.Err() != nil {
		return router.Unreachable
	}
	defer time.AfterFunc(leaderPatience, r.cancel).Stop()
	r.send(frame{Question: &question})
	select {
	case answer := <-r.answers:
		return answer
	case <-ctx.Done():
		return router.Unreachable
	}
}

// attach gives a call's context the hooks that it has in the follower.
func (r *relay) attach(ctx context.Context, request forwardedCall) context.Context {
	hooked := router.WithProgress(ctx, func(p router.Progress) { r.send(frame{Progress: &p}) })
	if request.HasAsker {
		hooked = router.WithAsker(hooked, func(question string) router.Answer { return r.ask(ctx, question) })
	}
	return hooked
}

// awaitReply is the follower's end: it passes frames to the call's own hooks until the reply comes.
func (c *leaderConn) awaitReply(ctx context.Context) (frame, error) {
	for {
		var f frame
		switch err := c.frames.Decode(&f); {
		case err != nil:
			return frame{}, err
		case f.Progress != nil:
			router.ReportProgress(ctx, *f.Progress)
		case f.Question != nil:
			if err := c.requests.Encode(router.Ask(ctx, *f.Question)); err != nil {
				return frame{}, err
			}
		default:
			return f, nil
		}
	}
}
