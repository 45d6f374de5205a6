package players_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func joinConfirmed(app *apptest.App, game joinable, account uint32, name string) (userID int) {
	app.T.Helper()
	userID = game.Join(account, 2, name)
	apptest.Eventually(app.T, "Steam confirms "+name, func() bool {
		return slices.ContainsFunc(apptest.Call[plugin.State](app, "get_live_state", nil).Players, func(p plugin.Player) bool {
			return p.UserID == userID && p.SteamID != ""
		})
	})
	return userID
}

// expectBans takes each ban as "KEEPER TARGETNAME|REASON|BY|MINUTES unknown:FIELDS".
func expectBans(app *apptest.App, input any, want ...string) players.BanList {
	app.T.Helper()
	list := apptest.Call[players.BanList](app, "list_bans", input)
	var got []string
	for _, b := range list.Bans {
		line := fmt.Sprintf("%s %s%s%s|%s|%s|%d unknown:%s", b.Keeper, b.SteamID, b.Address, b.Name, b.Reason, b.By, b.Minutes, strings.Join(b.Unknown, ","))
		got = append(got, strings.TrimSuffix(line, " unknown:"))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		app.T.Fatalf("list_bans %v, with the note %q (-want +got):\n%s", input, list.Note, diff)
	}
	return list
}

func TestListBans(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	if list := expectBans(app, nil); !list.Complete || list.SourceBans {
		t.Errorf("with no bans, the list is %+v", list)
	}
	game.Join(9, 2, "Émile")
	game.Console("banid 60 [U:1:9]")
	apptest.Call[any](app, "moderate", args{"action": "ban", "userid": game.Join(4, 2, "Ann"), "minutes": 30, "reason": "mic spam", "confirm": true})
	const ann, emile = "engine [U:1:4]Ann|mic spam|owner|30", "engine [U:1:9]Émile|||60 unknown:reason,by,at,until"
	if b := expectBans(app.As("moderator"), nil, ann, emile).Bans[0]; b.Until.Sub(b.At) != 30*time.Minute || time.Since(b.At) > time.Hour {
		t.Errorf("the ban is %+v", b)
	}
	expectBans(app, args{"player": "éM"}, emile)
	expectBans(app, args{"player": "STEAM_0:0:2"}, ann)
	expectBans(app, args{"offset": 1}, emile)
	app.As("viewer").Refuses("list_bans", nil, router.Forbidden, "")

	game.Console("banid 0 [U:1:4]") // another ban, of which nothing is known
	expectBans(app, args{"player": "ann"}, "engine [U:1:4]Ann|||0 unknown:reason,by,at")

	game.Handle("listid", func([]string) string { return "" })
	if list := expectBans(app, nil); list.Complete || !strings.Contains(list.Note, "printed no ban list") {
		t.Errorf("an unreadable list is %+v", list)
	}
}

func TestWhyOutlastsTheEvents(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	apptest.Call[any](app, "moderate", args{"action": "ban", "userid": game.Join(4, 2, "Ann"), "minutes": 0, "reason": "aimbot", "confirm": true})
	if err := events.Prune(t.Context(), storeOf(app), time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	expectBans(app, nil, "engine [U:1:4]Ann|aimbot|owner|0")
	if found := find(app, "ann"); found.Count != 1 || len(found.Players[0].Bans) != 1 {
		t.Errorf("by her name, the answer is %+v", found)
	}
}

const inGameAdmin = `#include <sourcemod>
public void OnPluginStart() { RegServerCmd("as_admin", Run); }
public void OnClientAuthorized(int client) { PrintToServer("%N is authorized", client); }
Action Run(int args) {
	char line[256];
	GetCmdArg(2, line, sizeof(line));
	int admin = GetClientOfUserId(GetCmdArgInt(1));
	SetUserFlagBits(admin, ADMFLAG_ROOT);
	FakeClientCommand(admin, "%s", line);
	return Plugin_Handled;
}`

func TestLiveWhatAdminsDoInTheGame(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	game.Install("admin", inGameAdmin)
	game.Load("admin")
	boss := joinConfirmed(app, game, 2, "Boss")
	do := func(format string, values ...any) {
		game.Console(fmt.Sprintf(`as_admin %d "%s"`, boss, fmt.Sprintf(format, values...)))
	}
	ann := joinConfirmed(app, game, 4, `Ann" kicked "`)
	do("sm_gag #%d", ann)
	do("sm_kick #%d too loud", ann)
	apptest.Eventually(t, "Ann is gone", func() bool { return !*find(app, "[U:1:4]").Players[0].Online })
	annie := game.Join(4, 2, "Annie")
	game.WaitForOutput("Annie is authorized") // or SourceMod would ban her address
	do("sm_ban #%d 45 came back", annie)
	do("sm_banip 203.0.113.5 0 bots")
	game.Console("sm_addban 0 [U:1:6] by hand")
	apptest.Eventually(t, "the bans are listed", func() bool { return apptest.Call[players.BanList](app, "list_bans", nil).Count == 3 })

	expectBans(app, args{"player": "annie"}, "engine [U:1:4]Annie|came back|Boss [U:1:2]|45")
	expectBans(app, args{"player": "[U:1:6]"}, "engine [U:1:6]|by hand|the console or a plugin|0 unknown:name")
	if all := apptest.Call[players.BanList](app, "list_bans", nil).Bans; !slices.ContainsFunc(all, func(b players.Ban) bool { return b.Address == "203.0.113.5" && b.Reason == "bots" }) {
		t.Errorf("the ban of an address is not among %+v", all)
	}
	expectSanctions(t, find(app, "annie").Players[0], "game ban by Boss [U:1:2]: came back", "game kick by Boss [U:1:2]: too loud", "game gag by Boss [U:1:2]: ")
	expectSanctions(t, find(app, "boss").Players[0])

	for _, search := range []args{{"player": "boss"}, {"player": "[U:1:2]"}, {"text": "203.0.113"}} {
		search["actions"] = []string{events.PlayerModerated}
		count := func(role string) int {
			return apptest.Call[observe.EventLog](app.As(role), "get_event_log", search).Count
		}
		if count("viewer") != 0 || count("moderator") == 0 {
			t.Errorf("%v finds %d for a viewer and %d for a moderator", search, count("viewer"), count("moderator"))
		}
	}
	app.ExpectErrors(nil, "")
}
