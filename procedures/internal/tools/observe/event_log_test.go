package observe_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestRecentEventsAndPagesOfTheLog(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Simulated(t, via)
		game.Emit(plugin.EventRoundStart, nil)
		apptest.Say(game, "a", "b", "c", "d", "e")
		app.AwaitChat("e")

		recent := apptest.Call[observe.RecentEvents](app.As("viewer"), "get_recent_events", args{"actions": []string{"player_chat"}, "limit": 2})
		if apptest.EventTexts(recent.Events, "text") != "d e" || !recent.More || recent.Count != 2 || recent.Buffered < 6 || recent.Cursor != recent.Events[1].ID {
			t.Errorf("get_recent_events = %+v", recent)
		}
		newest := app.ExpectLoggedChat(args{"limit": 3}, "c d e")
		if older := app.ExpectLoggedChat(args{"limit": 3, "before": newest.Before}, "a b"); !newest.More || older.More {
			t.Errorf("more is %v, then %v", newest.More, older.More)
		}
		app.ExpectLoggedChat(args{"since": newest.Entries[2].At, "limit": 1}, "e")
		app.ExpectLoggedChat(args{"since": time.Now().Add(time.Hour)}, "")
		app.Refuses("get_recent_events", args{"limit": 501}, router.BadRequest, "limit: must be at most 500")
	})
}

func TestReadsOverRCONAreFresh(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	for _, line := range []string{"a", "b", "c"} {
		apptest.Say(game, line)
		app.ExpectLoggedChat(args{"limit": 1}, line)
	}
	// The command line reads at once after it has started the app.
	app.Stop()
	apptest.Say(game, "d")
	app.Restart().ExpectLoggedChat(args{"limit": 1}, "d")
}

func TestEventsOfTheOlderPlugin(t *testing.T) {
	t.Parallel()
	game, err := plugintest.NewSimulator(plugintest.Options{Older: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	config := apptest.Config(t)
	config.Socket.PluginToken, config.Socket.ServerToken = "", ""
	app := apptest.Start(t, config)
	game.Dial(apptest.SocketAddress(config.ServerConfig), apptest.Tokens(config.ServerConfig))
	app.AwaitCarrier(plugin.ViaSocket)

	game.Emit(plugin.EventError, args{"message": "old", "plugin": "a.smx", "file": "a.sp", "line": 3})
	game.Say(game.Join(7, 2, "Ann"), "hello")
	app.AwaitChat("hello")
	if action := app.ExpectLoggedChat(args{}, "hello").Entries[0].Action; action != "player_chat" {
		t.Errorf("the action is %q", action)
	}
	if got := app.ExpectErrors(args{"plugin": "a"}, "old×1").Errors[0]; got.File != "a.sp" || got.Line != 3 {
		t.Errorf("error = %+v", got)
	}
}

func TestRecordingSwitchSurvivesARestart(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	apptest.Say(game, "before")
	if got := apptest.Call[observe.RecordingSwitch](app, "set_recording", args{"enabled": false}); !got.OK || got.Recording {
		t.Errorf("set_recording = %+v", got)
	}
	apptest.Say(game, "unrecorded")
	app.AwaitChat("unrecorded")

	app = app.Restart()
	if app.ExpectLoggedChat(args{}, "before").Recording {
		t.Error("recording is on again")
	}
	apptest.Call[observe.RecordingSwitch](app, "set_recording", args{"enabled": true})
	apptest.Say(game, "after")
	app.AwaitChat("after")
	app.ExpectLoggedChat(args{}, "before after")
	expectNotStored(app, "unrecorded")
}

func TestLiveEventsThatWentWithAnEarlierBridgeAreNotNothing(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		ann := game.Join(1, 2, "Ann")
		app.AwaitEvents(0, "player_connect")
		wantNote := func(tool string, input args, want string) {
			t.Helper()
			if got := apptest.Call[struct{ Note string }](app, tool, input).Note; !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%s of %v notes %q, want %q", tool, input, got, want)
			}
		}
		wantNote("get_event_log", args{"text": "unheard"}, "")
		wantNote("get_event_log", args{"until": "2d"}, "The record goes back only to")
		if err := app.Close(); err != nil {
			t.Fatal(err)
		}
		game.Say(ann, "unheard")
		game.Console("sm plugins reload mcp_bridge")
		app = apptest.Start(t, app.Config)
		app.AwaitCarrier(via)
		wantNote("get_event_log", args{"text": "unheard"}, "started anew")
		wantNote("find_player", args{"query": "ann"}, "started anew")

		game.Say(ann, "heard")
		app.AwaitEvents(0, "player_say")
		wantNote("get_event_log", args{"text": "unheard"}, "started anew between")
		wantNote("find_player", args{"query": "ann"}, "started anew between")
		time.Sleep(2 * time.Second)
		wantNote("get_event_log", args{"since": "1s", "text": "unheard"}, "")
	})
}

