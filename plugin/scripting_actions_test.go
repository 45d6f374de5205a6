package plugin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

func TestLiveBridgeNamesABadArgument(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	for _, test := range []struct{ action, payload, want string }{
		{"dance%s", "{}", "Unknown action: dance%s"},
		{"ping", "[]", "payload: must be an object"},
		{"console", "{}", "command: must be a string"},
		{"console", `{"command":"a\u0000b"}`, "without NUL"},
		{"record_events", `{"enabled":1}`, "enabled: must be true or false"},
		{"complete", `{"prefix":"","limit":501}`, "limit: must be a whole number from 1 to 500"},
		{"complete", `{"prefix":"","limit":1.5}`, "limit: must be"},
		{"complete", `{"prefix":"","limit":4294967297}`, "limit: must be"},
		{"cvar_info", `{"name":"no%d"}`, "There is no cvar named no%d"},
		{"cvar_info", `{"name":"echo"}`, "echo is a command"},
		{"reproduce", `{"scenario":"x"}`, "Known scenarios: force_round_start, spawn_bot"},
		{"reproduce", `{"scenario":"spawn_bot","params":3}`, "params: must be an object"},
		{"reproduce", `{"scenario":"spawn_bot","params":{"count":0}}`, "count: must be"},
		{"dump_plugin_state", `{"plugin":"nope"}`, "nope.smx is not running"},
		{"dump_plugin_state", `{"plugin":"basechat"}`, "exposes no state"},
		{"hook_event", `{"name":"no_such_event"}`, "no event named no_such_event"},
		{"hook_event", `{"name":"Player_Hurt"}`, "name: must be lower-case"},
		{"hook_event", `{"name":"player_connect","fields":{"Address":"string"}}`, "never hold a player's address"},
		{"hook_event", `{"name":"player_hurt","fields":{"a":"long"}}`, "fields.a: must be string, int"},
		{"hook_event", `{"name":"player_hurt","fields":{"a\"":"int"}}`, "fields: a name must be"},
		{"hook_event", `{"name":"player_hurt","fields":["a"]}`, "fields: must be an object"},
	} {
		wantReplyError(t, h.call(test.action, test.payload), test.want)
	}
	wantReplyData(t, h.call("capture_errors", `{"enabled":true}`), `{"capturing":true}`)
	wantReplyData(t, h.call("record_events", `{"enabled":false}`), `{"recording":false}`)
}

func TestLiveBridgePingShowsThatFramesStopped(t *testing.T) {
	t.Parallel()
	b := linkToBridge(t, rconOnly)
	type pong struct {
		Frames, SinceFrameMs int
		Hibernating          bool
	}
	ping := func() pong { return replyData[pong](t, b.call("ping", "{}")) }
	until(t, "a frame has run", func() bool { return ping().Frames > 0 })
	if ping().Hibernating {
		t.Error("a waking server is reported as hibernating")
	}
	b.Console("mock_frames 0")
	stopped := ping()
	until(t, "the gap shows", func() bool { return ping().SinceFrameMs > 200 })
	if later := ping(); later.Frames != stopped.Frames || later.Hibernating {
		t.Errorf("got %+v after %+v", later, stopped)
	}
}

func TestLiveBridgeListsPlayers(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		const humans = 22
		cutName := strings.Repeat("a", 30) + "\xc3"
		first, second := b.Join(1, 2, `A's "B" %s`), b.Join(2, 3, cutName)
		for account := range uint32(humans - 2) {
			b.Join(10+account, 1, strings.Repeat("é", 15))
		}
		bot := b.Join(0, 3, "Bot")
		b.Console(fmt.Sprint("sm_gag #", first))

		var state plugin.State
		until(t, "Steam confirms the id", func() bool {
			state = replyData[plugin.State](t, b.call("query_state", "{}"))
			return state.Players[1].SteamID != ""
		})
		if state.Map != "ctf_2fort" || state.MaxPlayers != 24 || state.Humans != humans || state.Bots != 1 || len(state.Players) != humans+1 {
			t.Fatalf("state = %+v", state)
		}
		want := []plugin.Player{
			{
				UserID: first, Client: 1, Name: `A's "B" %s`, SteamID: "[U:1:1]", Team: 2, TeamName: "RED",
				Alive: true, InGame: true, Ping: 50, Address: "198.51.100.2", Gagged: true,
			},
			{
				UserID: second, Client: 2, Name: cutName[:30], SteamID: "[U:1:2]", Team: 3, TeamName: "BLU",
				Alive: true, InGame: true, Ping: 50, Address: "198.51.100.3",
			},
			{UserID: bot, Client: humans + 1, Name: "Bot", SteamID: "BOT", Team: 3, TeamName: "BLU", Bot: true, Alive: true, InGame: true},
		}
		got := []plugin.Player{state.Players[0], state.Players[1], state.Players[humans]}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(plugin.Player{}, "ConnectedSeconds")); diff != "" {
			t.Errorf("players (-want +got):\n%s", diff)
		}

		b.Console("sm plugins unload basecomm")
		if data := string(b.call("query_state", "{}").Data); !strings.Contains(data, "userid") || strings.Contains(data, "gagged") {
			t.Errorf("without basecomm: %s", data)
		}
	})
}

