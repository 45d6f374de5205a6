package players_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestPermanentBanWarns(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	warnOfRestarts(t, app)
}

func TestLivePermanentBanWarns(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		warnOfRestarts(t, app)
	})
}

func warnOfRestarts(t *testing.T, app *apptest.App) {
	app.Plant("cfg/bans.cfg", "\uFEFFEXEC \"Banned_User\"\r\n")
	app.Plant("cfg/binary.cfg", "\xFF\xFEe\x00x\x00")
	for serverCfg, want := range map[string]string{
		"log on":                  "because no cfg file",
		"// exec banned_user.cfg": "because no cfg file",
		"exec banned_ip.cfg":      "because no cfg file",
		"exec server":             "could not be checked",
		"exec banned_user.cfg":    "",
		"exec gone; exec bans":    "",
	} {
		app.Plant("cfg/server.cfg", serverCfg)
		got := apptest.Call[players.Moderation](app.As("moderator"), "moderate", args{"action": "ban", "steamid": "[U:1:7]", "minutes": 0, "confirm": true})
		if !got.OK || !strings.Contains(got.Warning, want) || strings.Contains(got.Warning, "exec banned_user.cfg") != (want != "") {
			t.Errorf("with %q, the ban gives %+v", serverCfg, got)
		}
	}
}

func TestLiveTheBanFileKeepsWhatTheGameHasNotLoaded(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	app, game := apptest.Live(t, plugin.ViaRCON)
	moderate := func(action string, account int, more args) {
		t.Helper()
		more["action"], more["steamid"], more["confirm"] = action, fmt.Sprintf("[U:1:%d]", account), true
		if got := apptest.Call[players.Moderation](app.As("moderator"), "moderate", more); !got.OK || strings.Contains(got.Warning, "could not be changed") {
			t.Errorf("%v gives %+v", more, got)
		}
	}
	const saved = "\uFEFFbanid 0 [U:1:700]\r\n// Caf\xE9\r\nbanid 0.0 STEAM_0:1:350"
	file := app.Plant("cfg/banned_user.cfg", saved)
	if got := apptest.Call[players.BanList](app, "list_bans", nil); got.Count != 0 || !strings.Contains(got.Note, "has 2 more that the game has not loaded") {
		t.Errorf("the bans are %+v", got)
	}
	moderate("ban", 702, args{"minutes": 0})
	app.FileIs(file, saved+"\r\nbanid 0 [U:1:702]\r\n")
	moderate("unban", 702, args{})
	app.FileIs(file, saved+"\r\n")
	moderate("ban", 701, args{"minutes": 60})
	app.FileIs(file, "\uFEFFbanid 0 [U:1:700]\r\n// Caf\xE9\r\n")

	// Once all are loaded the game writes the file, which must not make a shortened ban permanent again.
	game.Console("banid 0 [U:1:700]")
	moderate("ban", 703, args{"minutes": 0})
	moderate("ban", 700, args{"minutes": 60})
	if text := apptest.FileText(t, file); strings.Contains(text, "700") || !strings.Contains(text, "703") {
		t.Errorf("the file holds %q", text)
	}
}

func TestAnUnreadableBanListIsNotAnEmptyOne(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Handle("listid", func([]string) string { return "" })
	app.Refuses("moderate", args{"action": "unban", "steamid": "[U:1:7]"}, router.PreconditionFailed, "printed no ban list")
}

func TestAForgedRow(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	forgeARow(t, app, game)
}

func TestLiveForgedRow(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	forgeARow(t, app, game)
}

func forgeARow(t *testing.T, app *apptest.App, game joinable) {
	victim := game.Join(1, 2, "victim")
	game.Join(2, 2, fmt.Sprintf("\n# %d \"x", victim))
	ban := args{"action": "ban", "steamid": "[U:1:2]", "minutes": 5, "confirm": true}
	state := func() plugin.State { return apptest.Call[plugin.State](app, "get_live_state", nil) }
	apptest.Eventually(t, "Steam confirms the forger", func() bool { return state().Players[1].SteamID != "" })

	game.Console("sm plugins unload mcp_bridge")
	if got := state(); got.Doubt == "" || len(got.Players) != 2 || got.Players[1].UserID == victim {
		t.Errorf("the state is %+v", got)
	}
	app.Refuses("moderate", ban, router.PreconditionFailed, "imitate a row")

	game.Console("sm plugins load mcp_bridge")
	if got := apptest.Call[players.Moderation](app, "moderate", ban); !got.OK || len(state().Players) != 1 || state().Players[0].UserID != victim {
		t.Errorf("with the bridge the ban gives %+v, and leaves %+v", got, state())
	}
}

func TestAGameWithOlderSteamIDs(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Console("sm plugins unload mcp_bridge")
	rows := []string{`#  7 "Ann" STEAM_1:0:501 00:09 50 0 active`, `#  8 "Bob" STEAM_1:1:9 00:09 50 0 active`}
	game.Handle("status", func([]string) string {
		return fmt.Sprintf("map     : cp_well\nplayers : %d (24 max)\n\n%s\n", len(rows), strings.Join(rows, "\n"))
	})
	game.Handle("kickid", func([]string) string { rows = rows[1:]; return "" })

	for _, c := range []struct {
		input args
		want  string
	}{
		{args{"action": "ban", "steamid": "[U:1:1002]", "minutes": 5}, `banid 5 STEAM_1:0:501; kickid 7 "Banned by an admin"`},
		{args{"action": "ban", "steamid": "STEAM_0:1:3", "minutes": 5}, "banid 5 STEAM_1:1:3"},
		{args{"action": "unban", "steamid": "[U:1:1002]"}, "removeid STEAM_1:0:501; writeid"},
		{args{"action": "kick", "steamid": "STEAM_1:1:9"}, `kickid 8 "Kicked by an admin"`},
	} {
		c.input["confirm"] = true
		if got := apptest.Call[players.Moderation](app, "moderate", c.input); !got.OK || !slices.Contains(game.Commands(), c.want) {
			t.Errorf("%v gives %+v, want the line %s", c.input, got, c.want)
		}
	}
}
