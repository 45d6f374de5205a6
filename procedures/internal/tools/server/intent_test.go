package server_test

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestIntentThatTimesOutIsNotSentAgain(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	game := apptest.Simulate(t, &config.ServerConfig, plugin.ViaSocket)
	apptest.UseRCON(t, &config.ServerConfig, game.RCONAddress, game.RCONPassword)
	app := apptest.Start(t, config)
	app.AwaitCarrier(plugin.ViaSocket)

	game.Ignore("slow")
	app.Refuses("send_intent", args{"action": "slow", "timeoutMs": 1500}, router.Timeout, "utcome unknown")
	if sent := slices.DeleteFunc(game.Actions(), func(action string) bool { return action != "slow" }); len(sent) != 1 {
		t.Errorf("it was sent %d times", len(sent))
	}
	app.Refuses("send_intent", args{"action": "ping", "timeoutMs": 60001}, router.BadRequest, "timeoutMs: must be at most 60000")
}

func TestIntentsFlipTheToolsSwitches(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	for _, test := range []struct{ action, state, tool string }{
		{"record_events", "recording", "get_event_log"},
		{"capture_errors", "capturing", "get_errors"},
	} {
		got := apptest.Call[args](app, "send_intent", args{"action": test.action, "payload": args{"enabled": false}})
		if diff := cmp.Diff(args{"ok": true, "data": args{test.state: false}}, got); diff != "" {
			t.Error(diff)
		}
		if state := apptest.Call[args](app, test.tool, nil)[test.state]; state != false {
			t.Errorf("after %s, %s says %s: %v", test.action, test.tool, test.state, state)
		}
		app.Refuses("send_intent", args{"action": test.action}, router.BadRequest, "payload.enabled")
	}
}

func TestAnOversizedRequestIsRefusedUnread(t *testing.T) {
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	line := strings.Repeat("sm_rcon sm_rcon sm_rcon echo;", 1000) + "quit"
	app.Refuses("rcon_exec", args{"command": line}, router.BadRequest, "limit is 510 bytes")
	app.Refuses("send_intent", args{"action": plugin.ActionConsole, "payload": args{"command": line}}, router.BadRequest, "limit is 510 bytes")
	app.Refuses("send_intent", args{"action": plugin.ActionPing, "payload": args{"pad": line}}, router.BadRequest, "limit is 8192 bytes")

	huge := `{"pad":[` + strings.Repeat("0,", 7<<19) + `0]}`
	for tool, input := range map[string]string{
		"send_intent": `{"action":"ping","payload":` + huge + `}`,
		"reproduce":   `{"scenario":"spawn_bot","params":` + huge + `}`,
	} {
		// Decoding the list would allocate for each of its 3.6 million items.
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := app.Try(tool, input)
		runtime.ReadMemStats(&after)
		if err == nil || router.AsError(err).Code != router.PayloadTooLarge || after.Mallocs-before.Mallocs > 100_000 {
			t.Errorf("%s gives %v after %d allocations", tool, err, after.Mallocs-before.Mallocs)
		}
	}
	if sent := game.Commands(); len(sent) > 0 {
		t.Errorf("the game got %.100q", sent)
	}
}
