package server_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cvar"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const cvarsPlugin = `#include <sourcemod>
public void OnPluginStart()
{
	CreateConVar("heal_rate", "2", "Health a second", FCVAR_NOTIFY, true, 0.5, true, 10.0);
	CreateConVar("heal_text", "");
	CreateConVar("heal_locked", "1").AddChangeHook(Revert);
	CreateConVar("heal_cheat", "0", _, FCVAR_CHEAT);
	RegServerCmd("heal_all", HealAll);
	AutoExecConfig(false, "heal");
}
void Revert(ConVar cvar, const char[] before, const char[] after) { cvar.SetString("1"); }
Action HealAll(int args) { FindConVar("heal_text").SetString("the command ran"); return Plugin_Handled; }
`

func healRate(value, owner string) *cvar.Info {
	return &cvar.Info{
		Name: "heal_rate", Value: value, Default: "2", Min: new(0.5), Max: new(10.0),
		Flags: []string{"notify"}, Description: "Health a second", Plugin: owner,
	}
}

func TestLiveAnOverwrittenCvarIsTracedToItsFileAndLine(t *testing.T) {
	plugintest.RequireMock(t)
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		a, game := apptest.Live(t, via)
		game.Install("heal", cvarsPlugin)
		game.Load("heal")
		apptest.Call[any](a, "cfg.set_cvar", args{"path": "server.cfg", "cvar": "heal_rate", "value": "4"})
		a.Plant("cfg/sourcemod/heal.cfg", "// Health\nexec league/rules\n")
		culprit := a.Plant("cfg/league/rules.cfg", "// Rules\r\n\r\nsv_alltalk 0; sm_cvar HEAL_RATE \"7\"\r\n")
		a.Plant("cfg/unused.cfg", "heal_rate 9")

		inspectAfterMapChange := func(value string) (report server.CvarReport) {
			game.Console("changelevel cp_badlands")
			apptest.Eventually(t, "heal_rate is "+value, func() bool {
				report = apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "heal_rate"})
				return report.Found && report.Live.Value == value
			})
			return report
		}
		report := inspectAfterMapChange("7")
		winner := &cfgtree.Source{Path: culprit, Line: 3, Value: "7", Forced: true, Runs: "mapChange", Chain: []string{"sourcemod/heal.cfg:2"}}
		if diff := cmp.Diff(winner, report.Winner) + cmp.Diff(healRate("7", "heal.smx"), report.Live); diff != "" || len(report.SetBy) != 3 {
			t.Fatalf("it is set by %+v\n%s", report.SetBy, diff)
		}
		apptest.Call[any](a, "cfg.set_cvar", args{"path": report.Winner.Path, "cvar": "heal_rate", "value": "5"})
		inspectAfterMapChange("5")
	})
}

// The game itself is the judge: after each map change, the winner's value must be the live one.
func TestLiveWinnerIsAConfigThatTheGameRuns(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	a, game := apptest.Live(t, plugin.ViaRCON)
	expectWinner := func(file string) {
		t.Helper()
		game.Console("sv_gravity 1; changelevel cp_badlands")
		var report server.CvarReport
		apptest.Eventually(t, "the configs have run", func() bool {
			report = apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "sv_gravity"})
			return report.Live.Value == strings.Fields(apptest.FileText(t, file))[1]
		})
		if report.Winner.Path != file {
			t.Errorf("the winner is %+v, want %s", report.Winner, file)
		}
	}
	serverCfg := a.Plant("cfg/server.cfg", "sv_gravity 100")
	a.Plant("cfg/sourcemod/plugin.gone.cfg", "sv_gravity 200")
	a.Plant("cfg/sourcemod/removed.cfg", "// ConVars for plugin \"long_gone.smx\"\nsv_gravity 300")
	a.Plant("cfg/sourcemod/zz_backup.cfg", "sv_gravity 400")
	expectWinner(serverCfg)
	expectWinner(a.Plant("custom/mine/cfg/server.cfg", "sv_gravity 150"))

	// They load against the order of their names.
	for _, name := range []string{"b", "a"} {
		game.Install(name, apptest.OnStart("AutoExecConfig(false);"))
		game.Load(name)
	}
	a.Plant("cfg/sourcemod/plugin.b.cfg", "sv_gravity 500")
	expectWinner(a.Plant("cfg/sourcemod/plugin.a.cfg", "sv_gravity 600"))

	game.Install("arena", apptest.OnStart(`AutoExecConfig(true, "arena", "sourcemod/arena");`))
	arena := a.Plant("cfg/sourcemod/arena/arena.cfg", "sv_gravity 700")
	game.Load("arena")
	expectWinner(arena)

	a.Plant("custom/zoo/cfg/sourcemod/arena/arena.cfg", "sv_gravity 710")
	custom := a.Plant("custom/mine/cfg/sourcemod/arena/arena.cfg", "sv_gravity 720")
	expectWinner(custom)
	for _, source := range apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "sv_gravity"}).SetBy {
		shadowed := filepath.Base(source.Path) == "arena.cfg" && source.Path != custom
		if shadowed != (source.Runs == "never" && source.ShadowedBy == custom) {
			t.Errorf("a setting is listed as %+v", source)
		}
	}
}

func TestInspectSaysWhatItCouldNotTell(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	a.Plant("cfg/server.cfg", "hostname Caf\xE9")
	wanted := []string{a.Plant("cfg/wide.cfg", "\xFF\xFEh\x00") + ": it is saved as UTF-16", a.Plant("custom/pack.vpk", "") + " is an archive"}
	report := apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "hostname", "encoding": "latin1"})
	if report.Winner.Value != "Café" || !strings.Contains(report.Note, "assume the usual") {
		t.Errorf("the winner is %+v, and the note %q", report.Winner, report.Note)
	}
	if !slices.EqualFunc(report.Unread, wanted, strings.Contains) {
		t.Errorf("unread is %q, want %q", report.Unread, wanted)
	}

	a, _ = apptest.Simulated(t, plugin.ViaRCON)
	if why := apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "sv_gravty"}).LiveError; !strings.HasSuffix(why, "did you mean sv_gravity?") {
		t.Errorf("a misspelt name gives %q", why)
	}
}

func TestLiveCvarSet(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		a, game := apptest.Live(t, via)
		checkCvarSet(a, game)
	})
}

func TestLiveCvarsOverRCONAlone(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config := apptest.Config(t)
	config.Paths.GameRoot = ""
	apptest.UseRCON(t, &config.ServerConfig, game.RCONAddress, game.RCONPassword)
	a := apptest.Start(t, config)
	checkCvarSet(a, game)

	report := apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "heal_rate"})
	if diff := cmp.Diff(healRate("3", ""), report.Live); diff != "" || len(report.Unread) != 1 {
		t.Errorf("unread is %q\n%s", report.Unread, diff)
	}
	if run := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "gone", "confirm": true}); run.OK || !strings.Contains(run.Error, "gone.cfg") {
		t.Errorf("a missing file gives %+v", run)
	}
	a.Refuses("cfg.exec", args{"name": "a\"; quit", "confirm": true}, router.BadRequest, "double quote")
	if change := apptest.Call[server.CvarChange](a, "cvar.set", args{"name": "rcon_password", "value": "another", "confirm": true}); change.OK || !strings.Contains(change.Error, "rcon.password") {
		t.Errorf("a new RCON password gives %+v", change)
	}
}

func checkCvarSet(a *apptest.App, game *plugintest.Live) {
	a.T.Helper()
	game.Install("heal", cvarsPlugin)
	game.Load("heal")
	a.Refuses("cvar.set", args{"name": "heal_all", "value": "1"}, router.NotFound, "no cvar named heal_all")
	if change := apptest.Call[server.CvarChange](a, "cvar.set", args{"name": "heal_text", "value": "x"}); *change.PreviousValue != "" {
		a.T.Errorf("heal_text was %q", *change.PreviousValue)
	}
	for _, c := range []struct {
		name, value, held  string
		force, ok, clamped bool
	}{
		{name: "heal_rate", value: "99", held: "10", ok: true, clamped: true},
		{name: "heal_rate", value: "-1", held: "0.5", ok: true, clamped: true},
		{name: "HEAL_RATE", value: "3", held: "3", ok: true},
		{name: "heal_text", value: "é %s; quit // http://x", held: "é %s; quit // http://x", ok: true},
		{name: "heal_text", value: "a b", held: "a b", force: true, ok: true},
		{name: "heal_text", value: "", held: "", ok: true},
		{name: "heal_cheat", value: "1", held: "0"},
		{name: "heal_cheat", value: "1", held: "1", force: true, ok: true},
		{name: "heal_locked", value: "2", held: "1"},
	} {
		got := apptest.Call[server.CvarChange](a, "cvar.set", args{"name": c.name, "value": c.value, "force": c.force})
		if got.Value == nil || !(cvar.Info{Value: *got.Value}).Holds(c.held) || got.OK != c.ok || got.Clamped != c.clamped || got.OK != (got.Error == "") {
			a.T.Errorf("%+v gives %+v", c, got)
		}
	}
}

func TestCvarSetIsGatedAndChecked(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for _, input := range []args{
		{"name": "SV_PASSWORD", "value": "hunter2"},
		{"name": "rcon_password", "value": "hunter2", "force": true},
		{"name": "mp_restartgame", "value": "1"},
	} {
		if change := apptest.Call[server.CvarChange](a, "cvar.set", input); change.OK || !change.RequiresConfirmation {
			t.Errorf("%v gives %+v", input, change)
		}
		input["confirm"] = true
		a.Refuses("cvar.set", input, router.ServiceUnavailable, "")
	}
	a.Refuses("cvar.set", args{"name": "a;quit", "value": "1"}, router.BadRequest, "not a cvar name")
	a.Refuses("cvar.set", args{"name": "a", "value": strings.Repeat("x", 255), "force": true}, router.BadRequest, "254 bytes")
	a.Plant("cfg/forced.cfg", "sm_cvar a 1")
	a.Refuses("cfg.set_cvar", args{"path": "forced.cfg", "cvar": "a", "value": strings.Repeat("x", 255)}, router.BadRequest, "254 bytes")
	a.Refuses("cvar.inspect", args{"name": "a quit"}, router.BadRequest, "not a cvar name")
	a.Refuses("cvar.set", args{"name": "a", "value": "\"\nquit"}, router.BadRequest, "double quote")

	apptest.Call[any](a, "cfg.set_cvar", args{"path": "a.cfg", "cvar": "sv_password", "value": "hunter2"})
	for _, record := range []string{"activity.list", "history.list"} {
		if text, err := a.Try(record, nil); err != nil || strings.Contains(string(text), "hunter2") || !strings.Contains(string(text), "sv_password") {
			t.Errorf("%s gives %s, %v", record, text, err)
		}
	}
}

func TestCvarInspectSearchesFilesWhileTheGameIsDown(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	path := a.Plant("cfg/server.cfg", "\nsv_x 1")
	a.Plant("cfg/many.cfg", strings.Repeat("sv_x 2\n", 100))
	report := apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "sv_x"})
	if report.Found || report.LiveError == "" || report.Winner.Path != path || report.Winner.Line != 2 || !report.More || len(report.SetBy) != 100 {
		t.Errorf("the report is %+v", report)
	}
}

func TestCvarSetAndCfgExecReachTheGame(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		a, _ := apptest.Simulated(t, via)
		change := apptest.Call[server.CvarChange](a, "cvar.set", args{"name": "sv_gravity", "value": "400"})
		if !change.OK || change.Clamped || *change.Value != "400" || *change.PreviousValue != "800" {
			t.Errorf("the change is %+v", change)
		}
		a.Refuses("cvar.set", args{"name": "status", "value": "1"}, router.NotFound, "no cvar named status")

		a.Plant("cfg/server.cfg", "sv_gravity 600")
		if run := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "server"}); !run.OK || run.Via != via {
			t.Errorf("the exec gives %+v", run)
		}
		if report := apptest.Call[server.CvarReport](a, "cvar.inspect", args{"name": "sv_gravity"}); report.Live.Value != "600" || report.Winner.Value != "600" {
			t.Errorf("the report is %+v", report)
		}
	})
}

func TestCvarSetsAtOnce(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		a, _ := apptest.Simulated(t, via)
		setAtOnce(t, a)
	})
}

func TestLiveCvarSetsAtOnce(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		a, _ := apptest.Live(t, via)
		setAtOnce(t, a)
	})
}

func setAtOnce(t *testing.T, a *apptest.App) {
	var calls sync.WaitGroup
	for i := range 16 {
		calls.Go(func() {
			value := fmt.Sprint("caller ", i)
			result, err := a.Try("cvar.set", args{"name": "hostname", "value": value})
			var got server.CvarChange
			if err != nil || json.Unmarshal(result, &got) != nil || !got.OK || *got.Value != value {
				t.Errorf("setting %q gives %s, %v", value, result, err)
			}
		})
	}
	calls.Wait()
}
