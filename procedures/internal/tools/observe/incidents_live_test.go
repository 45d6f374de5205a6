package observe_test

import (
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remotetest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/incidents"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func listIncidents(app *apptest.App, input args) observe.IncidentList {
	app.T.Helper()
	return apptest.Call[observe.IncidentList](app, "get_incidents", input)
}

// expectIncidents waits until the game tells of its runs, and then checks the kinds, newest first.
func expectIncidents(app *apptest.App, want string) (list observe.IncidentList) {
	app.T.Helper()
	apptest.Eventually(app.T, "the game answers", func() bool {
		list = listIncidents(app, args{})
		return list.Note == ""
	})
	var kinds []string
	for _, i := range list.Incidents {
		kinds = append(kinds, string(i.Kind))
	}
	if got := strings.Join(kinds, " "); got != want || list.Count != len(kinds) {
		app.T.Fatalf("the incidents are %+v, want %q", list, want)
	}
	return list
}

func TestLiveACrashShowsThePluginAppliedBeforeIt(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		app, game := apptest.Live(t, via)
		expectIncidents(app, "")
		app.Apply(apptest.Versioned("1", ""), args{})
		app.LogException("shop", "the last words")
		awaitFrames(app, 2)
		game.Console(fmt.Sprint("mcp_bridge_hitch_ms ", testHitchMs))
		game.Console("mock_stall 1000")
		app.AwaitEvents(0, "hitch")
		apptest.PutFile(t, filepath.Join(game.GameDir, "console.log"),
			"Ann connected from 203.0.113.9\r\nsv_password hunter2\nrcon from \"127.0.0.1:1\": command \"mcp_bridge_rpc a 0 4 AAAA\"\n")
		game.Kill()
		apptest.PutFile(t, filepath.Join(game.GameDir, "addons/sourcemod/data/dumps/a1.dmp"), "")
		game.Restart()

		crash := expectIncidents(app, "crash").Incidents[0]
		if !strings.Contains(crash.Summary, "need not be the cause: shop.smx") || crash.Map == "" || crash.Ongoing {
			t.Errorf("the crash is %+v", crash)
		}
		e := listIncidents(app, args{"id": crash.ID}).Evidence
		if len(e.Changes) == 0 || e.Changes[0].Procedure != "apply_plugin" || !e.Changes[0].CanUndo || e.NewPlugins[0].File != "shop.smx" ||
			len(e.Errors) != 1 || e.Errors[0].Message != "the last words" || len(e.Dumps) != 1 || len(e.Hitches) == 0 ||
			len(e.Logs) != 1 || strings.Join(e.Logs[0].Lines, "|") != "Ann connected from 203.0.113.9|sv_password [7 bytes]" {
			t.Fatalf("the evidence is %+v", e)
		}
		if slices.ContainsFunc(e.Events, func(event observe.GameEvent) bool { return event.ID > e.Hitches[0].ID && event.Action == "map_start" }) {
			t.Errorf("the next run's start is among the events before the crash: %+v", e.Events)
		}
		shown := string(apptest.Call[json.RawMessage](app.As("viewer"), "get_incidents", args{"id": crash.ID}))
		if strings.Contains(shown, "203.0.113") || strings.Contains(shown, game.GameDir) || !strings.Contains(shown, "shop.smx") {
			t.Errorf("a viewer gets %s", shown)
		}
		logged := apptest.Call[observe.EventLog](app, "get_event_log", args{"actions": []string{"server_down", "server_up"}}).Entries
		if apptest.EventTexts(logged, "kind") != "crash crash" || logged[0].Action != "server_down" || logged[1].Action != "server_up" {
			t.Errorf("the events are %+v", logged)
		}
		app.Refuses("get_incidents", args{"id": 99}, router.NotFound, "no incident 99")

		// A crash loop goes on while we are not running.
		if err := app.Close(); err != nil {
			t.Fatal(err)
		}
		game.Restart()
		game.Restart()
		app = apptest.Start(t, app.Config)
		if shared := expectIncidents(app, "crash crash crash").Shared; len(shared) == 0 || !strings.Contains(shared[0], "3 of the 3") || !strings.Contains(shared[0], "shop.smx") {
			t.Errorf("they share %q", shared)
		}

		game.Kill()
		app = app.Restart()
		if status := apptest.Call[server.BridgeStatus](app, "bridge_status", nil); status.Connected || time.Since(status.LastHeardAt) > time.Hour {
			t.Errorf("after our restart, the status of a dead game is %+v", status)
		}
		if off := apptest.Call[plugins.Change](app, "unload_plugin", args{"name": "shop", "disable": true}); off.MovedTo == "" {
			t.Fatalf("turning it off while the game is down gives %+v", off)
		}
		time.Sleep(2 * time.Second) // the game tells its start in whole seconds
		game.Restart()
		expectIncidents(app, "crash crash crash crash")
		if app.Runs("shop.smx") {
			t.Error("the plugin was loaded again")
		}
		game.Restart()
		if last := expectIncidents(app, "crash crash crash crash crash").Incidents[0]; strings.Contains(last.Summary, "shop.smx") {
			t.Errorf("a plugin that was off is named: %s", last.Summary)
		}
	})
}

