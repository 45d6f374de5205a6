package procedures

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var (
	missingNative = "native void Nope();\n" + onStart("Nope();")
	failsAtStart  = onStart(`SetFailState("no database");`)
)

// listed returns what list_plugins says of a file. One that it lacks has no status.
func (a *testApp) listed(file string) plugin.PluginInfo {
	a.t.Helper()
	return rollout.Find(call[pluginList](a, "list_plugins", nil).Plugins, file)
}

func (a *testApp) runs(file string) bool {
	a.t.Helper()
	return rollout.IsRunning(a.listed(file))
}

// forNewerSourceMod raises the code version in an uncompressed plugin.
func forNewerSourceMod(t *testing.T, smx string) string {
	t.Helper()
	const headerBytes, sectionBytes, versionInCode = 24, 12, 5
	file, le := []byte(smx), binary.LittleEndian
	names := le.Uint32(file[16:])
	for section := range slices.Chunk(file[headerBytes:names], sectionBytes) {
		if strings.HasPrefix(smx[names+le.Uint32(section):], ".code\x00") {
			file[le.Uint32(section[4:])+versionInCode] = 99
			return string(file)
		}
	}
	t.Fatal("the plugin has no code section")
	return ""
}

func TestLiveLoadTellsTheTruth(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		game.Install("nonative", missingNative)
		game.Install("failstart", failsAtStart)
		script := app.runScript(onStart(""))
		putFile(t, filepath.Join(app.paths.Plugins, "toonew.smx"), forNewerSourceMod(t, fileText(t, script.Compile.SMXPath)))

		for name, reason := range map[string]string{
			"absent":    "Unable to open file",
			"nonative":  `Native "Nope" was not found`,
			"failstart": "no database",
			"toonew":    "too new",
		} {
			if got := call[pluginChange](app, "load_plugin", args{"name": name}); got.OK || got.Via != via || !strings.Contains(got.Error, reason) {
				t.Errorf("%s: %+v, want %q", name, got, reason)
			}
		}

		game.Install("good", onStart(`PrintToServer("hello");`))
		for _, op := range []string{"load", "reload"} {
			if got := call[pluginChange](app, op+"_plugin", args{"name": "good"}); !got.OK || got.Data.Op != op || !strings.Contains(got.Data.Output, "hello") {
				t.Errorf("%s: %+v", op, got)
			}
		}
		game.Install("good", missingNative)
		if got := call[pluginChange](app, "reload_plugin", args{"name": "good.smx"}); got.OK || !strings.Contains(got.Error, "Nope") {
			t.Errorf("a reload of a build that cannot load: %+v", got)
		}
		if got := call[pluginChange](app, "unload_plugin", args{"name": "good"}); got.OK {
			t.Errorf("an unload of what is not loaded: %+v", got)
		}
		app.refuses("load_plugin", args{"name": `a"; quit`}, router.BadRequest, "name")
	})
}

func TestLiveDisabledPluginStaysOff(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		game.Install("noisy", onStart(""))
		game.Load("noisy")
		off := call[pluginChange](app, "unload_plugin", args{"name": "noisy", "disable": true})
		if !off.OK || off.MovedTo != filepath.Join(app.paths.Plugins, "disabled", "noisy.smx") {
			t.Fatalf("%+v", off)
		}

		game.Install("broken", missingNative)
		game.Console("changelevel cp_badlands")
		eventually(t, "the map change has loaded the folder", func() bool { return strings.Contains(game.Console("sm plugins list"), "broken.smx") })
		if got := app.listed("noisy.smx"); got.Status != "" {
			t.Errorf("after a map change: %+v", got)
		}
		if first := call[pluginList](app.as("viewer"), "list_plugins", args{"limit": 1}); !first.More || first.Plugins[0].File != "broken.smx" || !strings.Contains(first.Plugins[0].Reason, "Nope") {
			t.Errorf("the failed plugin does not come first: %+v", first)
		}

		if got := call[pluginChange](app, "load_plugin", args{"name": "noisy"}); got.OK || !strings.Contains(got.Error, "enable: true") {
			t.Errorf("a plain load: %+v", got)
		}
		on := call[pluginChange](app, "load_plugin", args{"name": "noisy", "enable": true})
		if !on.OK || !exists(on.MovedTo) || exists(off.MovedTo) || !app.runs("noisy.smx") {
			t.Errorf("%+v", on)
		}
	})
}

