package plugin

import (
	"context"
	"time"
)

// A game that runs no frames keeps its socket open, and an intent that was sent
// there may not move to RCON. So a ping goes first, unless a result has only
// just come. One ping at a time is out, however many calls wait for it.
const (
	freshFor      = 50 * time.Millisecond
	probePatience = 2 * time.Second
)

// probe returns the ping that is out, sending one if none is.
func (p *peer) probe() *request {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastPing == nil || p.lastPing.isDone() {
		p.lastPing = p.enqueue(pingIntent())
	}
	return p.lastPing
}

// answers reports whether the socket is fit for a call that could also use RCON.
// Once a ping is overdue it says no at once.
func (p *peer) answers(ctx context.Context) bool {
	p.mu.Lock()
	fresh := time.Since(p.heardAt) < freshFor
	p.mu.Unlock()
	if fresh {
		return true
	}
	ping := p.probe()
	patience := probePatience - time.Since(ping.queuedAt)
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2) // RCON needs time too
	}
	return p.awaitProbe(ctx, ping, patience)
}

// recovers reports whether the socket is fit for a call that has no other
// carrier: it is, unless a ping is out and stays unanswered.
func (p *peer) recovers(ctx context.Context) bool {
	p.mu.Lock()
	ping := p.lastPing
	p.mu.Unlock()
	return ping == nil || p.awaitProbe(ctx, ping, probePatience)
}

func (p *peer) awaitProbe(ctx context.Context, ping *request, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return p.await(ctx, ping) == nil
}
