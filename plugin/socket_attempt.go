package plugin

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

// An attempt is one job's use of the socket.
type attempt struct {
	*peer
	fallback *remote // nil if the job has nowhere else to go
	changed  bool    // the job has had an effect, so it must end here
}

// send runs the intents in order, and returns a reply for each.
func (a *attempt) send(ctx context.Context, intents ...intent) ([]Reply, error) {
	requests, err := a.submit(ctx, intents)
	if err != nil {
		return nil, err
	}
	if a.withdraw(ctx, requests) {
		a.abandon(requests)
		a.stall()
		return nil, unreachablef("the request was withdrawn, because the game runs no frames")
	}
	replies := make([]Reply, len(requests))
	for i, r := range requests {
		err := a.await(ctx, r)
		if err == nil {
			replies[i], err = parseReply(r.result, ViaSocket)
		}
		if err != nil {
			return nil, a.fail(requests, err)
		}
	}
	return replies, nil
}

func (a *attempt) submit(ctx context.Context, intents []intent) ([]*request, error) {
	for _, in := range intents {
		if a.older && len(in.body) > maxOlderIntentBytes {
			return nil, invalidf("the intent is %d bytes long, and the older plugin's limit is %d bytes", len(in.body), maxOlderIntentBytes)
		}
	}
	if ctx.Err() != nil {
		return nil, unreachablef("the request was not sent: %w", ctx.Err())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	requests := make([]*request, len(intents))
	for i, in := range intents {
		requests[i] = a.enqueue(in)
	}
	return requests, nil
}

// withdraw waits a while for the first result. If none comes, it asks the plugin
// over RCON to skip the requests, and reports whether it promised to. The plugin
// promises only if it has begun none of them.
func (a *attempt) withdraw(ctx context.Context, requests []*request) bool {
	if a.fallback == nil || a.older || a.changed || a.awaitFor(ctx, requests[0], halfAtMost(ctx, probePatience)) {
		return false
	}
	a.mu.Lock()
	withdrawal := frame.Withdrawal{Connection: a.name, First: requests[0].place, Last: requests[len(requests)-1].place}
	a.mu.Unlock()
	if withdrawal.Last == 0 || a.ctx.Err() != nil {
		return false
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() { // a silent RCON must not hold up a result that is merely late
		_ = a.await(ctx, requests[0])
		cancel()
	}()
	reply, err := a.fallback.send(ctx, newIntent(frame.Withdraw, mustMarshal(withdrawal)))
	return err == nil && reply.OK
}

func (a *attempt) fail(requests []*request, err error) error {
	if !a.abandon(requests) {
		return unreachablef("the request was not sent: %w", err)
	}
	a.probe() // until this is answered, no more requests pile up behind these
	return unknownOutcome(err)
}
