package plugins_test

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
)

type args = apptest.Args

func expectRunning(a *apptest.App, file, version string) {
	a.T.Helper()
	if got := a.Listed(file); got.Status != "running" || got.Version != version {
		a.T.Errorf("%s is %+v, want version %s running", file, got, version)
	}
}

func TestLiveTypoIsFoundFixedAndRunningInThreeCalls(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		app.PutSource("shop.sp", apptest.Versioned("1", `PrintToSever("open");`))

		found := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": "shop.sp"})
		if found.OK || found.RolledBack || len(found.Compile.Errors) != 1 {
			t.Fatalf("%+v", found)
		}
		typo := found.Compile.Errors[0]
		apptest.Call[args](app, "edit_file", args{"path": typo.File, "old": typo.UndefinedSymbol(), "new": typo.Suggestions[0]})
		fixed := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": "shop.sp"})

		if !fixed.OK || fixed.Output != "open\n" || fixed.Via != via || fixed.Compile.SMXPath != filepath.Join(app.Paths.Plugins, "shop.smx") {
			t.Errorf("%+v", fixed)
		}
		expectRunning(app, "shop.smx", "1")
	})
}

func TestLiveBrokenBuildIsRolledBack(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		smx := filepath.Join(app.Paths.Plugins, "sub", "shop.smx")
		if got := app.Apply(apptest.FailsAtStart, args{"name": "sub/shop"}); got.OK || !got.RolledBack || apptest.Exists(smx) {
			t.Errorf("a first build that fails: %+v", got)
		}
		app.Apply(apptest.Versioned("1", ""), args{"name": "sub/shop"})
		good := apptest.FileText(t, smx)

		for source, reason := range map[string]string{
			apptest.MissingNative: `Native "Nope" was not found`,
			apptest.FailsAtStart:  "no database",
			apptest.OnStart("RequestFrame(Later);") + `void Later() { SetFailState("a frame later"); }`: "a frame later",
		} {
			got := app.Apply(source, args{"watchMs": 1000})
			if got.OK || !got.RolledBack || got.Plugin != "sub/shop.smx" || !strings.Contains(got.Error, reason) || !strings.Contains(got.Rollback, "running again") {
				t.Errorf("%+v, want %q", got, reason)
			}
			if apptest.FileText(t, smx) != good {
				t.Error("the file is not the previous one")
			}
			expectRunning(app, "sub/shop.smx", "1")
		}

		got := app.Apply(apptest.Versioned("2", `LogError("a worry");`), args{})
		if !got.OK || len(got.Errors) != 1 || got.Errors[0].Message != "a worry" {
			t.Errorf("a build that runs and logs: %+v", got)
		}
		app = app.Restart()
		app.AwaitCarrier(via)
		app.Stop() // finishes any rollback that is pending
		if apptest.FileText(t, smx) == good {
			t.Error("a later run took back a build that was accepted")
		}
	})
}

func TestLiveRollbackLeavesAnUnloadedPluginUnloaded(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	game.Install("shop", apptest.Versioned("1", ""))
	smx := filepath.Join(app.Paths.Plugins, "shop.smx")
	previous := apptest.FileText(t, smx)
	if got := app.Apply(apptest.FailsAtStart, args{}); !got.RolledBack || apptest.FileText(t, smx) != previous || app.Listed("shop.smx").Status != "unloaded" {
		t.Errorf("%+v", got)
	}
}

func TestLiveBuildThatTakesTheGameDownIsTakenBack(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	good := app.Apply(apptest.Versioned("1", ""), args{})
	previous := apptest.FileText(t, good.Compile.SMXPath)

	app.PutSource("shop.sp", apptest.Versioned("2", `PrintToServer("hanging"); for (;;) {}`))
	failed := make(chan error)
	go func() {
		_, err := app.Try("apply_plugin", args{"source": "shop.sp"})
		failed <- err
	}()
	game.WaitForOutput("hanging")
	game.Kill()
	if err := <-failed; err == nil || !strings.Contains(err.Error(), "taken back") || apptest.FileText(t, good.Compile.SMXPath) != previous {
		t.Errorf("the error is %v, or the file is not the previous one", err)
	}
	game.Restart()
	expectRunning(app, "shop.smx", "1")
}

