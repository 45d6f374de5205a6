package admins_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/admins"
)

// witness tells what rights a player really has, and can be a second source of admins.
const witness = `
bool g_Grants;
public void OnPluginStart() { RegServerCmd("rights_of", RightsOf); RegServerCmd("grant_too", GrantToo); }
Action RightsOf(int args) {
	AdminId id = GetUserAdmin(GetClientOfUserId(GetCmdArgInt(1)));
	if (id == INVALID_ADMIN_ID) PrintToServer("none"); else PrintToServer("%d/%d", id.GetFlags(Access_Effective), id.ImmunityLevel);
	return Plugin_Handled;
}
Action GrantToo(int args) { g_Grants = true; return Plugin_Handled; }
public void OnRebuildAdminCache(AdminCachePart part) {
	if (!g_Grants || part != AdminCache_Admins) return;
	AdminId id = FindAdminByIdentity("steam", "[U:1:33]");
	if (id == INVALID_ADMIN_ID) { id = CreateAdmin("a \"quoted\" name"); id.BindIdentity("steam", "[U:1:33]"); }
	id.SetFlag(Admin_Slay, true);
}`

func live(t *testing.T, via plugin.Carrier) (*apptest.App, *plugintest.Live) {
	plugintest.RequireMock(t)
	app, game := apptest.Live(t, via)
	if !app.Runs("admin-flatfile.smx") {
		t.Skip("the server does not run admin-flatfile.smx")
	}
	app.Plant(groupsFile, groups)
	game.Install("witness", witness)
	game.Load("witness")
	return app, game
}

func TestLiveAPlayerGainsAndLosesRights(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := live(t, via)
		player := game.Join(33, 2, "Ann")
		has := func(want string) {
			t.Helper()
			apptest.Eventually(t, "the player has "+want, func() bool { return strings.TrimSpace(game.Console(fmt.Sprint("rights_of ", player))) == want })
		}
		change := func(input args, want string) admins.Changed {
			t.Helper()
			got := set(app, input)
			if !got.OK {
				t.Fatalf("%v gives %+v", input, got)
			}
			has(want)
			return got
		}
		for _, file := range []string{simpleFile, detailedFile} {
			path := filepath.Join(game.GameDir, file)
			stock := "\uFEFF" + strings.TrimSuffix(strings.ReplaceAll(strings.ReplaceAll(apptest.FileText(t, path), "\r", ""), "\n", "\r\n"), "\r\n")
			app.Plant(file, stock)
			change(args{"identity": "76561197960265761", "name": "Ann; {é} // */", "flags": "ban", "immunity": 5, "file": filepath.Base(file)}, "8/5")
			change(args{"identity": "STEAM_1:1:16", "groups": []string{"Mods"}}, "14/10")
			change(args{"identity": "[U:1:33]", "password": "a;b //c"}, "none")
			change(args{"identity": "[U:1:33]", "password": "", "flags": ""}, "6/10")
			removed := change(args{"identity": "[U:1:33]", "remove": true}, "none")
			app.FileIs(path, stock)

			apptest.Call[args](app, "history.undo", args{"id": removed.HistoryID})
			if got := list(app).Admins; len(got) != 1 || *got[0].InEffect || got[0].Name != "Ann; {é} // */" {
				t.Errorf("after an undo: %+v", got)
			}
			if got := apptest.Call[admins.Outcome](app, "admins.reload", nil); !got.OK {
				t.Errorf("a reload gives %+v", got)
			}
			has("6/10")
			change(args{"identity": "[U:1:33]", "remove": true}, "none")
		}
		if apptest.Exists(filepath.Join(game.GameDir, "addons/sourcemod/data/admin_cache_dump.txt")) {
			t.Error("the dump, with its passwords, is left behind")
		}
	})
}

