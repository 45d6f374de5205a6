package procedures

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var onlyChat = []string{"player_say"}

func say(game *plugintest.Simulator, lines ...string) {
	for _, line := range lines {
		game.Emit("player_say", args{"text": line})
	}
}

// awaitChat waits until the latest line of chat is the given one.
func (a *testApp) awaitChat(line string) {
	a.t.Helper()
	eventually(a.t, line+" is said", func() bool {
		return eventTexts(call[recentEvents](a, "get_recent_events", args{"actions": onlyChat, "limit": 1}).Events, "text") == line
	})
}

func (a *testApp) expectLoggedChat(input args, want string) eventLog {
	a.t.Helper()
	input["actions"] = onlyChat
	page := call[eventLog](a, "get_event_log", input)
	if got := eventTexts(page.Entries, "text"); got != want || page.Count != len(page.Entries) {
		a.t.Fatalf("get_event_log %v = %q with count %d, want %q", input, got, page.Count, want)
	}
	return page
}

func TestRecentEventsAndPagesOfTheLog(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := simulatedApp(t, via)
		game.Emit("round_start", nil)
		say(game, "a", "b", "c", "d", "e")
		app.awaitChat("e")

		recent := call[recentEvents](app.as("viewer"), "get_recent_events", args{"actions": []string{"player_chat"}, "limit": 2})
		if eventTexts(recent.Events, "text") != "d e" || !recent.More || recent.Count != 2 || recent.Buffered < 6 || recent.Cursor != recent.Events[1].ID {
			t.Errorf("get_recent_events = %+v", recent)
		}
		newest := app.expectLoggedChat(args{"limit": 3}, "c d e")
		if older := app.expectLoggedChat(args{"limit": 3, "before": newest.Before}, "a b"); !newest.More || older.More {
			t.Errorf("more is %v, then %v", newest.More, older.More)
		}
		app.expectLoggedChat(args{"since": newest.Entries[2].At, "limit": 1}, "e")
		app.expectLoggedChat(args{"since": time.Now().Add(time.Hour)}, "")
		app.refuses("get_recent_events", args{"limit": 501}, router.BadRequest, "limit: must be at most 500")
	})
}

func TestReadsOverRCONAreFresh(t *testing.T) {
	t.Parallel()
	app, game := simulatedApp(t, plugin.ViaRCON)
	for _, line := range []string{"a", "b", "c"} {
		say(game, line)
		app.expectLoggedChat(args{"limit": 1}, line)
	}
	// The command line reads at once after it has started the app.
	app.Stop()
	say(game, "d")
	app.restart().expectLoggedChat(args{"limit": 1}, "d")
}