func TestLiveBridgeDescribesPluginsAndCvars(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		loadProbe(t, b.Live)
		plugins := replyData[struct{ Plugins []plugin.PluginInfo }](t, b.call("list_plugins", "{}")).Plugins
		if !slices.Contains(plugins, plugin.PluginInfo{File: "probe.smx", Name: `Probe "é"`, Version: "2.5", Author: "tests", Status: "running"}) {
			t.Errorf("plugins = %+v", plugins)
		}

		b.Console("probe_speed 2")
		wantReplyData(t, b.call("cvar_info", `{"name":"PROBE_speed"}`), `{"name":"probe_speed","value":"2","default":"1.5",
			"min":-0.5,"max":10,"flags":["notify"],"description":"How \"fast\"","plugin":"probe.smx"}`)
		if gravity := replyData[map[string]any](t, b.call("cvar_info", `{"name":"sv_gravity"}`)); gravity["plugin"] != nil || gravity["min"] != nil {
			t.Errorf("sv_gravity = %v", gravity)
		}

		wantReplyData(t, b.call("complete", `{"prefix":"PROBE_s"}`),
			`{"truncated":false,"names":[{"name":"probe_speed","command":false},{"name":"probe_state","command":true}]}`)
		b.Console("probe_cvars 3000")
		wantReplyData(t, b.call("complete", `{"prefix":"many","limit":1}`), `{"truncated":true,"names":[{"name":"many_0000","command":false}]}`)
		many := replyData[struct {
			Names     []struct{ Name string }
			Truncated bool
		}](t, b.call("complete", `{"prefix":"many_1","limit":500}`))
		if len(many.Names) != 500 || !many.Truncated {
			t.Fatalf("got %d names, truncated=%t", len(many.Names), many.Truncated)
		}
		for i, entry := range many.Names {
			if entry.Name != fmt.Sprint("many_", 1000+i) {
				t.Fatalf("name %d is %s", i, entry.Name)
			}
		}
	})
}

func TestLiveBridgeCompletesWhileAPluginUnloads(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	loadProbe(t, h.Live)
	h.Console("probe_cvars 9000")
	h.write(append(intentFrame("unload", "plugins", `{"op":"unload","name":"probe"}`), intentFrame("complete", "complete", `{"prefix":"probe_"}`)...))
	for range 2 {
		if id, reply := h.result(); id == "complete" {
			wantReplyData(t, reply, `{"truncated":false,"names":[{"name":"probe_speed","command":false}]}`)
		}
	}
}

func TestLiveBridgeConfirmsScenarios(t *testing.T) {
	bridgeOnEachCarrier(t, func(t *testing.T, b *linkedBridge) {
		wantReplyData(t, b.call("reproduce", `{"scenario":"force_round_start"}`), `{"scenario":"force_round_start","command":"mp_restartgame 1"}`)
		b.wantEvent("round_start", "{}")

		type spawn struct {
			Requested, Spawned int
			Bots               []struct{ UserID int }
		}
		earlier := b.Join(0, 2, "Earlier")
		got := replyData[spawn](t, b.call("reproduce", `{"scenario":"spawn_bot","params":{"count":2}}`))
		if got.Spawned != 2 || len(got.Bots) != 2 || got.Bots[0].UserID != earlier+1 || got.Bots[1].UserID != earlier+2 {
			t.Errorf("got %+v", got)
		}

		full := b.call("reproduce", `{"scenario":"spawn_bot","params":{"count":32}}`)
		wantReplyError(t, full, "21 of 32 bots joined")
		if got := decodeAs[spawn](t, full.Data); got.Requested != 32 || len(got.Bots) != 21 {
			t.Errorf("got %+v", got)
		}
	})
}