// quitterSource lets the console answer before the game quits.
const quitterSource = `#include <sourcemod>
public void OnPluginStart() { RegServerCmd("quit_soon", QuitSoon); }
Action QuitSoon(int args) { CreateTimer(1.0, Quit); return Plugin_Handled; }
void Quit(Handle timer) { ServerCommand("quit"); }
`

func TestLiveWhatIsNoCrash(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		app, game := apptest.Live(t, via)
		expectIncidents(app, "")
		apptest.PutFile(t, filepath.Join(game.GameDir, "maps/koth_next.bsp"), "")
		game.Console("changelevel koth_next")
		game.DropRCON()
		app.AwaitEvents(0, "map_start")
		game.Console("sm plugins reload mcp_bridge")
		expectIncidents(app, "")

		awaitFrames(app, 2) // the reloaded bridge counts a stop from its first frame
		thaw := game.Freeze()
		time.Sleep(13 * time.Second) // too short for a whole check to fail in it, most times
		thaw()
		if freeze := expectIncidents(app, "freeze").Incidents[0]; freeze.DownSeconds < 11 || freeze.Map != "koth_next" {
			t.Errorf("the freeze is %+v", freeze)
		}

		game.Install("quitter", quitterSource)
		game.Load("quitter")
		game.Console("quit_soon")
		apptest.Eventually(t, "the quit is noticed while the game is down", func() bool {
			latest := listIncidents(app, args{}).Incidents[0]
			return latest.Kind == incidents.Restart && latest.Ongoing
		})
		game.Restart()
		expectIncidents(app, "restart freeze")

		game.Console("sm plugins unload mcp_bridge")
		game.Restart()
		expectIncidents(app, "unknown restart freeze")
	})
}

func TestLiveALostNetworkIsNoCrash(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	app, game := apptest.Live(t, plugin.ViaRCON)
	_, port, _ := net.SplitHostPort(game.RCONAddress)
	network := remotetest.NewProxy(t, port, 0)
	apptest.UseRCON(t, &app.Config.ServerConfig, "127.0.0.1:"+network.Port, game.RCONPassword)
	app = app.Restart()
	expectIncidents(app, "")

	network.Stall()
	var down observe.IncidentList
	apptest.Eventually(t, "the silence is an incident", func() bool { down = listIncidents(app, args{}); return down.Count > 0 })
	if i := down.Incidents[0]; i.Kind != incidents.Unknown || !i.Ongoing {
		t.Errorf("while nothing tells a freeze from a lost network, the incident is %+v", i)
	}
	network.Mend()
	network.Drop()
	if i := expectIncidents(app, "unreachable").Incidents[0]; i.Ongoing || i.DownSeconds < 30 {
		t.Errorf("the incident is %+v", i)
	}
}
