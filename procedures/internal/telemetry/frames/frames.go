// Package frames reads how long the game's frames take, as the bridge plugin times them.
//
// A frame is timed from its start to the start of the next, except during hibernation, a map change
// and the 66 frames after it. Percentiles between 4 ms and 4 s are rounded up by at most 3%.
package frames

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

const (
	// readTime keeps a frozen game from holding up a caller to whom frame times are an extra.
	readTime = 2 * time.Second
	// repeatedHitches in the recent minutes are lag. One or two may be a plugin that loads.
	repeatedHitches = 3
)

// Times sums up a run of frames. A frame lasts from its start to the start of
// the next, so a healthy one takes one tick: 15 ms in TF2.
type Times struct {
	Count   int     `json:"count"`
	P50Ms   float64 `json:"p50Ms"`
	P99Ms   float64 `json:"p99Ms"`
	MaxMs   float64 `json:"maxMs"`
	Hitches int     `json:"hitches" jsonschema_description:"Frames of 100 ms or more, unless mcp_bridge_hitch_ms says otherwise."`
}

// A Minute has the frames that ended in one minute of the game's clock.
type Minute struct {
	Times
	Number int64 `json:"minute"` // since 1970
}

// A Reading covers the present minute and the four before it.
type Reading struct {
	Now               int64    `json:"now"` // the game's clock, in seconds since 1970
	UptimeSeconds     int64    `json:"uptimeSeconds"`
	HitchMs           int      `json:"hitchMs"`
	SinceHitchSeconds int64    `json:"sinceHitchSeconds"`
	Minutes           []Minute `json:"minutes"`
	Recent            Times    `json:"recent"`
}

// Read reports false if the game does not answer, or has no bridge plugin that times frames.
func Read(ctx context.Context, link *plugin.Link) (reading Reading, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	reply, err := link.Send(ctx, "frame_times", nil)
	ok = err == nil && reply.OK && json.Unmarshal(reply.Data, &reading) == nil
	return reading, ok
}

// Start returns when a minute began by our clock, which says now, and may differ from the game's.
func (r Reading) Start(m Minute, now time.Time) time.Time {
	skew := now.Sub(time.Unix(r.Now, 0)).Round(time.Minute)
	return time.Unix(m.Number*60, 0).Add(skew)
}

// Problem describes repeated hitches, if there have been any.
func (r Reading) Problem() (problem plugin.Problem, found bool) {
	if r.Recent.Hitches < repeatedHitches {
		return problem, false
	}
	return plugin.Problem{
		Code: "hitches",
		Message: fmt.Sprintf("The game lags: %d frames in the last 5 minutes took %d ms or more. The longest took %.0f ms, and the latest was %d s ago",
			r.Recent.Hitches, r.HitchMs, r.Recent.MaxMs, r.SinceHitchSeconds),
		Remedy: "Call profile while it lags, to learn which plugin takes the time, or that none does.",
	}, true
}
