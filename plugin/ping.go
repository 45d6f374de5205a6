package plugin

import (
	"encoding/json"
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

func parsePong(reply Reply) (p pong) {
	_ = json.Unmarshal(reply.Data, &p) // the older plugin's is a string, and leaves p empty
	return p
}

func (p pong) dials() bool { return p.Socket != "" && p.Socket != "unavailable" }

// noFrames need not wait long for a game that has said it hibernates.
func (p pong) noFrames() bool {
	return p.SinceFrameMs > framesStopAfter.Milliseconds() || p.Hibernating && p.SinceFrameMs > hibernationStopAfter.Milliseconds()
}
