package observe_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/profile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// burning ends a plugin whose callbacks take a set time on any machine.
const burning = `
#include <profiler>
void Burn(float seconds) {
	Profiler clock = new Profiler();
	for (float spent; spent < seconds; spent += clock.Time) {
		clock.Start();
		for (int i = 0; i < 500; i++) {}
		clock.Stop();
	}
	delete clock;
}`

const slowTimer = `#include <sourcemod>
public void OnPluginStart() { CreateTimer(1.0, SaveEveryPlayersStatisticsToTheDisk, _, TIMER_REPEAT); }

Action SaveEveryPlayersStatisticsToTheDisk(Handle timer) { Burn(0.4); return Plugin_Continue; }` + burning

const steadyCost = `#include <sourcemod>
public APLRes AskPluginLoad2(Handle self, bool late, char[] error, int size) { CreateNative("Glow", Glow); return APLRes_Success; }
any Glow(Handle caller, int count) { Burn(0.008); return 0; }` + burning

const steadyCaller = `#include <sourcemod>
native void Glow();
public void OnGameFrame() { Glow(); }`

// lagging returns a game in which so many harmless plugins run.
func lagging(t *testing.T, via plugin.Carrier, harmless int) (*apptest.App, *plugintest.Live) {
	t.Helper()
	app, game := apptest.Live(t, via)
	game.Install("idle", "#include <sourcemod>\nint frames;\npublic void OnGameFrame() { frames++; }")
	build := apptest.FileText(t, game.GameDir+"/addons/sourcemod/plugins/idle.smx")
	for i := range harmless {
		name := fmt.Sprintf("idle%d", i)
		apptest.PutFile(t, game.GameDir+"/addons/sourcemod/plugins/"+name+".smx", build)
		game.Load(name)
	}
	return app, game
}

func plant(game *plugintest.Live, name, source string) {
	game.Install(name, source)
	game.Load(name)
}

func profileFor(app *apptest.App, seconds int) observe.Profile {
	app.T.Helper()
	return apptest.Call[observe.Profile](app, "profile", args{"seconds": seconds})
}

func TestLiveProfileNamesTheCauseAmongTwentyPlugins(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := lagging(t, via, 20)
		plant(game, "player_statistics", slowTimer)
		got := profileFor(app, 4)
		t.Log(got.Summary)
		if !got.OK || len(got.Plugins) < 21 || got.Plugins[0].Plugin != "player_statistics.smx" || got.Frames.MaxMs < 400 || got.Frames.P50Ms > 200 {
			t.Fatalf("%+v", got)
		}
		// The report cuts this callback's name.
		timer := got.Plugins[0].Callbacks[0]
		if timer.Name != "SaveEveryPlayersStatisticsToTheDisk" || timer.Line != 4 || !strings.HasSuffix(timer.File, "/player_statistics.sp") || timer.PeakMs < 400 ||
			!strings.Contains(got.Summary, fmt.Sprintf("player_statistics.smx causes spikes: %s (%s:4)", timer.Name, timer.File)) {
			t.Errorf("%s: %+v", got.Summary, timer)
		}

		game.Console("sm plugins unload player_statistics")
		plant(game, "glow", steadyCost)
		plant(game, "hats", steadyCaller)
		got = profileFor(app, 3)
		t.Log(got.Summary)
		if !got.OK || got.Plugins[0].Plugin != "glow.smx" || got.Plugins[0].MsPerFrame < 7 ||
			!strings.Contains(got.Summary, "glow.smx is a steady cost") || !strings.Contains(got.Summary, "glow.sp:3") || strings.Contains(got.Summary, "player_statistics") {
			t.Fatalf("%+v", got)
		}
		caller := apptest.Call[observe.Profile](app, "profile", args{"seconds": 1, "plugin": "hats"}).Plugins
		if len(caller) != 1 || caller[0].Ms > caller[0].Callbacks[0].TotalMs/2 {
			t.Errorf("the caller is charged for the plugin that it calls: %+v", caller)
		}
		expectProfilerOff(t, game)
	})
}

func expectProfilerOff(t *testing.T, game *plugintest.Live) {
	t.Helper()
	apptest.Eventually(t, "the profiler is off", func() bool { return !profilerRuns(game) })
}

// profilerRuns asks for a dump that names no tool, which only a running profiler gives.
func profilerRuns(game *plugintest.Live) bool {
	return !strings.Contains(game.Console("sm prof dump"), "You must specify")
}

// whileProfiling starts a profile, and returns its outcome once act has run beside it.
func whileProfiling(app *apptest.App, game *plugintest.Live, seconds int, act func(cancel func())) (got observe.Profile, err error) {
	ctx, cancel := context.WithCancel(router.WithCaller(app.T.Context(), app.Caller))
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		var raw json.RawMessage
		if raw, err = app.Router().Call(ctx, "profile", fmt.Appendf(nil, `{"seconds":%d}`, seconds)); err == nil {
			err = json.Unmarshal(raw, &got)
		}
	}()
	apptest.Eventually(app.T, "the profiler runs", func() bool { return profilerRuns(game) })
	act(cancel)
	<-done
	return got, err
}

