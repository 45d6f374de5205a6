package observe_test

import (
	"slices"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestLiveHandleLeakIsNamed(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		const leaky = "a_plugin_with_a_long_name_that_leaks"
		game.Install(leaky, apptest.OnStart(`RegServerCmd("leak", Leak);`)+`
			Action Leak(int args) { for (int i = 0; i < 200; i++) { new ArrayList(); } return Plugin_Handled; }`)
		game.Load(leaky)

		before := apptest.Call[observe.HandleReport](app, "get_handles", args{"limit": 1})
		if len(before.Handles) != 1 || !before.More {
			t.Errorf("%+v", before)
		}
		game.Console("leak")
		app = app.Restart()
		app.AwaitCarrier(via)
		after := apptest.Call[observe.HandleReport](app, "get_handles", args{"since": before.Snapshot})
		if top := after.Handles[0]; top.Plugin != leaky+".smx" || top.Type != "CellArray" || top.Growth != 200 {
			t.Errorf("%+v", after)
		}
		if own := apptest.Call[observe.HandleReport](app, "get_handles", args{"plugin": leaky}); len(own.Handles) != 1 || own.Handles[0].Count != 200 {
			t.Errorf("one plugin's rows: %+v", own)
		}
		app.Refuses("get_handles", args{"since": "nope"}, router.NotFound, "no snapshot")
		app.ExpectNoScratchFiles()
	})
}

func TestLiveHandlesOfPluginsWhoseNamesAreCutAlike(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	holder := app.RunScript(apptest.OnStart("for (int i = 0; i < 50; i++) { new DataPack(); }"))
	before := apptest.Call[observe.HandleReport](app, "get_handles", nil)
	app.RunScript(apptest.OnStart(""))
	if own := apptest.Call[observe.HandleReport](app, "get_handles", args{"plugin": holder.Info.PluginName}).Handles; len(own) != 1 || own[0].Count != 50 {
		t.Errorf("the script's rows: %+v", own)
	}
	if changes := apptest.Call[observe.HandleReport](app, "get_handles", args{"since": before.Snapshot}).Handles; slices.ContainsFunc(changes, func(c handles.Count) bool { return c.Type == "DataPack" }) {
		t.Errorf("a second script makes the first seem to leak: %+v", changes)
	}
}

func TestLiveHandlesOfAHugeLeak(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	game.Install("leaky", apptest.OnStart(`RegServerCmd("leak", Leak);`)+`
		Action Leak(int args) { for (int i = 0; i < 500000; i++) { new DataPack(); } return Plugin_Handled; }`)
	game.Load("leaky")
	game.Console("leak")
	if top := apptest.Call[observe.HandleReport](app, "get_handles", nil).Handles[0]; top.Plugin != "leaky.smx" || top.Count != 500000 {
		t.Errorf("%+v", top)
	}
}
