package plugin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

const inFlight = 32

// sendMany shares count intents among callers, and returns how long they took.
func (r *rig) sendMany(callers, count int, action, payload string) time.Duration {
	var running sync.WaitGroup
	var sent atomic.Int64
	start := time.Now()
	for range callers {
		running.Go(func() {
			for sent.Add(1) <= int64(count) {
				if reply, err := r.link.Send(r.t.Context(), action, json.RawMessage(payload)); err != nil || !reply.OK {
					r.t.Errorf("got %+v, %v", reply, err)
				}
			}
		})
	}
	running.Wait()
	return time.Since(start)
}

// BenchmarkLiveIntentsInFlight compares, in one run, 32 intents in flight on the
// socket with one at a time. Each iteration is 8 intents alone, then 256 by 32.
func BenchmarkLiveIntentsInFlight(b *testing.B) {
	const rounds = 8
	r := liveRig(b, socketOnly)
	var alone, together time.Duration
	for b.Loop() {
		alone += r.sendMany(1, rounds, "ping", "{}")
		together += r.sendMany(inFlight, inFlight*rounds, "ping", "{}")
	}
	b.ReportMetric(float64(b.N*rounds)/alone.Seconds(), "alone/s")
	b.ReportMetric(float64(b.N*rounds*inFlight)/together.Seconds(), "together/s")
	b.ReportMetric(inFlight*alone.Seconds()/together.Seconds(), "ratio")
}

// BenchmarkLiveFrameShare reports the plugin's own time in a frame, by the
// plugin's clock, while 32 intents are in flight.
func BenchmarkLiveFrameShare(b *testing.B) {
	plugintest.RequireMock(b)
	for _, load := range []struct {
		name, action, payload string
		deathsPerFrame        int
	}{
		{"ping", "ping", "{}", 0},
		{"ping8KB", "ping", `{"a":"` + strings.Repeat("x", 8000) + `"}`, 0},
		{"pingAndEvents", "ping", "{}", 2},
		{"state", "query_state", "{}", 0},
		{"complete", "complete", `{"prefix":"many_1"}`, 0},
		{"console", "console", `{"command":"echo hello"}`, 0},
		{"console64KB", "console", `{"command":"probe_repeat 650 120"}`, 0},
	} {
		for _, c := range []carriers{socketOnly, rconOnly} {
			if load.action == "console" && c == rconOnly {
				continue // the plugin has no part in that
			}
			b.Run(fmt.Sprint(c, "/", load.name), func(b *testing.B) {
				r := busyServer(b, c, load.deathsPerFrame)
				r.takeCost()
				for b.Loop() {
					r.sendMany(inFlight, 2*inFlight, load.action, load.payload)
				}
				cost := r.takeCost()
				b.ReportMetric(float64(b.N*2*inFlight)/b.Elapsed().Seconds(), "intents/s")
				b.ReportMetric(cost["p50Us"]/1000, "p50-ms/frame")
				b.ReportMetric(cost["p99Us"]/1000, "p99-ms/frame")
			})
		}
	}
}

// busyServer is full, has 3,000 more cvars, and serves RCON once a tick.
func busyServer(b *testing.B, c carriers, deathsPerFrame int) *rig {
	r := rigOn(b, plugintest.StartLive(b, plugintest.LiveOptions{Socket: c.socket, Tick: true}), c)
	loadProbe(b, r.live)
	r.Console("probe_cvars 3000")
	var userID int
	for account := range uint32(24) {
		userID = r.Join(1+account, 2, "A player's name")
	}
	r.Console(fmt.Sprint("probe_deaths ", deathsPerFrame, " ", userID))
	watchEvents(b, r.link)
	return r
}

// takeCost returns the plugin's figures since the last call.
func (r *rig) takeCost() map[string]float64 {
	reply := got(r.link.Send(r.t.Context(), plugin.ActionPing, map[string]bool{"cost": true}))(r.t)
	return replyData[struct{ Cost map[string]float64 }](r.t, reply).Cost
}