func TestLiveProfileBlamesTheEngine(t *testing.T) {
	plugintest.RequireMock(t)
	app, game := lagging(t, plugin.ViaSocket, 1)
	got, err := whileProfiling(app, game, 4, func(func()) {
		awaitFrames(app, 15)
		game.Console("mock_stall 1500")
	})
	if err != nil || got.Cause != profile.Engine || got.Frames.MaxMs < 1500 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestLiveProfilerIsStoppedOnlyIfOurs(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := lagging(t, via, 1)
		if _, err := whileProfiling(app, game, 120, func(cancel func()) {
			app.Refuses("profile", nil, router.Conflict, "another profile")
			cancel()
		}); err == nil {
			t.Error("a cancelled profile succeeded")
		}
		expectProfilerOff(t, game)

		// This is all that the game sees of a host that is killed.
		apptest.Call[args](app, "send_intent", args{"action": "start_profile", "payload": args{"seconds": 2}})
		apptest.Eventually(t, "the profiler runs", func() bool { return profilerRuns(game) })
		expectProfilerOff(t, game)

		game.Console("sm prof start")
		if got := profileFor(app, 1); got.OK || !strings.Contains(got.Error, "somebody else's") || got.Frames.Count == 0 || !profilerRuns(game) {
			t.Errorf("beside another's profiler: %+v", got)
		}
	})
}

func TestLiveProfileWithoutTheBridge(t *testing.T) {
	app, game := lagging(t, plugin.ViaRCON, 1)
	game.Console("sm plugins unload mcp_bridge")
	plant(game, "stats", slowTimer)
	got := profileFor(app, 3)
	if got.Cause != profile.Spike || got.Plugins[0].Plugin != "stats.smx" || got.Frames != nil || !strings.Contains(got.Note, "bridge plugin") {
		t.Errorf("%+v", got)
	}
	expectProfilerOff(t, game)

	// What a killed process leaves is the profiler, and its entry in the ledger.
	var entry string
	_, _ = whileProfiling(app, game, 120, func(cancel func()) {
		entry = app.Config.DataDir + "/servers/default/profile/profiler"
		if !apptest.Exists(entry) {
			t.Error("the ledger has no entry")
		}
		cancel()
	})
	game.Console("sm prof start")
	apptest.PutFile(t, entry, "")
	app.Restart()
	expectProfilerOff(t, game)
}

func TestLiveProfileOfAHibernatingGame(t *testing.T) {
	plugintest.RequireMock(t)
	app, game := apptest.Live(t, plugin.ViaRCON)
	game.Console("mock_hibernate 1")
	if got := profileFor(app, 1); got.OK || !strings.Contains(got.Error, "hibernating") || len(got.Plugins) > 0 {
		t.Errorf("%+v", got)
	}
	expectProfilerOff(t, game)
}

func TestLiveProfileReportsProgressAndStopsAtATimeout(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := lagging(t, via, 1)
		ctx, cancel := context.WithTimeout(router.WithCaller(t.Context(), app.Caller), 6*time.Second)
		defer cancel()
		var latest atomic.Pointer[router.Progress]
		_, err := app.Router().Call(router.WithProgress(ctx, func(p router.Progress) { latest.Store(&p) }), "profile", []byte(`{"seconds":120}`))
		if p := latest.Load(); !errors.Is(err, context.DeadlineExceeded) || p == nil || p.Done < 1 || p.Total != 120 {
			t.Errorf("the call ends with %v after the progress %+v", err, p)
		}
		expectProfilerOff(t, game)
	})
}

func TestLiveProfileLeavesABareVProfAlone(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := lagging(t, via, 1)
		sampled := func() (frames int) {
			before, _, _ := strings.Cut(game.Console("vprof_generate_report"), " frames sampled")
			_, _ = fmt.Sscan(before[strings.LastIndex(before, "\n")+1:], &frames)
			return frames
		}
		game.Console("vprof_on")
		apptest.Eventually(t, "the engine's profiler has run a while", func() bool { return sampled() > 200 })
		if got := profileFor(app, 1); got.OK || !strings.Contains(got.Error, "somebody else's") || got.Frames.Count == 0 {
			t.Errorf("%+v", got)
		}
		kept := sampled()
		if kept <= 200 {
			t.Errorf("its figures were cleared: %d frames", kept)
		}
		apptest.Eventually(t, "it runs on", func() bool { return sampled() > kept })
	})
}

func TestLiveProfileWithoutAReport(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := lagging(t, via, 1)
		plant(game, "mute", `#include <sourcemod>
			public void OnPluginStart() { RegServerCmd("vprof_on", Swallow); }
			Action Swallow(int args) { return Plugin_Handled; }`)
		if got := profileFor(app, 1); got.OK || !strings.Contains(got.Error, "no report that we can read") || got.Frames.Count == 0 || got.Cause != "" {
			t.Errorf("%+v", got)
		}
		expectProfilerOff(t, game)
	})
}