func TestPluginIsDisabledWhileTheGameIsDown(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	active := filepath.Join(app.paths.Plugins, "sub", "crashes.smx")
	putFile(t, active, "old")
	got := call[pluginChange](app, "unload_plugin", args{"name": active, "disable": true})
	if got.OK || got.Via != plugin.ViaNone || got.Error == "" || exists(active) || fileText(t, got.MovedTo) != "old" {
		t.Errorf("%+v", got)
	}
	putFile(t, active, "new")
	app.refuses("load_plugin", args{"name": "sub/crashes", "enable": true}, router.Conflict, "would replace")
	app.refuses("unload_plugin", args{"name": "absent", "disable": true}, router.NotFound, "does not exist")
}

func TestLiveHandleLeakIsNamed(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		const leaky = "a_plugin_with_a_long_name_that_leaks"
		game.Install(leaky, onStart(`RegServerCmd("leak", Leak);`)+`
			Action Leak(int args) { for (int i = 0; i < 200; i++) { new ArrayList(); } return Plugin_Handled; }`)
		game.Load(leaky)

		before := call[handleReport](app, "get_handles", args{"limit": 1})
		if len(before.Handles) != 1 || !before.More {
			t.Errorf("%+v", before)
		}
		game.Console("leak")
		app = app.restart()
		app.awaitCarrier(via)
		after := call[handleReport](app, "get_handles", args{"since": before.Snapshot})
		if top := after.Handles[0]; top.Plugin != leaky+".smx" || top.Type != "CellArray" || top.Growth != 200 {
			t.Errorf("%+v", after)
		}
		if own := call[handleReport](app, "get_handles", args{"plugin": leaky}); len(own.Handles) != 1 || own.Handles[0].Count != 200 {
			t.Errorf("one plugin's rows: %+v", own)
		}
		app.refuses("get_handles", args{"since": "nope"}, router.NotFound, "no snapshot")
		app.expectNoScratchFiles()
	})
}

func TestLiveHandlesOfPluginsWhoseNamesAreCutAlike(t *testing.T) {
	t.Parallel()
	app, _ := liveApp(t, plugin.ViaRCON)
	holder := app.runScript(onStart("for (int i = 0; i < 50; i++) { new DataPack(); }"))
	before := call[handleReport](app, "get_handles", nil)
	app.runScript(onStart(""))
	if own := call[handleReport](app, "get_handles", args{"plugin": holder.Info.PluginName}).Handles; len(own) != 1 || own[0].Count != 50 {
		t.Errorf("the script's rows: %+v", own)
	}
	if changes := call[handleReport](app, "get_handles", args{"since": before.Snapshot}).Handles; slices.ContainsFunc(changes, func(c handles.Count) bool { return c.Type == "DataPack" }) {
		t.Errorf("a second script makes the first seem to leak: %+v", changes)
	}
}

func TestEnableLeavesOneCopyRunning(t *testing.T) {
	t.Parallel()
	app, _ := simulatedApp(t, plugin.ViaRCON)
	app.plant("addons/sourcemod/plugins/disabled/shop.smx", "a build")
	call[pluginChange](app, "load_plugin", args{"name": "disabled/shop"})
	if got := call[pluginChange](app, "load_plugin", args{"name": "shop", "enable": true}); !got.OK || !app.runs("shop.smx") || app.runs("disabled/shop.smx") {
		t.Errorf("%+v; the plugins are %+v", got, call[pluginList](app, "list_plugins", nil))
	}
}
