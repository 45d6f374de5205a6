package plugins_test

import (
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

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
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		game.Install("nonative", apptest.MissingNative)
		game.Install("failstart", apptest.FailsAtStart)
		script := app.RunScript(apptest.OnStart(""))
		apptest.PutFile(t, filepath.Join(app.Paths.Plugins, "toonew.smx"), forNewerSourceMod(t, apptest.FileText(t, script.Compile.SMXPath)))

		for name, reason := range map[string]string{
			"absent":    "Unable to open file",
			"nonative":  `Native "Nope" was not found`,
			"failstart": "no database",
			"toonew":    "too new",
		} {
			if got := apptest.Call[plugins.Change](app, "load_plugin", args{"name": name}); got.OK || got.Via != via || !strings.Contains(got.Error, reason) {
				t.Errorf("%s: %+v, want %q", name, got, reason)
			}
		}

		game.Install("good", apptest.OnStart(`PrintToServer("hello");`))
		for _, op := range []string{"load", "reload"} {
			if got := apptest.Call[plugins.Change](app, op+"_plugin", args{"name": "good"}); !got.OK || got.Data.Op != op || !strings.Contains(got.Data.Output, "hello") {
				t.Errorf("%s: %+v", op, got)
			}
		}
		game.Install("good", apptest.MissingNative)
		if got := apptest.Call[plugins.Change](app, "reload_plugin", args{"name": "good.smx"}); got.OK || !strings.Contains(got.Error, "Nope") {
			t.Errorf("a reload of a build that cannot load: %+v", got)
		}
		if got := apptest.Call[plugins.Change](app, "unload_plugin", args{"name": "good"}); got.OK {
			t.Errorf("an unload of what is not loaded: %+v", got)
		}
		app.Refuses("load_plugin", args{"name": `a"; quit`}, router.BadRequest, "name")
	})
}

func TestLiveDisabledPluginStaysOff(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		game.Install("noisy", apptest.OnStart(""))
		game.Load("noisy")
		off := apptest.Call[plugins.Change](app, "unload_plugin", args{"name": "noisy", "disable": true})
		if !off.OK || off.MovedTo != filepath.Join(app.Paths.Plugins, "disabled", "noisy.smx") {
			t.Fatalf("%+v", off)
		}

		game.Install("broken", apptest.MissingNative)
		game.Console("changelevel cp_badlands")
		apptest.Eventually(t, "the map change has loaded the folder", func() bool { return strings.Contains(game.Console("sm plugins list"), "broken.smx") })
		if got := app.Listed("disabled/noisy.smx"); got.Status != "disabled" || app.Listed("noisy.smx").Status != "" {
			t.Errorf("after a map change: %+v", got)
		}
		if first := apptest.Call[plugins.List](app.As("viewer"), "list_plugins", args{"limit": 1}); !first.More || first.Plugins[0].File != "broken.smx" || !strings.Contains(first.Plugins[0].Reason, "Nope") {
			t.Errorf("the failed plugin does not come first: %+v", first)
		}

		if got := apptest.Call[plugins.Change](app, "load_plugin", args{"name": "noisy"}); got.OK || !strings.Contains(got.Error, "enable: true") {
			t.Errorf("a plain load: %+v", got)
		}
		on := apptest.Call[plugins.Change](app, "load_plugin", args{"name": "noisy", "enable": true})
		if !on.OK || !apptest.Exists(on.MovedTo) || apptest.Exists(off.MovedTo) || !app.Runs("noisy.smx") {
			t.Errorf("%+v", on)
		}
	})
}

func TestPluginIsDisabledWhileTheGameIsDown(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	active := filepath.Join(app.Paths.Plugins, "sub", "crashes.smx")
	apptest.PutFile(t, active, "old")
	got := apptest.Call[plugins.Change](app, "unload_plugin", args{"name": active, "disable": true})
	if got.OK || got.Via != plugin.ViaNone || got.Error == "" || apptest.Exists(active) || apptest.FileText(t, got.MovedTo) != "old" {
		t.Errorf("%+v", got)
	}
	apptest.PutFile(t, active, "new")
	app.Refuses("load_plugin", args{"name": "sub/crashes", "enable": true}, router.Conflict, "would replace")
	app.Refuses("unload_plugin", args{"name": "absent", "disable": true}, router.NotFound, "does not exist")
}

func TestEnableLeavesOneCopyRunning(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	app.Plant("addons/sourcemod/plugins/disabled/shop.smx", "a build")
	apptest.Call[plugins.Change](app, "load_plugin", args{"name": "disabled/shop"})
	if got := apptest.Call[plugins.Change](app, "load_plugin", args{"name": "shop", "enable": true}); !got.OK || !app.Runs("shop.smx") || app.Runs("disabled/shop.smx") {
		t.Errorf("%+v; the plugins are %+v", got, apptest.Call[plugins.List](app, "list_plugins", nil))
	}
}
