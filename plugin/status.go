package plugin

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

// Status is the health of a [Link].
type Status struct {
	// Via is the carrier that calls take now, and RoundTrip is a ping's time on it.
	Via       Carrier
	RoundTrip time.Duration
	// Listen is the address that the plugin should dial, with the port in use.
	Listen string
	// Socket means that a plugin is connected, whether or not it answers.
	Socket bool
	// RCON means that RCON answered.
	RCON bool
	// Responsive means that the plugin answered a ping, whose data is Ping.
	Responsive bool
	Ping       json.RawMessage

	// What the plugin says of itself. The older plugin says none of it.
	Older            bool
	Protocol         int
	PluginVersion    string
	SourceModVersion string
	Game             string
	Hibernating      bool
	// NoFrames means that the game runs no frames, so no timer fires.
	NoFrames bool

	// Problems has the gravest first. The link may work in spite of them.
	Problems []Problem
}

// Status pings on both carriers. It takes a few seconds when one is silent.
func (l *Link) Status(ctx context.Context) Status {
	var overRCON, overSocket reading
	var pings sync.WaitGroup
	if l.remote != nil {
		pings.Go(func() { overRCON = l.remote.ping(ctx) })
	}
	if p := l.socket.connected(); p != nil {
		overSocket = p.ping(ctx)
	}
	pings.Wait()

	if !overSocket.reached && (!overRCON.reply.OK || overRCON.pong.dials() && !overRCON.pong.noFrames()) {
		if p := l.socket.await(ctx); p != nil {
			overSocket = p.ping(ctx)
		}
	}
	l.noteHeard(overSocket.reply.OK || overRCON.reached)
	return l.describe(overSocket, overRCON)
}

func (l *Link) describe(overSocket, overRCON reading) Status {
	via, best := ViaNone, reading{}
	switch {
	case overSocket.reply.OK:
		via, best = ViaSocket, overSocket
	case overRCON.reached:
		via, best = ViaRCON, overRCON
	}
	status := Status{
		Via: via, RoundTrip: best.took,
		Socket: overSocket.reached, RCON: overRCON.reached,
		Responsive: best.reply.OK, Ping: best.reply.Data,
		Older:    via == ViaSocket && best.pong.Protocol == 0,
		Protocol: best.pong.Protocol, PluginVersion: best.pong.Version, SourceModVersion: best.pong.SourceMod,
		Game: best.pong.Game, Hibernating: best.pong.Hibernating,
		NoFrames: via != ViaSocket && (best.pong.noFrames() || overSocket.reached),
	}
	var socketProblem *Problem
	status.Listen, socketProblem = l.socket.condition()
	status.Problems = status.diagnose(best.pong, socketProblem, overRCON.problem)
	return status
}

func (s Status) diagnose(p pong, socketProblem, rconProblem *Problem) []Problem {
	if s.Responsive && socketProblem != nil && socketProblem.Code == codeNoGreeting {
		socketProblem = nil // this plugin greets, so its frames stopped as it dialled, or that was a stranger
	}
	var problems []Problem
	add := func(applies bool, problem Problem) {
		if applies && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	if rconProblem != nil {
		add(!s.Older || rconProblem.Code != codeNoPlugin, *rconProblem)
	}
	add(s.Responsive && !s.Older && s.Protocol != frame.Protocol, problemProtocol(s.Protocol))
	if socketProblem != nil {
		add(!s.Socket, *socketProblem)
	}
	add(s.Via == ViaNone && !s.Socket && rconProblem == nil, problemNoCarrier(s.Listen))
	add(s.NoFrames && s.RCON, problemNoFrames(s.Hibernating))
	add(s.NoFrames && !s.RCON, problemStalled())
	add(p.dials() && !s.Socket && !s.NoFrames && socketProblem == nil && s.Listen != "", problemNoSocket(s.Listen, p.SocketError))
	add(s.Older, problemOlderPlugin())
	return problems
}
