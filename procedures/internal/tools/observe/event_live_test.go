package observe_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const timerThrowerSource = `#include <sourcemod>

public void OnPluginStart()
{
	CreateTimer(0.1, Tick);
}

Action Tick(Handle timer)
{
	ArrayList missing;
	missing.Push(1);
	return Plugin_Stop;
}
`

func TestLiveErrorInAStrangersTimer(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		app, game := apptest.Live(t, via)
		game.Install("stranger", timerThrowerSource)
		game.Load("stranger")
		game.WaitForOutput("stranger.sp::Tick")

		list := apptest.Call[observe.ErrorList](app, "get_errors", args{"plugin": "stranger"})
		if list.Count != 1 || list.Errors[0].Source == nil {
			t.Fatalf("get_errors = %+v", list)
		}
		got := list.Errors[0]
		if filepath.Base(got.File) != "stranger.sp" || got.Line != 11 || got.Native != "ArrayList.Push" || !strings.Contains(got.Message, "Invalid Handle") {
			t.Errorf("error = %+v", got)
		}
		if line := got.Source.Lines[3]; !line.Failing || line.Text != "\tmissing.Push(1);" || got.Source.Changed {
			t.Errorf("source = %+v", got.Source)
		}
		recent := apptest.Call[observe.RecentEvents](app, "get_recent_events", args{"actions": []string{"sm_error"}})
		if plugins := apptest.EventTexts(recent.Events, "plugin"); strings.Count(plugins, "stranger.smx") != 1 {
			t.Errorf("sm_error events came from %q", plugins)
		}
	})
}

func TestLiveErrorOnEveryFrame(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	game.Install("loud", `#include <sourcemod>
int frame;
public void OnGameFrame() { ThrowError("frame %d", ++frame); }
`)
	game.Load("loud")
	var list observe.ErrorList
	apptest.Eventually(t, "a hundred errors are counted", func() bool {
		list = apptest.Call[observe.ErrorList](app, "get_errors", args{"plugin": "loud"})
		return list.Count > 0 && list.Errors[0].Count >= 100
	})
	if got := list.Errors[0]; list.Count != 1 || !got.Varies || got.Message != fmt.Sprint("frame ", got.Count) {
		t.Errorf("get_errors = %+v", list)
	}
	if buffered := apptest.Call[observe.RecentEvents](app, "get_recent_events", nil).Buffered; buffered > 30 {
		t.Errorf("%d events are buffered", buffered)
	}
}

const cooperatingSource = `#include <sourcemod>
#include <mcp_bridge>

public void OnPluginStart()
{
	MCP_SetState("mood", "fine");
	MCP_RegisterScenario("complain", Complain);
}

bool Complain(StringMap params, StringMap result, char[] error, int maxlength)
{
	char about[32];
	params.GetString("about", about, sizeof(about));
	MCP_ReportError("no %s", about);
	MCP_Print("said it");
	MCP_EmitEvent("complained");
	return true;
}
`

func TestLiveDebuggingAPluginThatCooperates(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		game.Install("helpful", cooperatingSource)
		game.Load("helpful")

		if got := apptest.Call[server.Reply](app, "dump_state", args{"plugin": "helpful", "key": "mood"}); !got.OK || string(got.Data) != `{"mood":"fine"}` {
			t.Errorf("dump_state = %s, %q", got.Data, got.Error)
		}
		if got := apptest.Call[server.Reply](app, "dump_state", args{"plugin": "absent"}); got.OK || !strings.Contains(got.Error, "absent") {
			t.Errorf("dump_state of no plugin = %+v", got)
		}
		if got := apptest.Call[server.Reply](app, "reproduce", args{"scenario": "nope"}); got.OK || !strings.Contains(got.Error, "complain") {
			t.Errorf("an unknown scenario = %+v", got)
		}
		if got := apptest.Call[server.Reply](app, "reproduce", args{"scenario": "complain", "params": args{"about": "cake"}}); !got.OK {
			t.Fatalf("reproduce = %+v", got)
		}
		app.AwaitEvents(0, "complained")
		if lines := apptest.EventTexts(app.AwaitEvents(0, "plugin_print").Events, "text"); lines != "said it" {
			t.Errorf("the plugin printed %q", lines)
		}
		app.ExpectErrors(args{"plugin": "helpful"}, "no cake×1")
		app.Restart().ExpectErrors(args{"plugin": "helpful"}, "no cake×1")
	})
}