func TestLiveBridgeUpdatesItself(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		original := apptest.FileText(t, filepath.Join(app.Paths.Scripting, "mcp_bridge.sp"))
		applyWith := func(addition string) plugins.Applied {
			app.PutSource("mcp_bridge.sp", original+addition)
			return apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": "mcp_bridge.sp"})
		}
		expectUpdated := func() {
			t.Helper()
			app.AwaitCarrier(via)
			if got := game.Console("sm cvars mcp_bridge.smx"); !strings.Contains(got, "bridge_updated") {
				t.Errorf("the updated bridge is not the one that runs: %s", got)
			}
			app.ExpectNoTrace(game)
		}

		if got := applyWith(`public void OnLibraryAdded(const char[] name) { CreateConVar("bridge_updated", "1"); }`); !got.OK {
			t.Fatalf("%+v", got)
		}
		expectUpdated()
		if got := applyWith("native void Nope();\npublic void Unused() { Nope(); }"); got.OK || !got.RolledBack {
			t.Errorf("%+v", got)
		}
		expectUpdated()
	})
}

func TestLiveApplyNamesThePluginsThatItStopped(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		offering := func(native, statements string) string {
			return apptest.OnStart(statements) + `public APLRes AskPluginLoad2(Handle self, bool late, char[] error, int size) {
				CreateNative("` + native + `", Give);
				return APLRes_Success;
			}
			any Give(Handle plugin, int count) { return 1; }`
		}
		app.Apply(offering("Shop_Give", ""), args{})
		game.Install("user", "native int Shop_Give();\n"+apptest.OnStart("Shop_Give();"))
		game.Load("user")

		for _, statements := range []string{"", `ThrowError("rolled back");`} {
			if got := app.Apply(offering("Shop_Give", statements), args{}); got.OK == got.RolledBack || len(got.Stopped) > 0 {
				t.Errorf("with the same native: %+v", got)
			}
		}
		got := app.Apply(offering("Shop_Pay", ""), args{})
		if s := got.Stopped; !got.OK || len(s) != 1 || s[0].File != "user.smx" || !strings.Contains(s[0].Reason, "Shop_Give") {
			t.Errorf("with the native renamed: %+v", got)
		}
	})
}

func TestLiveApplyShowsTheLineThatFailed(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		app.PutSource("shop.sp", apptest.OnStart(`ThrowError("boom"); // this line`))
		result, err := app.Try("apply_plugin", args{"source": "shop.sp"})
		if err != nil || !strings.Contains(string(result), "// this line") || strings.Contains(string(result), "mcp_bridge") {
			t.Errorf("%s, %v; want the source, and no frame of the bridge", result, err)
		}
	})
}

func TestLiveChangesToAPluginTakeTurns(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		app.Apply(apptest.Versioned("1", ""), args{})
		app.PutSource("shop.sp", apptest.Versioned("2", ""))
		var calls sync.WaitGroup
		start := func(tool string, input args) {
			calls.Go(func() {
				if result, err := app.Try(tool, input); err != nil || !strings.HasPrefix(string(result), `{"ok":true`) {
					t.Errorf("%s: %s, %v", tool, result, err)
				}
			})
		}
		for range 4 {
			start("reload_plugin", args{"name": "shop"})
			start("apply_plugin", args{"source": "shop.sp"})
		}
		calls.Wait()

		// An unload during the watch must not pass for a failure of the build, and be undone by a rollback.
		app.PutSource("shop.sp", apptest.Versioned("3", ""))
		start("apply_plugin", args{"source": "shop.sp", "watchMs": 1500})
		apptest.Eventually(t, "the build runs", func() bool { return strings.Contains(game.Console("sm plugins info shop.smx"), "Version: 3") })
		start("unload_plugin", args{"name": "shop"})
		calls.Wait()
		if app.Runs("shop.smx") {
			t.Error("the plugin runs after its unload")
		}
	})
}