func TestEventsStayWithTheirServer(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	eu := apptest.ServerConfig(t)
	config.Servers = map[string]procedures.ServerConfig{"eu": eu}
	app := apptest.Start(t, config)
	apptest.AppendErrorLog(t, eu.Paths.GameRoot, apptest.ExceptionText("a", "x"))

	app.ExpectErrors(nil, "")
	if list := app.As("viewer", "eu").ExpectErrors(nil, "x×1"); list.Errors[0].Server != "eu" {
		t.Errorf("get_errors = %+v", list)
	}
	if entries := apptest.Call[observe.EventLog](app, "get_event_log", args{"server": "eu"}).Entries; len(entries) != 1 || entries[0].Server != "eu" {
		t.Errorf("entries = %+v", entries)
	}
	if _, err := streamEvents(t.Context(), app.As("viewer", "default"), args{"server": "eu"}); router.AsError(err) == nil || router.AsError(err).Code != router.Forbidden {
		t.Errorf("a stream outside the key's servers gave %v", err)
	}
}

func TestWaitForEvent(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Simulated(t, via)
		apptest.Say(game, "past")
		app.AwaitChat("past")
		idle := apptest.Call[observe.AwaitedEvents](app, "wait_for_event", args{"actions": apptest.OnlyChat, "timeoutMs": 1})
		if !idle.TimedOut || idle.Count != 0 {
			t.Fatalf("with nothing new, wait_for_event = %+v", idle)
		}

		var lines []string
		for n := range 50 + 2 {
			lines = append(lines, fmt.Sprint(n))
		}
		game.Emit(plugin.EventRoundStart, nil)
		apptest.Say(game, lines...)
		app.AwaitChat(lines[len(lines)-1])
		first := app.AwaitEvents(idle.Cursor, "player_chat")
		rest := app.AwaitEvents(first.Cursor, "player_say")
		if got := apptest.EventTexts(append(first.Events, rest.Events...), "text"); got != strings.Join(lines, " ") || !first.More || rest.More {
			t.Errorf("got %q, with more %v and then %v", got, first.More, rest.More)
		}

		defer time.AfterFunc(100*time.Millisecond, func() { apptest.Say(game, "later") }).Stop()
		if got := apptest.EventTexts(app.AwaitEvents(rest.Cursor, "player_say").Events, "text"); got != "later" {
			t.Errorf("the wait ended with %q", got)
		}
	})
}

func TestWaitForEventRefusals(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	hurt := []string{"player_hurt"}
	app.Refuses("wait_for_event", args{"actions": []string{}}, router.BadRequest, "actions")
	app.Refuses("wait_for_event", args{"actions": apptest.OnlyChat, "cursor": 99}, router.BadRequest, "cursor: 99 is past")
	app.Refuses("wait_for_event", args{"actions": hurt, "fields": []string{"health:number"}}, router.BadRequest, "int, float")
	app.As("moderator").Refuses("wait_for_event", args{"actions": hurt, "fields": []string{"health"}}, router.Forbidden, "admin")

	ctx, hangUp := context.WithCancel(router.WithCaller(t.Context(), app.Caller))
	defer time.AfterFunc(50*time.Millisecond, hangUp).Stop()
	if _, err := app.Router().Call(ctx, "wait_for_event", []byte(`{"actions":["player_say"],"timeoutMs":300000}`)); err == nil {
		t.Error("a wait whose caller hung up gave a result")
	}
}

func TestTrendCountsPlayers(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Join(7, 2, "Ann")
	game.Join(0, 3, "Bot")
	app = app.Restart()
	apptest.Eventually(t, "one human is charted", func() bool {
		points := apptest.Call[observe.Trend](app, "events.trend", args{"hours": 1}).Points
		return len(points) == 60 && points[0].Players == nil &&
			slices.ContainsFunc(points, func(p events.Point) bool { return p.Players != nil && *p.Players == 1 })
	})
}
