package observe_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
)

// testHitchMs is more than a busy machine adds to a frame.
const testHitchMs = 900

type hitch struct {
	Ms, Count, Players int
	Map                string
}

func hitchEvents(app *apptest.App) (hitches []hitch, count int) {
	app.T.Helper()
	type log struct {
		Events []struct{ Payload json.RawMessage }
	}
	for _, e := range apptest.Call[log](app, "get_recent_events", args{"actions": []string{"hitch"}}).Events {
		var h hitch
		if err := json.Unmarshal(e.Payload, &h); err != nil {
			app.T.Fatal(err)
		}
		hitches, count = append(hitches, h), count+h.Count
	}
	return hitches, count
}

func awaitFrames(app *apptest.App, count int) {
	app.T.Helper()
	timed := func() int {
		if frames := apptest.Call[server.BridgeStatus](app, "bridge_status", nil).Frames; frames != nil {
			return frames.Count
		}
		return 0
	}
	want := timed() + count
	apptest.Eventually(app.T, "frames are timed", func() bool { return timed() >= want })
}

func TestLiveHitchesAreCountedAndBecomeAProblem(t *testing.T) {
	plugintest.RequireMock(t)
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		game.Join(7, 2, "Ann")
		awaitFrames(app, 20)
		game.Console(fmt.Sprint("mcp_bridge_hitch_ms ", testHitchMs))
		for range 4 {
			game.Console("mock_stall 1000")
			awaitFrames(app, 2)
		}

		status := apptest.Call[server.BridgeStatus](app, "bridge_status", nil)
		if len(status.Problems) != 1 || status.Problems[0].Code != "hitches" || !strings.Contains(status.Problems[0].Remedy, "profile") ||
			status.Frames.Hitches != 4 || status.Frames.MaxMs < 1000 || status.Frames.P50Ms >= testHitchMs || status.UptimeSeconds < 4 || status.LastHeardAt.IsZero() {
			t.Errorf("%+v with %+v", status, status.Frames)
		}

		apptest.Eventually(t, "every hitch is in an event", func() bool { _, count := hitchEvents(app); return count == 4 })
		hitches, _ := hitchEvents(app)
		if len(hitches) == 4 || slices.ContainsFunc(hitches, func(h hitch) bool { return h.Ms < 1000 || h.Players != 1 || h.Map == "" }) {
			t.Errorf("%+v", hitches)
		}

		apptest.Eventually(t, "the trend has the hitches", func() bool {
			count := 0
			for _, point := range apptest.Call[observe.Trend](app, "events.trend", args{"hours": 1}).Points {
				if point.Hitches != nil && *point.FrameMaxMs >= 1000 {
					count += *point.Hitches
				}
			}
			return count == 4
		})
	})
}

func TestLiveMapChangesAndHibernationAreNoHitches(t *testing.T) {
	plugintest.RequireMock(t)
	app, game := apptest.Live(t, plugin.ViaRCON)
	plant(game, "precache", "#include <sourcemod>\npublic void OnMapStart() { Burn(1.0); }\npublic void OnConfigsExecuted() { Burn(1.0); }"+burning)
	apptest.PutFile(t, game.GameDir+"/maps/cp_badlands.bsp", "")
	awaitFrames(app, 5)
	game.Console(fmt.Sprint("mcp_bridge_hitch_ms ", testHitchMs))

	game.Console("changelevel cp_badlands")
	app.AwaitEvents(0, plugin.EventMapStart)
	awaitFrames(app, 5)
	game.Console("mock_hibernate 1")
	time.Sleep(2 * testHitchMs * time.Millisecond)
	game.Console("mock_hibernate 0")
	awaitFrames(app, 5)

	game.Console("mock_stall 1000")
	awaitFrames(app, 2)
	if hitches, _ := hitchEvents(app); len(hitches) != 1 || hitches[0].Map != "cp_badlands" || apptest.Call[server.BridgeStatus](app, "bridge_status", nil).Frames.Hitches != 1 {
		t.Errorf("only the last pause is a hitch: %+v", hitches)
	}
}
