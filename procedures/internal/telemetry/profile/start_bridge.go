package profile

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// overtime is how long after the planned end the bridge plugin stops the profiler by itself, in case we have died.
const overtime = 5 * time.Second

type bridgeAnswer struct {
	Frames
	// Profiling means that the bridge plugin started the profiler, and nobody else has stopped it.
	Profiling bool `json:"profiling"`
}

// start begins a profile through the bridge plugin, or else over RCON. If busy, only
// frames are timed. A session that has a stop must be stopped, even after an error.
func (p *Profiler) start(ctx context.Context, length time.Duration, busy bool) (session, error) {
	s := session{stop: p.stopBridge}
	reply, err := p.link.Send(ctx, "start_profile", map[string]any{"seconds": int((length + overtime).Seconds()), "framesOnly": busy})
	switch {
	case err != nil && !errors.Is(err, plugin.ErrUnreachable):
		return s, err
	case !reply.OK && busy:
		return session{noReport: reasonBusy}, nil
	case !reply.OK:
		return p.startOverRCON(ctx)
	}
	var answer bridgeAnswer
	err = json.Unmarshal(reply.Data, &answer)
	if !answer.Profiling {
		s.noReport = reasonBusy
	}
	return s, err
}

func (p *Profiler) stopBridge(ctx context.Context) (run Run, err error) {
	reply, err := p.link.Send(ctx, "stop_profile", nil)
	if err != nil {
		return run, err
	}
	if !reply.OK {
		return Run{NoReport: "the game restarted or the bridge plugin was reloaded during the profile; call again"}, nil
	}
	var answer bridgeAnswer
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return run, err
	}
	run.Frames = &answer.Frames
	switch {
	case answer.Count == 0:
		run.NoReport = "the game ran next to no frames: it is hibernating, changing map or frozen; see bridge_status"
	case !answer.Profiling:
		run.NoReport = "the profiler did not run to the end: somebody stopped it, or this game has none, which `sm prof list` would show"
	}
	return run, nil
}
