package plugins_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/apiindex"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// withCheckout restarts the app with a workspace named shop that has the files.
func withCheckout(app *apptest.App, files map[string]string) (_ *apptest.App, checkout string) {
	checkout = filepath.Join(app.T.TempDir(), "shop")
	for name, text := range files {
		apptest.PutFile(app.T, filepath.Join(checkout, name), text)
	}
	app.Config.Workspaces = []string{checkout}
	return app.Restart(), checkout
}

func phrases(greeting string) string { return phrasesIn("en", greeting) }

func phrasesIn(language, greeting string) string {
	return "\"Phrases\"\n{\n\"Greeting\"\n{\n\"" + language + "\" \"" + greeting + "\"\n}\n}\n"
}

const greeter = `#include <sourcemod>
#include <shop>
public Plugin myinfo = { name = "Shop", version = SHOP_VERSION };
public void OnPluginStart() {
	LoadTranslations("shop.phrases");
	RegServerCmd("shop_greet", Greet);
	// start
}
Action Greet(int args) {
	PrintToServer("%T %d", "Greeting", LANG_SERVER, PRICE);
	return Plugin_Handled;
}
`

func TestLiveAProjectInACheckoutIsEditedAppliedAndUndone(t *testing.T) {
	for layout, via := range map[string]plugin.Carrier{"addons/sourcemod/": plugin.ViaRCON, "": plugin.ViaSocket} {
		t.Run(string(via), func(t *testing.T) {
			app, game := apptest.Live(t, via)
			app.Plant("addons/sourcemod/scripting/include/shop.inc", "#error the server's copy is older\n")
			ownConfig := app.Plant("cfg/sourcemod/shop.cfg", "shop_price 9\n")
			app, checkout := withCheckout(app, map[string]string{
				layout + "scripting/shop.sp": greeter, layout + "scripting/include/shop.inc": `#define SHOP_VERSION "1"` + "\n",
				layout + "translations/shop.phrases.txt": phrases("Hello"), layout + "translations/de/shop.phrases.txt": phrasesIn("de", "Hallo"),
				layout + "gamedata/shop.games.txt": `"Games" {}`, layout + "configs/shop/items.cfg": `"Items" {}`,
				"cfg/sourcemod/shop.cfg": "shop_price 1\n", layout + "configs/.gitkeep": "",
			})
			app.AwaitCarrier(via)
			source := "shop/" + layout + "scripting/shop.sp"
			apply := func() plugins.Applied {
				return apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": source, "defines": []string{"PRICE=5"}})
			}
			greets := func(want string) {
				t.Helper()
				if got := game.Console("shop_greet"); !strings.Contains(got, want) {
					t.Errorf("the plugin says %q, want %q", got, want)
				}
			}
			changed := func(got plugins.Applied) (names []string) {
				for _, file := range got.Files {
					names = append(names, file.Action+" "+filepath.ToSlash(strings.TrimPrefix(file.Path, app.Paths.SourceMod)))
				}
				return names
			}

			first := apply()
			want := []string{"created /plugins/shop.smx", "created /translations/de/shop.phrases.txt", "created /translations/shop.phrases.txt", "created /gamedata/shop.games.txt", "created /configs/shop/items.cfg"}
			if diff := cmp.Diff(want, changed(first)); !first.OK || diff != "" || !slices.Equal(first.Kept, []string{ownConfig}) {
				t.Fatalf("%+v\n%s", first, diff)
			}
			greets("Hello 5")
			app.FileIs(ownConfig, "shop_price 9\n")

			apptest.Call[any](app, "edit_file", args{"path": "shop/" + layout + "translations/shop.phrases.txt", "old": "Hello", "new": "Welcome"})
			apptest.Call[any](app, "edit_file", args{"path": source, "old": "// start", "new": `SetFailState("broken");`})
			if broken := apply(); broken.OK || !broken.RolledBack || len(broken.Errors) == 0 || broken.Errors[0].Source.Path != filepath.Join(filepath.Dir(checkout), source) {
				t.Fatalf("%+v", broken)
			}
			greets("Hello 5")

			apptest.Call[any](app, "edit_file", args{"path": source, "old": `SetFailState("broken");`, "new": "PrintToServer(\"two\");"})
			second := apply()
			if !second.OK || !slices.Equal(changed(second), []string{"updated /plugins/shop.smx", "updated /translations/shop.phrases.txt"}) {
				t.Fatalf("%+v", second)
			}
			greets("Welcome 5")

			apptest.Call[any](app, "history.undo", args{"id": second.HistoryID})
			app.FileIs(filepath.Join(app.Paths.SourceMod, "translations", "shop.phrases.txt"), phrases("Hello"))
			if got := apptest.Call[plugins.Change](app, "reload_plugin", args{"name": "shop.sp"}); !got.OK || strings.Contains(got.Data.Output, "two") {
				t.Errorf("after the undo: %+v", got)
			}
			greets("Hello 5")
			if builds, _ := filepath.Glob(filepath.Join(checkout, layout, "*", "*.smx")); builds != nil {
				t.Errorf("the checkout holds %q", builds)
			}
		})
	}
}

