package procedures

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// versioned is a plugin that list_plugins can tell from its other builds.
func versioned(version, statements string) string {
	return onStart(statements) + `public Plugin myinfo = { name = "Shop", version = "` + version + `" };` + "\n"
}

func (a *testApp) apply(source string, input args) appliedPlugin {
	a.t.Helper()
	a.putSource("shop.sp", source)
	input["source"] = "shop.sp"
	return call[appliedPlugin](a, "apply_plugin", input)
}

func (a *testApp) expectRunning(file, version string) {
	a.t.Helper()
	if got := a.listed(file); got.Status != "running" || got.Version != version {
		a.t.Errorf("%s is %+v, want version %s running", file, got, version)
	}
}

func TestLiveTypoIsFoundFixedAndRunningInThreeCalls(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := liveApp(t, via)
		app.putSource("shop.sp", versioned("1", `PrintToSever("open");`))

		found := call[appliedPlugin](app, "apply_plugin", args{"source": "shop.sp"})
		if found.OK || found.RolledBack || len(found.Compile.Errors) != 1 {
			t.Fatalf("%+v", found)
		}
		typo := found.Compile.Errors[0]
		call[args](app, "edit_file", args{"path": typo.File, "old": typo.UndefinedSymbol(), "new": typo.Suggestions[0]})
		fixed := call[appliedPlugin](app, "apply_plugin", args{"source": "shop.sp"})

		if !fixed.OK || fixed.Output != "open\n" || fixed.Via != via || fixed.Compile.SMXPath != filepath.Join(app.paths.Plugins, "shop.smx") {
			t.Errorf("%+v", fixed)
		}
		app.expectRunning("shop.smx", "1")
	})
}

func TestLiveBrokenBuildIsRolledBack(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := liveApp(t, via)
		smx := filepath.Join(app.paths.Plugins, "sub", "shop.smx")
		if got := app.apply(failsAtStart, args{"name": "sub/shop"}); got.OK || !got.RolledBack || exists(smx) {
			t.Errorf("a first build that fails: %+v", got)
		}
		app.apply(versioned("1", ""), args{"name": "sub/shop"})
		good := fileText(t, smx)

		for source, reason := range map[string]string{
			missingNative: `Native "Nope" was not found`,
			failsAtStart:  "no database",
			onStart("RequestFrame(Later);") + `void Later() { SetFailState("a frame later"); }`: "a frame later",
		} {
			got := app.apply(source, args{"watchMs": 1000})
			if got.OK || !got.RolledBack || got.Plugin != "sub/shop.smx" || !strings.Contains(got.Error, reason) || !strings.Contains(got.Rollback, "running again") {
				t.Errorf("%+v, want %q", got, reason)
			}
			if fileText(t, smx) != good {
				t.Error("the file is not the previous one")
			}
			app.expectRunning("sub/shop.smx", "1")
		}

		got := app.apply(versioned("2", `LogError("a worry");`), args{})
		if !got.OK || len(got.Errors) != 1 || got.Errors[0].Message != "a worry" {
			t.Errorf("a build that runs and logs: %+v", got)
		}
		app = app.restart()
		app.awaitCarrier(via)
		app.Stop() // finishes any rollback that is pending
		if fileText(t, smx) == good {
			t.Error("a later run took back a build that was accepted")
		}
	})
}

func TestLiveRollbackLeavesAnUnloadedPluginUnloaded(t *testing.T) {
	t.Parallel()
	app, game := liveApp(t, plugin.ViaRCON)
	game.Install("shop", versioned("1", ""))
	smx := filepath.Join(app.paths.Plugins, "shop.smx")
	previous := fileText(t, smx)
	if got := app.apply(failsAtStart, args{}); !got.RolledBack || fileText(t, smx) != previous || app.listed("shop.smx").Status != "" {
		t.Errorf("%+v", got)
	}
}