func TestLiveReproduceBuiltInScenarios(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		var spawned struct{ Spawned int }
		got := apptest.Call[server.Reply](app, "reproduce", args{"scenario": "spawn_bot", "params": args{"count": 2}})
		if err := json.Unmarshal(got.Data, &spawned); err != nil || !got.OK || spawned.Spawned != 2 {
			t.Errorf("spawn_bot = %s, %q", got.Data, got.Error)
		}
		if got := apptest.Call[server.Reply](app, "reproduce", args{"scenario": "force_round_start"}); !got.OK {
			t.Errorf("force_round_start = %+v", got)
		}
		app.AwaitEvents(0, "round_start")
		joined := apptest.Call[observe.EventLog](app, "get_event_log", args{"actions": []string{"player_connect"}})
		if bots := apptest.EventTexts(joined.Entries, "bot"); bots != "true true" {
			t.Errorf("joined = %+v", joined.Entries)
		}
	})
}

func TestLiveEventsOutliveOurRestart(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		app, game := apptest.Live(t, via)
		ann := game.Join(7, 2, "Ann")
		game.Say(ann, "one")
		said := app.AwaitEvents(0, "player_chat")
		if got := said.Events[0].Payload; got["name"] != "Ann" || got["steamid"] != "[U:1:7]" {
			t.Errorf("player_say = %v", got)
		}
		app.Stop()
		game.Say(ann, "two")

		app = app.Restart()
		app.AwaitEvents(said.Cursor, "player_say")
		game.Console("mock_event teamplay_round_win team 3")
		if winner := apptest.EventTexts(app.AwaitEvents(0, "round_end").Events, "winner"); winner != "3" {
			t.Errorf("the winner is %q", winner)
		}
		log := apptest.Call[observe.EventLog](app, "get_event_log", args{"actions": []string{"player_say", "gap"}})
		if got := apptest.EventTexts(log.Entries, "text"); got != "one two" {
			t.Errorf("the log has %q", got)
		}
	})
}

func TestLiveWaitForAnyGameEvent(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		app, game := apptest.Live(t, via)
		hurt := fmt.Sprintf("mock_event player_hurt userid %d damageamount 90", game.Join(7, 2, "Ann"))
		armed := apptest.Call[observe.AwaitedEvents](app, "wait_for_event", args{
			"actions": []string{"player_hurt"}, "fields": []string{"userid", "damageamount:int"}, "timeoutMs": 0,
		})
		expectHit := func(got observe.AwaitedEvents) {
			t.Helper()
			if hit := got.Events[0].Payload; hit["userid_name"] != "Ann" || hit["damageamount"] != json.Number("90") {
				t.Errorf("player_hurt = %v", hit)
			}
		}
		game.Console(hurt)
		first := app.AwaitEvents(armed.Cursor, "player_hurt")
		expectHit(first)

		// A viewer's wait hooks nothing, so only the restored hook can end it.
		game.Console("sm plugins reload mcp_bridge.smx")
		var again observe.AwaitedEvents
		apptest.Eventually(t, "the hook is restored", func() bool {
			game.Console(hurt)
			again = apptest.Call[observe.AwaitedEvents](app.As("viewer"), "wait_for_event", args{"actions": []string{"player_hurt"}, "cursor": first.Cursor, "timeoutMs": 300})
			return !again.TimedOut
		})
		expectHit(again)

		app.Refuses("wait_for_event", args{"actions": []string{"no_such"}, "fields": []string{"x"}}, router.BadRequest, "no_such")
		if got := apptest.Call[observe.AwaitedEvents](app, "wait_for_event", args{"actions": []string{"no_such"}, "timeoutMs": 0}); !strings.Contains(got.Note, "not hooked") {
			t.Errorf("waiting for an event that the game lacks = %+v", got)
		}
	})
}

func TestLiveHookedCvarEventKeepsPasswords(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	app, game := apptest.Live(t, plugin.ViaRCON)
	armed := apptest.Call[observe.AwaitedEvents](app, "wait_for_event", args{
		"actions": []string{"server_cvar"}, "fields": []string{"cvarname", "cvarvalue"}, "timeoutMs": 0,
	})
	game.Console("mock_event server_cvar cvarname sv_password cvarvalue opensesame")
	if got := apptest.EventTexts(app.AwaitEvents(armed.Cursor, "server_cvar").Events, "cvarvalue"); got != "[10 bytes]" {
		t.Errorf("cvarvalue = %q", got)
	}
	expectNotStored(app, "opensesame")
}