func TestLiveAnOwnersConfigThatCannotBeReadStopsNoApply(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	app, checkout := withCheckout(app, map[string]string{
		"shop.sp": apptest.OnStart(""), "configs/City.mmdb": "", "configs/shared/items.cfg": "ours", "configs/shop.cfg": "ours",
	})
	configs, elsewhere := filepath.Join(app.Paths.SourceMod, "configs"), t.TempDir()
	large, folder, file := app.Plant("addons/sourcemod/configs/City.mmdb", ""), filepath.Join(configs, "shared"), filepath.Join(configs, "shop.cfg")
	apptest.PutFile(t, filepath.Join(elsewhere, "shop.cfg"), "theirs")
	if err := errors.Join(os.Truncate(filepath.Join(checkout, "configs", "City.mmdb"), 60<<20),
		os.Symlink(elsewhere, folder), os.Symlink(filepath.Join(elsewhere, "shop.cfg"), file)); err != nil {
		t.Fatal(err)
	}
	got := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": "shop/shop.sp"})
	if !got.OK || len(got.Files) != 1 || !slices.Equal(got.Kept, []string{large, folder, file}) {
		t.Errorf("%+v", got)
	}
}

func TestLiveARollbackTakesNoFileFromASiblingPlugin(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	app, _ = withCheckout(app, map[string]string{
		"scripting/bank.sp": apptest.OnStart(""), "gamedata/shared.txt": `"Games" {}`,
		"scripting/shop.sp": apptest.Versioned("doomed", ""),
	})
	var doomed sync.WaitGroup
	doomed.Go(func() {
		_, _ = app.Try("apply_plugin", args{"source": "shop/scripting/shop.sp", "watchMs": 3000})
	})
	apptest.Eventually(t, "the build runs", func() bool { return strings.Contains(game.Console("sm plugins info shop.smx"), "doomed") })
	game.Console("sm plugins unload shop.smx")
	got := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": "shop/scripting/bank.sp"})
	doomed.Wait()
	if !got.OK || !apptest.Exists(filepath.Join(app.Paths.SourceMod, "gamedata", "shared.txt")) {
		t.Errorf("the sibling lacks its gamedata: %+v", got)
	}
}

