package plugin_test

import (
	"context"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// These hold with nobody watching, so that no quick poll hides a loss.
var unwatched = map[string]func(*testing.T, *rig){
	"flush":         unwatchedFlush,
	"second reader": unwatchedSecondReader,
	"bridge reload": unwatchedBridgeReload,
}

func TestEvents(t *testing.T)     { runSuite(t, unwatched, simulate, socketOnly, rconOnly) }
func TestLiveEvents(t *testing.T) { runSuite(t, unwatched, liveRig, socketOnly, rconOnly) }

func (r *rig) flush() {
	r.t.Helper()
	if err := r.link.Flush(within(r.t, linkPatience)); err != nil {
		r.t.Fatal(err)
	}
}

func unwatchedFlush(t *testing.T, r *rig) {
	const count = 2100 // more than the socket has in flight
	log := readEvents(t, r.link)
	r.flood(count)
	r.flush()
	if handled := len(log.of("noise")); handled != count {
		t.Errorf("%d of %d events were handled", handled, count)
	}
}

func unwatchedSecondReader(t *testing.T, r *rig) {
	const count = 300
	r.flood(count)
	ctx, stop := context.WithCancel(t.Context())
	handled := 0
	if err := r.link.Events(ctx, func(_ context.Context, events []plugin.Event) error {
		handled += len(events)
		stop()
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	log := readEvents(t, r.link)
	r.flush()
	if rest := len(log.of("noise")); handled+rest != count {
		t.Errorf("the readers got %d and %d of %d events", handled, rest, count)
	}
}

func unwatchedBridgeReload(t *testing.T, r *rig) {
	const count = 300
	log := readEvents(t, r.link)
	r.flush()
	r.flood(count)
	got(r.link.Reload(t.Context(), "mcp_bridge"))(t)
	if kept := len(log.of("noise")); kept != count {
		t.Errorf("%d of %d events were kept", kept, count)
	}
}

func TestLiveEventsAreTimedByOurClock(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		b.Console("sm_time_adjustment -7200")
		b.Join(7, 2, "Ann")
		if at := b.log.await(plugin.EventPlayerConnect, 1)[0].At; time.Since(at) > time.Hour {
			t.Errorf("it happened at %v", at)
		}
	})
}

// The engine drops RCON at each map change, which may cut a poll short.
func TestLiveEventsOutlastDroppedRCON(t *testing.T) {
	t.Parallel()
	const count, drops = 2000, 20
	plugintest.RequireMock(t)
	r := liveRig(t, rconOnly)
	r.flood(count)
	log := watchEvents(t, r.link)
	for i := range drops {
		log.await("noise", i*count/drops)
		r.live.DropRCON()
	}
	for i, event := range log.await("noise", count) {
		if event.Seq != int64(i+1) || event.Lost != 0 {
			t.Fatalf("event %d is %+v", i, event)
		}
	}
}