func TestLiveWhatDoesNotTakeEffectIsNotOK(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := live(t, via)
		ann := func(flags string) args { return args{"identity": "[U:1:33]", "flags": flags} }
		remove := args{"identity": "[U:1:33]", "remove": true}
		set(app, ann("a"))

		game.Console("sm plugins unload admin-flatfile")
		wantSaved(t, set(app, ann("b")), "changed", "admin-flatfile.smx")
		if got := list(app); !strings.Contains(got.Admins[0].Problem, "the game gives this admin reservation") || len(got.Notes) != 1 {
			t.Errorf("with no reader, the game must keep the admins that it has: %+v", got)
		}
		game.Load("admin-flatfile")

		game.Console("sm plugins unload basecommands")
		wantSaved(t, set(app, remove), "removed", "basecommands.smx")
		game.Load("basecommands")
		if got := set(app, remove); !got.OK || got.Change != "none" {
			t.Errorf("a repeated removal gives %+v", got)
		}

		game.Console("grant_too")
		wantSaved(t, set(app, ann("b")), "added", "gives this admin generic, slay")
		wantSaved(t, set(app, remove), "removed", "still has this admin, with slay")
		if got := list(app); got.Count != 0 || len(got.Others) != 1 || got.Others[0].Name != `a "quoted" name` {
			t.Errorf("with another source: %+v", got)
		}

		game.Kill()
		wantSaved(t, set(app, args{"identity": "[U:1:34]", "flags": "c"}), "added", "when the game starts")
		game.Restart()
		app.AwaitCarrier(via)
		if got := list(app).Admins; len(got) != 1 || got[0].InEffect == nil || !*got[0].InEffect {
			t.Errorf("after a start: %+v", got)
		}
	})
}

// Each round writes odd files, and SourceMod must hold just the admins that we read in them.
func TestLiveWeReadTheFilesAsSourceModDoes(t *testing.T) {
	t.Parallel()
	app, game := live(t, plugin.ViaRCON)
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	word := func(choices ...string) string {
		return fmt.Sprintf(pick(`"%s"`, `"%s"`, `"%s"`, `%s`), pick(choices...))
	}
	agreed := 0
	for round := range 150 {
		simple, detailed := pick("", "\uFEFF")+"// top\n", pick("", "\uFEFF")+pick("Admins\n{\n", `"Admins" {`+"\n", "/* x */ Admins /* y */ {\n")
		for range 6 {
			simple += pick("", " ", "\t", "//", ";") + word("STEAM_0:1:16", "STEAM_1:0:5", "[U:1:33]", "[U:1:7]", "!10.0.0.1", "Ren\xe9", "a;b", "a/b") + pick(" ", "\t\t") +
				word("z", "abc", "5:d", "200", "7e", "$f", "3:$", "", "@Mods", "50:@Mods", "bXy") + pick("", "", " "+word("pw", "", "p w", "p//w")) +
				pick("", " ", " // Ann", ";x", " //"+strings.Repeat(" long", 60)) + "\n"
		}
		for range 3 {
			detailed += word("Ann", "Bob") + pick("\n", " ") + "{\n\"auth\" \"steam\"\n\"identity\" \"" + pick("STEAM_0:1:16", "76561197960265761", "[U:1:7]", "[U:1:8]", "BOT") + "\"\n"
			for range random.IntN(5) {
				detailed += pick(`"flags" `+word("a", "zq", "b c"), `"group" "`+pick("Mods", "Full Admins", "None")+`"`, `"immunity" `+word("4", "120", "x"),
					`"password" "`+pick("pw", "", `a\\b`, `a\"b`)+`"`, "own\n{\n\"flags\" \"m\"\n}", `/* "flags" "n" */`, `"Flags" "o"`) + pick("", "", " // x") + "\n"
			}
			detailed += pick("}\n", "}\n", "}\n", "}\n", "}\n", "}\n", "}\n", "\"a\" \"b\" }\n")
		}
		newline := pick("\n", "\r\n")
		app.Plant(simpleFile, strings.ReplaceAll(strings.TrimSuffix(simple, pick("", "\n")), "\n", newline))
		app.Plant(detailedFile, strings.ReplaceAll(detailed+"}", "\n", newline))
		game.Console("sm_reloadadmins")

		got := list(app)
		for _, a := range got.Admins {
			if a.InEffect == nil || !*a.InEffect {
				t.Fatalf("round %d: %+v in %q and %q", round, a, simple, detailed)
			}
			agreed++
		}
		if got.Others != nil {
			t.Fatalf("round %d: we missed %+v in %q and %q", round, got.Others, simple, detailed)
		}
	}
	if agreed < 300 {
		t.Errorf("only %d admins were compared", agreed)
	}
}
