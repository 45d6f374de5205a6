package probe_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/probe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// private is what a misbehaving game prints, and no report may repeat.
const private = `L 01/02/2026 - 03:04:05: "Zelda<7><[U:1:22202]><Red>" connected from 203.0.113.9:27005, /home/tf2user/tf hunter2` + "\n"

func findings(t *testing.T, app *apptest.App) map[string]probe.Finding {
	t.Helper()
	raw := apptest.Call[json.RawMessage](app, "doctor_deep", nil)
	for _, secret := range []string{"Zelda", "22202", "203.0", "198.51", "127.0", "tf2user", "hunter2", "^_^", app.Paths.GameRoot} {
		if strings.Contains(string(raw), secret) {
			t.Errorf("%q is in the report: %s", secret, raw)
		}
	}
	var all probe.Findings
	if err := json.Unmarshal(raw, &all); err != nil {
		t.Fatal(err)
	}
	byName, sound := map[string]probe.Finding{}, true
	for _, f := range all.Checks {
		byName[f.Name], sound = f, sound && f.Status != "fail"
	}
	if all.OK != sound {
		t.Errorf("ok disagrees with the checks: %s", raw)
	}
	expectNoFile(t, app)
	return byName
}

func expectNoFile(t *testing.T, app *apptest.App) {
	t.Helper()
	if left, _ := filepath.Glob(app.Paths.Cfg + "/.*"); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func expect(t *testing.T, found map[string]probe.Finding, name, want string) {
	t.Helper()
	if f := found[name]; !strings.Contains(fmt.Sprintf("%s %s %s", f.Status, f.Detail, f.Shape), want) {
		t.Errorf("%s is %+v, want %q", name, f, want)
	}
}

func TestEachCheckCanFail(t *testing.T) {
	prints := func(text string) func([]string) string { return func([]string) string { return text } }
	rows := strings.Repeat("sv_example                               : 0        : , \"sv\" : Some help.\n", 200)
	const heading = "hostname: Zelda's\nmap     : ctf_2fort at: 0 x\nplayers : 1 humans, 0 bots (24 max)\n"
	status := func(row string) func([]string) string { return prints(heading + "#      2 " + row + "\n") }
	for _, c := range []struct {
		via           plugin.Carrier
		command       string
		run           func([]string) string
		check, detail string
	}{
		{plugin.ViaRCON, "echo", func(a []string) string { return a[0][:len(a[0])/2] + private }, "console over RCON", "fail `echo` of 485 bytes"},
		{plugin.ViaRCON, "echo", func(a []string) string { return strings.TrimRight(a[0], "é名") }, "console over RCON", "not ASCII"},
		{plugin.ViaRCON, "sm", prints(private), "console over RCON", "lacks what SourceMod prints"},
		{plugin.ViaSocket, "echo", prints(""), "console capture", "fail `echo`"},
		{plugin.ViaRCON, "cvarlist", prints(private + rows + "200 convars/concommands for [sm]\n"), "long RCON reply", "ok "},
		{plugin.ViaRCON, "cvarlist", prints(rows[:4096] + private), "long RCON reply", "without its count"},
		{plugin.ViaRCON, "cvarlist", prints(private + rows + "260 convars/concommands for [sm]\n"), "long RCON reply", "counts 260 rows, and 200 came"},
		{plugin.ViaSocket, "cvarlist", prints(rows[:4096]), "long capture", "without its count"},
		{plugin.ViaRCON, "status", prints(private), "status", "fail Its map"},
		{plugin.ViaRCON, "status", status(`"Zelda ^_^" [U:1:22202] 00:01 50 0 active 203.0.113.9:27005`), "status", "in a name"},
		{plugin.ViaRCON, "status", status(`"Zelda" [U:1:1] 00:01 50 0 active 203.0.113.9:27005`), "status", "in a SteamID"},
		{plugin.ViaRCON, "status", status(`"Zelda" [U:1:22202] 00:01 50 0 active 203.0.113.9:27005 30000`), "status", "in an address"},
		{plugin.ViaSocket, "status", status(`"Zelda" 203.0.113.9:27005 [U:1:22202]`), "status", `#  N "x" N.N.N.N:N [U:N:N]`},
		{plugin.ViaRCON, "listid", prints(private), "listid", "fail "},
		{plugin.ViaRCON, "listid", prints("ID filter list: 1 entry\n1 <22202> forever\n"), "listid", "fail "},
		{plugin.ViaRCON, "listid", prints("ID filter list: 2 entries\n1 [U:1:22202] : permanent\n"), "listid", "fail "},
		{plugin.ViaRCON, "listid", prints("ID filter list: empty\n"), "listid", "skip "},
		{plugin.ViaRCON, "exec", prints("'/home/tf2user/x.cfg' not present; not executing.\n"), "cfg with a BOM", "does not find"},
		{plugin.ViaRCON, "exec", prints(private), "cfg with a BOM", "lacks what the file prints"},
		{plugin.ViaRCON, "sm", prints(private), "profiler", "fail No profile"},
	} {
		t.Run(c.check, func(t *testing.T) {
			t.Parallel()
			app, game := apptest.Simulated(t, c.via)
			game.Join(22202, 2, "Zelda")
			game.Handle(c.command, c.run)
			expect(t, findings(t, app), c.check, c.detail)
		})
	}
}

func TestAGameThatTripsOverTheMark(t *testing.T) {
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Handle("exec", func(args []string) string {
		first, second, _ := strings.Cut(apptest.FileText(t, filepath.Join(app.Paths.Cfg, args[0])), "\necho ")
		return fmt.Sprintf("Unknown command %q\n%s", strings.Fields(first)[0], second)
	})
	expect(t, findings(t, app), "cfg with a BOM", "fail The game skips the first line")
}

func TestAGameThatIsDown(t *testing.T) {
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Kill()
	expect(t, findings(t, app), "game", "fail ")
}

func TestAnInterruptionLeavesNoFile(t *testing.T) {
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	ctx, cancel := context.WithCancel(router.WithCaller(t.Context(), app.Caller))
	defer cancel()
	game.Handle("exec", func([]string) string { cancel(); return "" })
	if result, err := app.Router().Call(ctx, "doctor_deep", nil); err == nil {
		t.Errorf("got %s", result)
	}
	expectNoFile(t, app)
}

func TestLiveEveryCheckPasses(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		app, game := apptest.Live(t, via)
		game.Join(22202, 2, `Zelda "名" ^_^`)
		game.Join(0, 3, "A bot")
		game.Console("banid 0 [U:1:5]; banid 30 [U:1:6]; log on; mock_as_rcon 1")
		found := findings(t, app)
		carried := map[plugin.Carrier][]string{plugin.ViaRCON: {"console over RCON", "long RCON reply"}, plugin.ViaSocket: {"console capture", "long capture"}}
		for _, name := range append(carried[via], "status", "listid", "cfg with a BOM", "profiler") {
			expect(t, found, name, "ok ")
		}

		game.Console("sm prof start")
		expect(t, findings(t, app), "profiler", "skip Another profile")
		game.Console("sm prof stop")
	})
}

func TestLiveAProfilerThatMisbehaves(t *testing.T) {
	for ignored, detail := range map[string]string{"vprof_on": "fail No profile came of it", "vprof_off": "fail The engine's profiler runs on"} {
		t.Run(ignored, func(t *testing.T) {
			t.Parallel()
			app, game := apptest.Live(t, plugin.ViaRCON)
			game.Install("deaf", `#include <sourcemod>
				public void OnPluginStart() { RegServerCmd("`+ignored+`", Swallow); }
				Action Swallow(int args) { return Plugin_Handled; }`)
			game.Load("deaf")
			expect(t, findings(t, app), "profiler", detail)
		})
	}
}
