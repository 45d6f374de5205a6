package plugins_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
)

// shopRelease has a shop that needs a native of the bank, which comes after it in the alphabet.
func shopRelease(app *apptest.App, version, statements string) texts {
	build := func(source string) string {
		built := apptest.Call[spcomp.Build](app, "compile", args{"source": app.PutSource("built.sp", source)})
		if !built.OK {
			app.T.Fatalf("%+v", built)
		}
		return apptest.FileText(app.T, built.SMXPath)
	}
	return texts{
		"shop/plugins/a_shop.smx": build("native int Balance" + version + "();\n" +
			apptest.Versioned(version, `LoadTranslations("shop.phrases"); PrintToServer("%T %d", "Open", LANG_SERVER, Balance`+version+`());`+statements)),
		"shop/plugins/z_bank.smx": build(apptest.Versioned(version, "") + `int Balance(Handle plugin, int count) { return 7; }
			public APLRes AskPluginLoad2(Handle me, bool late, char[] error, int size) { CreateNative("Balance` + version + `", Balance); return APLRes_Success; }`),
		"shop/plugins/only" + version + ".smx": build(apptest.Versioned(version, "")),
		"shop/translations/shop.phrases.txt":   "\"Phrases\"\n{\n\"Open\"\n{\n\"en\" \"open" + version + "\"\n}\n}\n",
	}
}

func TestLiveAReleaseIsInstalledRolledBackUpgradedAndRemoved(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		expectVersion := func(version string, files texts) {
			t.Helper()
			for name, text := range files {
				expectFiles(app, texts{sm + strings.TrimPrefix(name, "shop/"): text})
				if file, isPlugin := strings.CutPrefix(name, "shop/plugins/"); isPlugin {
					expectRunning(app, file, version)
				}
			}
			expectPackages(app, "shop "+version)
		}
		expectGone := func(files ...string) {
			t.Helper()
			for _, file := range files {
				if got := app.Listed(file); got.Status != "" {
					t.Errorf("%+v is still there", got)
				}
			}
		}
		v1, broken, v3 := shopRelease(app, "1", ""), shopRelease(app, "2", `SetFailState("no database");`), shopRelease(app, "3", "")
		if got := install(app, "shop-2.zip", broken); got.OK || !got.RolledBack {
			t.Errorf("a broken first install: %+v", got)
		}
		expectGone("a_shop.smx", "z_bank.smx", "only2.smx")
		expectPackages(app)

		if got := install(app, "shop-1.zip", v1); !got.OK || !strings.Contains(got.Output, "open1 7") {
			t.Fatalf("%+v", got)
		}
		expectVersion("1", v1)

		if got := install(app, "shop-2.zip", broken); got.OK || !got.RolledBack || got.HistoryID != 0 || !strings.Contains(got.Error, "a_shop.smx") || !strings.Contains(got.Error, "no database") {
			t.Errorf("a broken upgrade: %+v", got)
		}
		expectVersion("1", v1)
		expectGone("only2.smx")
		if printed := game.Console("sm plugins reload a_shop"); !strings.Contains(printed, "open1 7") {
			t.Errorf("the earlier phrase is not back: %s", printed)
		}

		game.Console("sm plugins load_lock")
		if got := install(app, "shop-3.zip", v3); got.OK || !strings.Contains(got.Error, "load_unlock") {
			t.Errorf("under the load lock: %+v", got)
		}
		game.Console("sm plugins load_unlock")
		expectVersion("1", v1)

		if got := install(app, "shop-3.zip", v3); !got.OK || !strings.Contains(got.Output, "open3 7") {
			t.Errorf("%+v", got)
		}
		expectVersion("3", v3)
		expectGone("only1.smx")

		if got := apptest.Call[plugins.PackageChange](app, "remove_package", args{"name": "shop"}); !got.OK || got.Counts["deleted"] != len(v3) {
			t.Errorf("%+v", got)
		}
		expectGone("a_shop.smx", "z_bank.smx", "only3.smx")
		expectPackages(app)
	})
}

func TestLiveAPackageThatLacksANativeOrStopsLaterIsTakenBack(t *testing.T) {
	app, _ := apptest.Live(t, plugin.ViaRCON)
	lacking := shopRelease(app, "1", "")
	delete(lacking, "shop/plugins/z_bank.smx")
	if got := install(app, "shop.zip", lacking); got.OK || !got.RolledBack || len(got.Missing) != 1 || got.Missing[0].Name != "Balance1" {
		t.Errorf("%+v", got)
	}
	built := apptest.Call[spcomp.Build](app, "compile", args{"source": app.PutSource("late.sp",
		apptest.OnStart("CreateTimer(0.1, Later);")+`void Later(Handle timer) { SetFailState("gave up"); }`)})
	got := apptest.Call[plugins.PackageChange](app, "install_package", args{"path": built.SMXPath, "name": "late", "watchMs": 2000})
	if got.OK || !got.RolledBack || !strings.Contains(got.Error, "gave up") {
		t.Errorf("%+v", got)
	}
	expectPackages(app)
}
