package players_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

type joinable interface {
	Join(account uint32, team int, name string) int
	Console(line string) string
}

func TestModerate(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Simulated(t, via)
		moderateAGame(t, app, game)
	})
}

func TestLiveModerate(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		moderateAGame(t, app, game)

		userID := game.Join(5, 2, "talker")
		game.Console("sm plugins unload basecomm")
		if got := apptest.Call[players.Moderation](app, "moderate", args{"action": "gag", "userid": userID}); got.OK || !strings.Contains(got.Error, "basecomm") {
			t.Errorf("without basecomm, gag gives %+v", got)
		}
	})
}

func moderateAGame(t *testing.T, owner *apptest.App, game joinable) {
	app := owner.As("moderator")
	state := func() plugin.State { return apptest.Call[plugin.State](app, "get_live_state", nil) }
	do := func(input args) {
		t.Helper()
		input["confirm"] = true
		if got := apptest.Call[players.Moderation](app, "moderate", input); !got.OK || got.Output != "" {
			t.Fatalf("%v gives %+v", input, got)
		}
	}

	cutName := game.Join(1, 2, strings.Repeat("a", 30)+"\xc3")
	quoter := game.Join(22202, 3, `A's "B" %s`)
	if held := apptest.Call[players.Moderation](app, "moderate", args{"action": "kick", "userid": cutName}); !held.RequiresConfirmation || held.Player.UserID != cutName {
		t.Errorf("an unconfirmed kick gives %+v", held)
	}
	if state().Humans != 2 {
		t.Fatal("a preview kicked someone")
	}
	do(args{"action": "kick", "userid": cutName, "reason": "bye; quit // %s"})
	if players := state().Players; len(players) != 1 || players[0].UserID != quoter {
		t.Fatalf("after the kick there are %+v", players)
	}

	do(args{"action": "gag", "userid": quoter})
	do(args{"action": "mute", "userid": quoter})
	do(args{"action": "ungag", "userid": quoter})
	if p := state().Players[0]; p.Gagged || !p.Muted {
		t.Errorf("the player is %+v", p)
	}
	do(args{"action": "unmute", "userid": quoter})
	do(args{"action": "say", "message": "gg; quit"})

	apptest.Eventually(t, "Steam confirms the player", func() bool { return state().Players[0].SteamID != "" })
	do(args{"action": "ban", "steamid": "STEAM_0:0:11101", "minutes": 30})
	do(args{"action": "ban", "steamid": "[U:1:2220]", "minutes": 0})
	do(args{"action": "unban", "steamid": "[U:1:2220]", "userid": 0, "reason": "", "minutes": 0, "message": "", "map": ""})
	do(args{"action": "ban", "steamid": "[U:1:2220]", "minutes": 0})
	if list := game.Console("listid"); state().Humans != 0 || !strings.Contains(list, "[U:1:22202]") {
		t.Errorf("after the ban the list is %q", list)
	}
	do(args{"action": "unban", "steamid": "76561197960287930"})
	if list := game.Console("listid"); strings.Contains(list, "[U:1:22202]") || !strings.Contains(list, "[U:1:2220]") {
		t.Errorf("after the unban the list is %q", list)
	}
	app.Refuses("moderate", args{"action": "unban", "steamid": "[U:1:22202]"}, router.NotFound, "not on the server's ban list")

	do(args{"action": "change_map", "map": "cp_badlands"})
	if got := state().Map; got != "cp_badlands" {
		t.Errorf("the map is %s", got)
	}
	do(args{"action": "change_map", "map": "cp_badlands.bsp"})
	if loads := apptest.Call[observe.RecentEvents](app, "get_recent_events", args{"actions": []string{"map_start"}}); loads.Count != 2 {
		t.Errorf("the maps that loaded are %+v", loads.Events)
	}
	if got := apptest.Call[players.Moderation](app, "moderate", args{"action": "change_map", "map": "nowhere", "confirm": true}); got.OK {
		t.Errorf("a missing map gives %+v", got)
	}
}

func TestChangeMapIsNotOKUntilAMapLoads(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Console("changelevel koth_harvest_final")
	game.Handle("changelevel", func([]string) string { return "" })
	for _, name := range []string{"koth_harvest_final", "koth_harvest"} {
		ctx, cancel := context.WithTimeout(router.WithCaller(t.Context(), app.Caller), time.Second)
		result, err := app.Router().Call(ctx, "moderate", []byte(`{"action": "change_map", "confirm": true, "map": "`+name+`"}`))
		cancel()
		if err == nil && strings.Contains(string(result), `"ok":true`) {
			t.Errorf("%s never loaded, and the result is %s", name, result)
		}
	}
}

func TestChangeMapWithoutTheBridge(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Console("sm plugins unload mcp_bridge.smx")
	change := args{"action": "change_map", "map": "pl_upward", "confirm": true}
	if got := apptest.Call[players.Moderation](app, "moderate", change); !got.OK {
		t.Errorf("another map gives %+v", got)
	}
	game.Console("sm plugins unload mcp_bridge.smx")
	app.Refuses("moderate", change, router.Timeout, "outcome unknown")
}

func TestModerateRefusesWhatCouldRunMore(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	player, bot := game.Join(1, 2, "player"), game.Join(0, 2, "bot")
	before := len(game.Commands())
	for _, test := range []struct {
		input args
		code  router.Code
		text  string
	}{
		{args{"action": "kick", "userid": player, "reason": `"; quit`}, router.BadRequest, "reason: "},
		{args{"action": "ban", "userid": player, "minutes": 1, "reason": "x\nquit"}, router.BadRequest, "reason: "},
		{args{"action": "say", "message": `x"; quit`}, router.BadRequest, "message: "},
		{args{"action": "say", "message": strings.Repeat("é", 64)}, router.BadRequest, "127 bytes"},
		{args{"action": "change_map", "map": "x;quit"}, router.BadRequest, "map: "},
		{args{"action": "change_map", "map": "x\n"}, router.BadRequest, "map: "},
		{args{"action": "ban", "steamid": "[U:1:1];quit", "minutes": 1}, router.BadRequest, "steamid: "},
		{args{"action": "kick", "steamid": "player"}, router.BadRequest, "never a target"},
		{args{"action": "say", "message": "psst", "userid": player}, router.BadRequest, "userid: say does not take it"},
		{args{"action": "gag", "userid": player, "minutes": 5}, router.BadRequest, "minutes: gag does not take it"},
		{args{"action": "kick", "userid": player, "message": "bye"}, router.BadRequest, "it takes userid, steamid, reason"},
		{args{"action": "unban", "userid": player}, router.BadRequest, "it takes steamid"},
		{args{"action": "unban"}, router.BadRequest, "steamid: is required"},
		{args{"action": "kick"}, router.BadRequest, "exactly one"},
		{args{"action": "kick", "userid": 999}, router.NotFound, "no such player"},
		{args{"action": "ban", "userid": player}, router.BadRequest, "minutes: "},
		{args{"action": "ban", "userid": bot, "minutes": 1}, router.PreconditionFailed, "SteamID"},
	} {
		test.input["confirm"] = true
		app.Refuses("moderate", test.input, test.code, test.text)
	}
	app.As("viewer").Refuses("moderate", args{"action": "say", "message": "x"}, router.Forbidden, "moderator")
	if sent := game.Commands()[before:]; len(sent) > 0 {
		t.Errorf("the game got %q", sent)
	}
}
