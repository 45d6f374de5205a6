package plugin

import (
	"context"
	"time"
)

// A game that runs no frames keeps its socket open, and an intent that waits there
// is slow to withdraw. So a ping goes first, unless a result has only just come.
// One ping at a time is out, however many calls wait for it.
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

// stall sends calls to RCON until the plugin is heard again.
func (p *peer) stall() {
	p.mu.Lock()
	p.stalled = true
	p.mu.Unlock()
	p.probe()
}

// answers reports whether the socket is fit for a call that could also use RCON.
// Once a ping is overdue it says no at once.
func (p *peer) answers(ctx context.Context) bool {
	p.mu.Lock()
	stalled, fresh := p.stalled, time.Since(p.heardAt) < freshFor
	p.mu.Unlock()
	if stalled || fresh {
		return !stalled
	}
	ping := p.probe()
	return p.awaitFor(ctx, ping, halfAtMost(ctx, ping.untilOverdue()))
}

// recovers reports whether the socket is fit for a call that has no other
// carrier: it is, unless a ping is out and stays unanswered.
func (p *peer) recovers(ctx context.Context) bool {
	p.mu.Lock()
	ping := p.lastPing
	p.mu.Unlock()
	return ping == nil || p.awaitFor(ctx, ping, probePatience)
}

func (r *request) untilOverdue() time.Duration { return probePatience - time.Since(r.queuedAt) }

// halfAtMost shortens a wait on the socket, so that RCON has time too.
func halfAtMost(ctx context.Context, wait time.Duration) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(wait, time.Until(deadline)/2)
	}
	return wait
}

func (p *peer) ping(ctx context.Context) reading {
	r := reading{reached: true}
	if ping := p.probe(); p.awaitFor(ctx, ping, ping.untilOverdue()) {
		r.reply, _ = parseReply(ping.result, ViaSocket)
		r.pong, r.took = parsePong(r.reply), ping.took
	}
	r.reached = r.reply.OK || p.ctx.Err() == nil
	return r
}

// pingAnew never settles for a ping that was out before the call.
func (p *peer) pingAnew(ctx context.Context) reading {
	p.mu.Lock()
	earlier := p.lastPing
	p.mu.Unlock()
	if earlier != nil {
		p.awaitFor(ctx, earlier, earlier.untilOverdue())
	}
	return p.ping(ctx)
}
