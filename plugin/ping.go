package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	statusTimeout = 5 * time.Second
	// Some sixty missed frames, and some six.
	framesStopAfter, hibernationStopAfter = time.Second, 100 * time.Millisecond
)

// pong is the data of a ping.
type pong struct {
	Protocol     int    `json:"protocol"`
	Version      string `json:"version"`
	SourceMod    string `json:"sourcemod"`
	Game         string `json:"game"`
	Hibernating  bool   `json:"hibernating"`
	SinceFrameMs int64  `json:"sinceFrameMs"`
	Socket       string `json:"socket"`
	SocketError  string `json:"socketError"`
	Backlog      int    `json:"backlog"`
	frame.Cursor        // the newest event
}

// A reading is the outcome of a ping on one carrier.
type reading struct {
	reply   Reply
	pong    pong
	took    time.Duration
	reached bool // the carrier is there, even if no plugin answers on it
	problem *Problem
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

func (r *remote) ping(ctx context.Context) reading {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	start := time.Now()
	reply, err := r.send(ctx, pingIntent())
	result := reading{reply: reply, pong: parsePong(reply), took: time.Since(start), reached: err == nil}
	if known, ok := errors.AsType[problemError](err); ok {
		result.problem, result.reached = &known.Problem, known.Code == codeNoPlugin
	} else if err != nil {
		result.problem = new(problemRCON(r.address, err))
	}
	return result
}

func parsePong(reply Reply) (p pong) {
	_ = json.Unmarshal(reply.Data, &p) // the older plugin's is a string, and leaves p empty
	return p
}

func (p pong) dials() bool { return p.Socket != "" && p.Socket != "unavailable" }

// noFrames need not wait long for a game that has said it hibernates.
func (p pong) noFrames() bool {
	return p.SinceFrameMs > framesStopAfter.Milliseconds() || p.Hibernating && p.SinceFrameMs > hibernationStopAfter.Milliseconds()
}