func TestEventsOfTheOlderPlugin(t *testing.T) {
	t.Parallel()
	game, err := plugintest.NewSimulator(plugintest.Options{Older: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	config := testConfig(t)
	config.Socket.PluginToken, config.Socket.ServerToken = "", ""
	app := startApp(t, config)
	game.Dial(config.listenAddress(), config.tokens())
	app.awaitCarrier(plugin.ViaSocket)

	game.Emit("sm_error", args{"message": "old", "plugin": "a.smx", "file": "a.sp", "line": 3})
	game.Say(game.Join(7, 2, "Ann"), "hello")
	app.awaitChat("hello")
	if action := app.expectLoggedChat(args{}, "hello").Entries[0].Action; action != "player_chat" {
		t.Errorf("the action is %q", action)
	}
	if got := app.expectErrors(args{"plugin": "a"}, "old×1").Errors[0]; got.File != "a.sp" || got.Line != 3 {
		t.Errorf("error = %+v", got)
	}
}

func TestRecordingSwitchSurvivesARestart(t *testing.T) {
	t.Parallel()
	app, game := simulatedApp(t, plugin.ViaRCON)
	say(game, "before")
	if got := call[recordingSwitch](app, "set_recording", args{"enabled": false}); !got.OK || got.Recording {
		t.Errorf("set_recording = %+v", got)
	}
	say(game, "unrecorded")
	app.awaitChat("unrecorded")

	app = app.restart()
	if app.expectLoggedChat(args{}, "before").Recording {
		t.Error("recording is on again")
	}
	call[recordingSwitch](app, "set_recording", args{"enabled": true})
	say(game, "after")
	app.awaitChat("after")
	app.expectLoggedChat(args{}, "before after")
	app.expectNotStored("unrecorded")
}

func TestOldEventsArePrunedAtTheStart(t *testing.T) {
	t.Parallel()
	app, game := simulatedApp(t, plugin.ViaRCON)
	say(game, "31", "29")
	app.awaitChat("29")
	_, err := app.store.Write.ExecContext(t.Context(), `UPDATE events SET received_at = received_at - coalesce(payload ->> 'text', 0) * 86400000`)
	if err != nil {
		t.Fatal(err)
	}
	app = app.restart()
	eventually(t, "only the younger event is left", func() bool {
		return eventTexts(call[eventLog](app, "get_event_log", args{"actions": onlyChat}).Entries, "text") == "29"
	})
}

func TestEventsStayWithTheirServer(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	eu := testServerConfig(t)
	config.Servers = map[string]ServerConfig{"eu": eu}
	app := startApp(t, config)
	appendErrorLog(t, eu.Paths.GameRoot, exceptionText("a", "x"))

	app.expectErrors(nil, "")
	if list := app.as("viewer", "eu").expectErrors(nil, "x×1"); list.Errors[0].Server != "eu" {
		t.Errorf("get_errors = %+v", list)
	}
	if entries := call[eventLog](app, "get_event_log", args{"server": "eu"}).Entries; len(entries) != 1 || entries[0].Server != "eu" {
		t.Errorf("entries = %+v", entries)
	}
	if _, err := app.as("viewer", "default").streamEvents(t.Context(), args{"server": "eu"}); router.AsError(err) == nil || router.AsError(err).Code != router.Forbidden {
		t.Errorf("a stream outside the key's servers gave %v", err)
	}
}

func TestWaitForEvent(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := simulatedApp(t, via)
		say(game, "past")
		app.awaitChat("past")
		idle := call[awaitedEvents](app, "wait_for_event", args{"actions": onlyChat, "timeoutMs": 1})
		if !idle.TimedOut || idle.Count != 0 {
			t.Fatalf("with nothing new, wait_for_event = %+v", idle)
		}

		var lines []string
		for n := range defaultEventLimit + 2 {
			lines = append(lines, fmt.Sprint(n))
		}
		game.Emit("round_start", nil)
		say(game, lines...)
		app.awaitChat(lines[len(lines)-1])
		first := app.awaitEvents(idle.Cursor, "player_chat")
		rest := app.awaitEvents(first.Cursor, "player_say")
		if got := eventTexts(append(first.Events, rest.Events...), "text"); got != strings.Join(lines, " ") || !first.More || rest.More {
			t.Errorf("got %q, with more %v and then %v", got, first.More, rest.More)
		}

		defer time.AfterFunc(100*time.Millisecond, func() { say(game, "later") }).Stop()
		if got := eventTexts(app.awaitEvents(rest.Cursor, "player_say").Events, "text"); got != "later" {
			t.Errorf("the wait ended with %q", got)
		}
	})
}

func TestWaitForEventRefusals(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	hurt := []string{"player_hurt"}
	app.refuses("wait_for_event", args{"actions": []string{}}, router.BadRequest, "actions")
	app.refuses("wait_for_event", args{"actions": onlyChat, "cursor": 99}, router.BadRequest, "cursor: 99 is past")
	app.refuses("wait_for_event", args{"actions": hurt, "fields": []string{"health:number"}}, router.BadRequest, "int, float")
	app.as("moderator").refuses("wait_for_event", args{"actions": hurt, "fields": []string{"health"}}, router.Forbidden, "admin")

	ctx, hangUp := context.WithCancel(router.WithCaller(t.Context(), app.caller))
	defer time.AfterFunc(50*time.Millisecond, hangUp).Stop()
	if _, err := app.Router().Call(ctx, "wait_for_event", []byte(`{"actions":["player_say"],"timeoutMs":300000}`)); err == nil {
		t.Error("a wait whose caller hung up gave a result")
	}
}

func TestTrendCountsPlayers(t *testing.T) {
	t.Parallel()
	app, game := simulatedApp(t, plugin.ViaRCON)
	game.Join(7, 2, "Ann")
	game.Join(0, 3, "Bot")
	app = app.restart()
	eventually(t, "one human is charted", func() bool {
		points := call[trend](app, "events.trend", args{"hours": 1}).Points
		return len(points) == 60 && points[0].Players == nil &&
			slices.ContainsFunc(points, func(p events.Point) bool { return p.Players != nil && *p.Players == 1 })
	})
}