func TestLiveBuildThatTakesTheGameDownIsTakenBack(t *testing.T) {
	t.Parallel()
	app, game := liveApp(t, plugin.ViaRCON)
	good := app.apply(versioned("1", ""), args{})
	previous := fileText(t, good.Compile.SMXPath)

	app.putSource("shop.sp", versioned("2", `PrintToServer("hanging"); for (;;) {}`))
	failed := make(chan error)
	go func() {
		_, err := app.try("apply_plugin", args{"source": "shop.sp"})
		failed <- err
	}()
	game.WaitForOutput("hanging")
	game.Kill()
	if err := <-failed; err == nil || !strings.Contains(err.Error(), "taken back") || fileText(t, good.Compile.SMXPath) != previous {
		t.Errorf("the error is %v, or the file is not the previous one", err)
	}
	game.Restart()
	app.expectRunning("shop.smx", "1")
}

func TestLiveBridgeUpdatesItself(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		original := fileText(t, filepath.Join(app.paths.Scripting, "mcp_bridge.sp"))
		applyWith := func(addition string) appliedPlugin {
			app.putSource("mcp_bridge.sp", original+addition)
			return call[appliedPlugin](app, "apply_plugin", args{"source": "mcp_bridge.sp"})
		}
		expectUpdated := func() {
			t.Helper()
			app.awaitCarrier(via)
			if got := game.Console("sm cvars mcp_bridge.smx"); !strings.Contains(got, "bridge_updated") {
				t.Errorf("the updated bridge is not the one that runs: %s", got)
			}
			app.expectNoTrace(game)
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
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		offering := func(native, statements string) string {
			return onStart(statements) + `public APLRes AskPluginLoad2(Handle self, bool late, char[] error, int size) {
				CreateNative("` + native + `", Give);
				return APLRes_Success;
			}
			any Give(Handle plugin, int count) { return 1; }`
		}
		app.apply(offering("Shop_Give", ""), args{})
		game.Install("user", "native int Shop_Give();\n"+onStart("Shop_Give();"))
		game.Load("user")

		for _, statements := range []string{"", `ThrowError("rolled back");`} {
			if got := app.apply(offering("Shop_Give", statements), args{}); got.OK == got.RolledBack || len(got.Stopped) > 0 {
				t.Errorf("with the same native: %+v", got)
			}
		}
		got := app.apply(offering("Shop_Pay", ""), args{})
		if s := got.Stopped; !got.OK || len(s) != 1 || s[0].File != "user.smx" || !strings.Contains(s[0].Reason, "Shop_Give") {
			t.Errorf("with the native renamed: %+v", got)
		}
	})
}

func TestLiveApplyShowsTheLineThatFailed(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := liveApp(t, via)
		app.putSource("shop.sp", onStart(`ThrowError("boom"); // this line`))
		result, err := app.try("apply_plugin", args{"source": "shop.sp"})
		if err != nil || !strings.Contains(string(result), "// this line") || strings.Contains(string(result), "mcp_bridge") {
			t.Errorf("%s, %v; want the source, and no frame of the bridge", result, err)
		}
	})
}

func TestLiveChangesToAPluginTakeTurns(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		app.apply(versioned("1", ""), args{})
		app.putSource("shop.sp", versioned("2", ""))
		var calls sync.WaitGroup
		start := func(tool string, input args) {
			calls.Go(func() {
				if result, err := app.try(tool, input); err != nil || !strings.HasPrefix(string(result), `{"ok":true`) {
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
		app.putSource("shop.sp", versioned("3", ""))
		start("apply_plugin", args{"source": "shop.sp", "watchMs": 1500})
		eventually(t, "the build runs", func() bool { return strings.Contains(game.Console("sm plugins info shop.smx"), "Version: 3") })
		start("unload_plugin", args{"name": "shop"})
		calls.Wait()
		if app.runs("shop.smx") {
			t.Error("the plugin runs after its unload")
		}
	})
}