func TestLiveACheckoutsHiddenFilesCannotBeIncluded(t *testing.T) {
	t.Parallel()
	app, checkout := withCheckout(apptest.WithCompiler(t), map[string]string{".env": "TOKEN=hunter2\n", ".private/keys.inc": "hunter2 is no code\n"})
	if err := os.Symlink(".env", filepath.Join(checkout, "env.inc")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	for _, name := range []string{".env", ".private/keys.inc", "env.inc"} {
		apptest.PutFile(t, filepath.Join(checkout, "shop.sp"), "#include \""+name+"\"\n"+apptest.OnStart(""))
		if got, err := app.Try("compile", args{"source": "shop/shop.sp"}); err != nil || strings.Contains(string(got), "hunter2") || !strings.Contains(string(got), "withheld") {
			t.Errorf("including %s gives %s, %v", name, got, err)
		}
	}
	app.Refuses("compile", args{"source": "shop/shop.sp", "includeDirs": []string{"shop/.private"}}, router.Forbidden, "hidden")
	app.Refuses("compile", args{"source": "shop/shop.sp", "defines": []string{"-o/tmp/a=b"}}, router.BadRequest, "NAME=VALUE")
	app.Refuses("compile", args{"source": filepath.Join(checkout, "..", "other", "a.sp")}, router.Forbidden, "add it to workspaces in the config")
}

func TestLiveAFailedLoadNamesAllThatIsMissing(t *testing.T) {
	app, _ := apptest.Live(t, plugin.ViaRCON)
	app, _ = withCheckout(app, map[string]string{
		"include/bank.inc": "native int Bank_Get();\nnative int Bank_Maybe();\npublic SharedPlugin __pl_bank = { name = \"bank\", file = \"bank.smx\", required = 1 };\n",
		"include/curl.inc": "methodmap Curl {\nproperty int Code {\npublic native get();\n}\n}\npublic Extension __ext_curl = { name = \"cURL\", file = \"curl.ext\", autoload = 1, required = 1 };\n",
		"shop.sp": "#include <bank>\n#include <curl>\n" + apptest.OnStart("Curl c; PrintToServer(\"%d\", Bank_Get() + Bank_Maybe() + c.Code + RoundFloat(GetGameTime() * 2.0) + strlen(\"a\"));") +
			"public APLRes AskPluginLoad2(Handle h, bool late, char[] e, int n) { MarkNativeAsOptional(\"Bank_Maybe\"); return APLRes_Success; }\n",
	})
	want := []needs.Need{
		{Kind: "extension", Name: "cURL", File: "curl.ext", Include: "curl"}, {Kind: "library", Name: "bank", File: "bank.smx", Include: "bank"},
		{Kind: "native", Name: "Bank_Get", Include: "bank"}, {Kind: "native", Name: "Curl.Code.get", Include: "curl"},
	}
	inAnyOrder := cmp.Options{cmpopts.IgnoreUnexported(needs.Need{}), cmpopts.SortSlices(func(a, b needs.Need) bool { return a.Name < b.Name })}
	applied := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": "shop/shop.sp"})
	if diff := cmp.Diff(want, applied.Missing, inAnyOrder); applied.OK || diff != "" {
		t.Errorf("apply_plugin: %s\n%s", applied.Error, diff)
	}

	apptest.Call[any](app, "compile", args{"source": "shop/shop.sp", "outputPath": "plugins/shop.smx"})
	loaded := apptest.Call[plugins.Change](app, "load_plugin", args{"name": "shop"})
	if diff := cmp.Diff(want, loaded.Missing, inAnyOrder); loaded.OK || diff != "" {
		t.Errorf("load_plugin: %s\n%s", loaded.Error, diff)
	}
	if listed := app.Listed("shop.smx"); listed.Status != "failed" || !strings.Contains(listed.Reason, "cURL") {
		t.Errorf("it is listed as %+v", listed)
	}
}

func TestLiveSearchAndOutlineCoverACheckout(t *testing.T) {
	t.Parallel()
	app, checkout := withCheckout(apptest.WithCompiler(t), map[string]string{
		"scripting/include/shop.inc": "/** Credits of a client. */\nnative int Shop_GetCredits(int client);\n",
		"scripting/shop.sp":          "\uFEFF#include <shop>\r\n#include \"shop/menu.sp\"\r\nenum struct Item { int price; }\r\npublic void OnPluginStart()\r\n{\r\n}",
		"scripting/shop/menu.sp":     "\nstatic void ShowShopMenu(int client) {}\n",
		".old/menu.sp":               "void ShowShopMenu() {}\n",
	})
	for query, want := range map[string]string{
		"shop credits": "native Shop_GetCredits shop scripting/include/shop.inc:2", "ShowShopMenu": "function ShowShopMenu  scripting/shop/menu.sp:2",
	} {
		var got []string
		for _, s := range apptest.Call[plugins.APIMatches](app, "search_api", args{"query": query}).Results {
			if rel, inside := strings.CutPrefix(s.File, checkout+string(filepath.Separator)); inside {
				got = append(got, fmt.Sprintf("%s %s %s %s:%d", s.Kind, s.Name, s.Include, filepath.ToSlash(rel), s.Line))
			}
		}
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%s finds %q in the checkout, want %q", query, got, want)
		}
	}
	if first := apptest.Call[plugins.APIMatches](app, "search_api", args{"query": "OnPluginStart"}).Results[0]; first.Kind != "forward" {
		t.Errorf("a plugin's use of a forward comes before the forward: %+v", first)
	}

	want := plugins.Outline{
		Path: filepath.Join(checkout, "scripting", "shop.sp"), Lines: 6, Includes: []apiindex.Include{{Name: "shop", Line: 1}, {Name: "shop/menu.sp", Line: 2}},
		Symbols: []plugins.OutlineSymbol{{3, "struct", "Item", ""}, {3, "field", "Item.price", ""}, {4, "function", "OnPluginStart", "public void OnPluginStart()"}},
	}
	if diff := cmp.Diff(want, apptest.Call[plugins.Outline](app, "outline", args{"path": "shop/scripting/shop.sp"})); diff != "" {
		t.Error(diff)
	}
	app.Refuses("outline", args{"path": "cfg/server.cfg"}, router.BadRequest, ".sp or .inc")
}
