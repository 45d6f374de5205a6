package players_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type sourceBansGame struct {
	*plugintest.Live
	app *apptest.App
}

func withSourceBans(t *testing.T, via plugin.Carrier) sourceBansGame {
	app, game := apptest.Live(t, via)
	if reply := game.Console("sm exts load dbi.sqlite"); !strings.Contains(reply, "Loaded extension") {
		t.Skip("this SourceMod has no SQLite driver: " + reply)
	}
	app.Plant("addons/sourcemod/configs/databases.cfg", "\"Databases\"\n{\n\"sourcebans\"\n{\n\"driver\" \"sqlite\"\n\"database\" \"stand-in\"\n}\n}\n")
	app.Plant("addons/sourcemod/configs/sourcebans/sourcebans.cfg", "\"SourceBans\"\r\n{\r\n\"Config\"\r\n{\r\n\"DatabasePrefix\" \"my\"\r\n}\r\n}\r\n")
	game.Console("sm_reload_databases; sm plugins unload basebans")
	game.Install("renamed", apptest.FileText(t, "testdata/sourcebans_stand_in.sp"))
	game.Load("renamed")
	return sourceBansGame{game, app}
}

func (g sourceBansGame) sql(query string) {
	g.app.T.Helper()
	if reply := g.Console(`stand_in_sql "` + query + `"`); !strings.Contains(reply, "done") {
		g.app.T.Fatalf("%s: %s", query, reply)
	}
}

// expect makes a call that must succeed, or fail with the given words.
func (g sourceBansGame) expect(input args, failure string) players.Moderation {
	g.app.T.Helper()
	input["confirm"] = true
	got := apptest.Call[players.Moderation](g.app, "moderate", input)
	if got.OK != (failure == "") || !strings.Contains(got.Error, failure) {
		g.app.T.Fatalf("%v gives %+v, want the failure %q", input, got, failure)
	}
	return got
}

func TestLiveSourceBans(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		g := withSourceBans(t, via)
		g.sql(`INSERT INTO my_bans (authid, name, reason, aid, created) VALUES ('STEAM_1:1:10', 'O''Web 100%', 'aimbot', 1, 9), ('STEAM_1:1:10', 'Twice', '', 5, 9)`)
		g.sql(`INSERT INTO my_bans (authid, length, ends, RemoveType) VALUES ('STEAM_0:0:8', 60, 9, NULL), ('STEAM_0:0:9', 0, 0, 'U')`)
		g.sql(`INSERT INTO my_bans (type, ip, reason, aid, created) VALUES (1, '203.0.113.5', 'bots', 1, 9)`)
		g.Console("banid 5 STEAM_0:1:3")
		ann := joinConfirmed(g.app, g, 4, "Ann")

		if list := apptest.Call[players.BanList](g.app, "list_bans", nil); !list.Complete {
			t.Fatal(list.Note)
		}
		g.Console("stand_in_refuses 1")
		g.expect(args{"action": "ban", "userid": ann, "minutes": 30}, "refused: This player has not been verified")
		g.expect(args{"action": "ban", "steamid": "[U:1:7]", "minutes": 0}, "refused: You can not add a ban")
		g.expect(args{"action": "unban", "steamid": "[U:1:21]"}, "refused: You can not unban")
		g.Console("stand_in_refuses 0")

		g.expect(args{"action": "ban", "userid": ann, "minutes": 30, "reason": "mic spam"}, "")
		if got := g.expect(args{"action": "ban", "steamid": "[U:1:7]", "minutes": 0, "reason": "it's; quit // ü"}, ""); got.Warning != "" {
			t.Errorf("a ban in the database has the warning %q", got.Warning)
		}
		g.app.Refuses("moderate", args{"action": "ban", "steamid": "[U:1:7]", "minutes": 5}, router.Conflict, "already")
		expectBans(g.app, nil,
			"engine [U:1:7]|||5 unknown:name,reason,by,at,until",
			"sourcebans [U:1:7]|it's; quit // ü|owner|0 unknown:name",
			"sourcebans [U:1:4]Ann|mic spam|owner|30",
			"sourcebans 203.0.113.5|bots|webadmin|0 unknown:name",
			"sourcebans [U:1:21]Twice|||0 unknown:by",
			"sourcebans [U:1:21]O'Web 100%|aimbot|webadmin|0")
		expectBans(g.app, args{"player": "o'web 100%"}, "sourcebans [U:1:21]O'Web 100%|aimbot|webadmin|0")
		expectBans(g.app, args{"player": "%%"})
		if page := expectBans(g.app, args{"offset": 2, "limit": 1}, "sourcebans [U:1:4]Ann|mic spam|owner|30"); !page.More || !page.Complete || !page.SourceBans {
			t.Errorf("the page is %+v", page)
		}

		g.expect(args{"action": "unban", "steamid": "[U:1:7]"}, "")
		expectBans(g.app, args{"player": "[U:1:7]"})
		g.expect(args{"action": "unban", "steamid": "[U:1:21]"}, "1 more; unban again")
		g.expect(args{"action": "unban", "steamid": "[U:1:21]"}, "")
		g.app.Refuses("moderate", args{"action": "unban", "steamid": "[U:1:21]"}, router.NotFound, "neither")

		g.sql(`ALTER TABLE my_bans RENAME TO away`)
		g.expect(args{"action": "ban", "userid": joinConfirmed(g.app, g, 30, "Bob"), "minutes": 0}, "could not write to its database")
		list := expectBans(g.app, args{"player": "[U:1:4]"}, "sourcebans [U:1:4]Ann|mic spam|owner|30")
		if hidden := apptest.Call[players.BanList](g.app.As("moderator"), "list_bans", nil); list.Complete || !strings.Contains(list.Note, "my_bans") || strings.Contains(hidden.Note, "my_bans") {
			t.Errorf("without the database, an admin gets %+v and a moderator %q", list, hidden.Note)
		}
		g.app.ExpectErrors(nil, "")
	})
}

func TestLiveSourceBansWithoutTheBridge(t *testing.T) {
	t.Parallel()
	g := withSourceBans(t, plugin.ViaRCON)
	ann := joinConfirmed(g.app, g, 4, "Ann")
	g.Console("sm plugins unload mcp_bridge")
	if list := expectBans(g.app, nil); list.Complete || !strings.Contains(list.Note, "SourceBans++ keeps") {
		t.Errorf("the list is %+v", list)
	}
	g.expect(args{"action": "ban", "userid": ann, "minutes": 30}, "")
	g.expect(args{"action": "ban", "steamid": "[U:1:7]", "minutes": 0}, "")
	g.app.Refuses("moderate", args{"action": "ban", "steamid": "[U:1:7]", "minutes": 5, "confirm": true}, router.Timeout, "logged no change")
	g.expect(args{"action": "unban", "steamid": "[U:1:7]"}, "")
	expectBans(g.app, nil, "sourcebans [U:1:4]Ann|Banned by an admin|owner|30")
	g.sql(`INSERT INTO my_bans (authid) VALUES ('STEAM_1:1:10')`)
	g.expect(args{"action": "unban", "steamid": "[U:1:21]"}, "")

	// Its cvar stays behind, and must not be taken for it.
	g.Console("sm plugins unload renamed")
	if got := g.expect(args{"action": "ban", "steamid": "[U:1:9]", "minutes": 5}, ""); !strings.HasPrefix(got.Command, "banid") {
		t.Errorf("once it is unloaded, the command is %q", got.Command)
	}
}
