package files_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

func TestCfgFiles(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	a.Plant("cfg/motd.txt", "")
	a.Plant("cfg/sub/a.cfg", "")
	gives(a, "cfg.write", args{"path": "Match.CFG", "content": "a 1"},
		args{"ok": true, "path": filepath.Join(a.Paths.Cfg, "Match.CFG"), "root": "cfg", "bytes": 3.0})
	gives(a, "cfg.read", args{"path": "Match.CFG"}, "a 1")
	gives(a, "cfg.list", nil, args{"path": a.Paths.Cfg, "root": "cfg", "cfgs": []any{"Match.CFG"}, "subdirs": []any{"sub"}, "total": 2.0, "more": false})
	a.Refuses("cfg.read", args{"path": "motd.txt"}, router.BadRequest, "must end in .cfg")
	a.Refuses("cfg.write", args{"path": "server", "content": ""}, router.BadRequest, "must end in .cfg")
	a.Refuses("cfg.get_cvar", args{"path": "gone.cfg", "cvar": "a"}, router.NotFound, "gone.cfg")
}

func TestCfgCvars(t *testing.T) {
	t.Parallel()
	const unasked = "the game could not be asked whether it has a cvar named %s; bridge_status says why"
	a := apptest.Offline(t)
	path := filepath.Join(a.Paths.Cfg, "new", "a.cfg")
	gives(a, "cfg.set_cvar", args{"path": "new/a.cfg", "cvar": "sv_x", "value": ""},
		args{"ok": true, "path": path, "cvar": "sv_x", "value": "", "mutation": "appended",
			"warning": "the file is new, so check that something runs it\n" + fmt.Sprintf(unasked, "sv_x")})
	gives(a, "cfg.get_cvar", args{"path": path, "cvar": "SV_X"}, args{"found": true, "cvar": "SV_X", "value": "", "line": 1.0})
	gives(a, "cfg.get_cvar", args{"path": path, "cvar": "sv_y"}, args{"found": false, "cvar": "sv_y"})
	gives(a, "cfg.set_cvar", args{"path": path, "cvar": "SV_X", "value": "http://x/tf"},
		args{"ok": true, "path": path, "cvar": "SV_X", "value": "http://x/tf", "mutation": "updated", "previousValue": "", "warning": fmt.Sprintf(unasked, "SV_X")})
	a.FileIs(path, "sv_x \"http://x/tf\"\n")
}

func TestLiveAMisspeltCvarIsWrittenWithAWarning(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		a, _ := apptest.Live(t, via)
		path := a.Plant("cfg/mcp_test.cfg", "")
		for _, c := range [][2]string{
			{"MP_timelimit", ""}, {"mp_timelimt", "did you mean mp_timelimit?"}, {"timelimit", "did you mean mp_timelimit?"},
			{"changelevel", "no such cvar"}, {"qqq_zzzzzzzz", "no such cvar"},
		} {
			warns(a, "cfg.set_cvar", args{"path": path, "cvar": c[0], "value": "30"}, c[1])
		}
		a.FileIs(path, "MP_timelimit 30\nmp_timelimt 30\ntimelimit 30\nchangelevel 30\nqqq_zzzzzzzz 30\n")
	})
}

func TestCfgToolsSayWhenAnotherFileHasTheLastWord(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	server := a.Plant("cfg/server.cfg", "sv_x 1\nexec rules\nsv_z caf\xE9\n")
	a.Plant("cfg/rules.cfg", "\nsv_x 2; sv_y 2; sv_z 2; sv_w 2")
	warns(a, "cfg.set_cvar", args{"path": server, "cvar": "sv_x", "value": "3"}, "last set at rules.cfg:2, through the exec at server.cfg:2")
	warns(a, "cfg.get_cvar", args{"path": server, "cvar": "sv_y"}, "last set at rules.cfg:2")
	warns(a, "cfg.get_cvar", args{"path": server, "cvar": "sv_z"}, "not UTF-8")
	apptest.Call[any](a, "cfg.set_cvar", args{"path": server, "cvar": "sv_w", "value": "3"})
	warns(a, "cfg.get_cvar", args{"path": server, "cvar": "sv_w"}, "")
	a.Refuses("cfg.get_cvar", args{"path": server, "cvar": "sv_x "}, router.BadRequest, "not a cvar name")

	shadow := a.Plant("custom/mine/cfg/server.cfg", "sv_x 9")
	for tool, input := range map[string]args{
		"cfg.set_cvar": {"cvar": "a", "value": "1"}, "cfg.get_cvar": {"cvar": "a"}, "cfg.write": {"content": "sv_x 1\n"},
		"write_file": {"content": "\n", "append": true}, "edit_file": {"old": "sv_x", "new": "sv_x"},
	} {
		input["path"] = "cfg/server.cfg"
		warns(a, tool, input, "the game reads "+shadow+" in place of this file")
	}
	warns(a, "move_file", args{"from": server, "to": "custom/zoo/cfg/"}, shadow)
	warns(a, "cfg.write", args{"path": "custom/mine/cfg/server.cfg", "content": "sv_x 8"}, "")
	a.Refuses("cfg.read", args{"path": "server.cfg"}, router.NotFound, "did you mean "+shadow)
	if folders := apptest.Call[files.CfgListing](a, "cfg.list", nil).Custom; len(folders) != 2 || folders[0] != filepath.Dir(shadow) {
		t.Errorf("the custom folders are %q", folders)
	}
	if found := search(a, args{"pattern": "sv_x 8"}); found.Total != 1 {
		t.Errorf("a search gives %+v", found)
	}
}

func TestCfgExecChecksTheFileThatTheGameWouldRun(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	a.Plant("cfg/maps/war.cfg", "kickall")
	shadowed, shadow := a.Plant("cfg/top.cfg", "echo calm"), a.Plant("custom/mine/cfg/top.cfg", "exec maps/only")
	a.Plant("custom/mine/cfg/maps/only.cfg", "kickall")
	for name, want := range map[string]string{
		"maps/war": "maps/war", `cfg\maps\war.cfg`: "maps/war", "./maps/War": "maps/war",
		"top": "top", "maps/only": "maps/only", "custom/mine/cfg/top": "top", shadow: "top",
	} {
		run := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": name})
		if run.Command != "exec "+want+".cfg" || want != "maps/war" && !strings.HasPrefix(run.Reason, "custom/mine/cfg/maps/only.cfg:1: kickall") {
			t.Errorf("%s gives %+v", name, run)
		}
	}
	for _, name := range []string{shadowed, "cfg/top"} {
		a.Refuses("cfg.exec", args{"name": name}, router.BadRequest, "would run "+shadow)
	}
	for text, cause := range map[string]string{"\xFF\xFEq\x00": "UTF-16", "q\x00": "UTF-16", "a 1\rb 1\r": "CR alone"} {
		a.Plant("cfg/odd.cfg", text)
		a.Refuses("cfg.exec", args{"name": "odd", "confirm": true}, router.BadRequest, cause)
		a.Plant("cfg/outer.cfg", "exec odd")
		warns(a, "cfg.exec", args{"name": "outer"}, cause)
	}
}

func TestARefusedCfgEditChangesNothing(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for _, c := range []struct{ text, value, cause string }{
		{"sv_x 1", `a"; quit`, "double quote"},
		{"sv_x 1", "a\nquit", "newline"},
		{"\xFF\xFEs\x00v\x00", "1", "UTF-16"},
		{"\"Core\"\n{\n}\n", "1", "KeyValues"},
	} {
		path := a.Plant("cfg/a.cfg", c.text)
		a.Refuses("cfg.set_cvar", args{"path": path, "cvar": "sv_x", "value": c.value}, router.BadRequest, c.cause)
		a.FileIs(path, c.text)
	}
	a.Refuses("cfg.get_cvar", args{"path": "a.cfg", "cvar": "sv_x"}, router.BadRequest, "KeyValues")
}

// With no game, a call that passes the gate fails as unreachable.
func TestCfgExecGate(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	a.Plant("cfg/calm.cfg", "say \"gg; quit\" // quit\nsv_password")
	a.Plant("cfg/sub/rough.cfg", "\uFEFFkickall\r\nsm_cvar sv_password hunter2\r\n")
	a.Plant("cfg/back.cfg", "exec top")
	for text, reason := range map[string]string{
		"exec calm; exec calm.cfg; exec gone": "",
		"a 1\nb 1; CHANGELEVEL x":             "top.cfg:2: changelevel",
		"exec calm\nsm_execcfg sub/rough":     "sub/rough.cfg:1: kickall removes players from the server; sub/rough.cfg:2: sv_password",
		"alias go \"exec calm\"":              "top.cfg:1: exec",
		"exec back":                           "back.cfg:1: exec top cannot be checked: that file is already running",
		"exec back\nquit":                     "top.cfg:2: quit",
		"exec ../theirs":                      "outside",
		strings.Repeat("kickall\n", 50):       "top.cfg:10: kickall removes players from the server; and more",
	} {
		a.Plant("cfg/top.cfg", text)
		a.Refuses("cfg.exec", args{"name": "top", "confirm": reason != ""}, router.ServiceUnavailable, "")
		if reason == "" {
			continue
		}
		run := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "top"})
		if run.OK || !run.RequiresConfirmation || run.Command != "exec top.cfg" || !strings.Contains(run.Reason, reason) || strings.Contains(run.Reason, "hunter2") {
			t.Errorf("%q gives %+v, want a preview with %q", text, run, reason)
		}
	}
	a.Refuses("cfg.exec", args{"name": "gone", "confirm": true}, router.NotFound, "gone.cfg")
	a.Refuses("cfg.exec", args{"name": a.Plant("addons/sourcemod/configs/a.cfg", "")}, router.BadRequest, "only files in the cfg folder")
}

func TestAConfirmationRunsOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	long := strings.Repeat("kickall\n", 1200)
	for _, c := range []struct{ before, after, asks string }{
		{"kickall", "kickall", ""},
		{"kickall", "sv_gravity 1\nkickall // all", ""},
		{"kickall", "kickall\nchangelevel x", "changelevel"},
		{"changelevel x", "changelevel y", "changelevel"},
		{"kickall", "kickall\nexec inner", "inner.cfg:1: quit"},
		{long, long + "changelevel x", "and more: kickall, changelevel"},
	} {
		a.Plant("cfg/inner.cfg", "quit")
		a.Plant("cfg/top.cfg", c.before)
		first := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "top"})
		a.Plant("cfg/top.cfg", c.after)
		confirmed := args{"name": "top", "confirm": true, "shown": first.Shown}
		if c.asks != "" {
			again := apptest.Call[files.CfgRun](a, "cfg.exec", confirmed)
			if !again.RequiresConfirmation || !strings.Contains(again.Reason, c.asks) || !strings.Contains(again.Hint, "has changed") {
				t.Errorf("%.40q gives %+v", c.after, again)
			}
			confirmed["shown"] = again.Shown
		}
		a.Refuses("cfg.exec", confirmed, router.ServiceUnavailable, "") // past the gate, there is no game
	}
}

func TestLiveCfgExec(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		a, game := apptest.Live(t, via)
		a.Plant("cfg/mcp test; echo no.cfg", "echo outer\nexec mcp_inner\nexec mcp_gone")
		a.Plant("cfg/mcp_inner.cfg", "sv_gravity 321")
		run := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "mcp test; echo no"})
		if !run.OK || run.Via != via || run.Command != `exec "mcp test; echo no.cfg"` || !strings.Contains(*run.Output, "outer") ||
			*run.Data != (files.CfgRunReply{run.Command, *run.Output}) || !slices.Equal(run.Missing, []string{"mcp_gone"}) {
			t.Errorf("the result is %+v, with the data %+v", run, run.Data)
		}

		a.Plant("cfg/mcp_inner.cfg", "sv_gravity 800\nmp_restartgame 0")
		for _, step := range []struct {
			confirm bool
			gravity string
		}{{false, `= "321"`}, {true, `= "800"`}} {
			run := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "mcp_inner.cfg", "confirm": step.confirm})
			if got := game.Console("sv_gravity"); run.OK != step.confirm || !strings.Contains(got, step.gravity) {
				t.Errorf("with confirm %v the result is %+v, and the game says %q", step.confirm, run, got)
			}
		}

		shadow := a.Plant("custom/mine/cfg/mcp_inner.cfg", "sv_gravity 123\nsv_gravty 1")
		run = apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "mcp_inner"})
		if got := game.Console("sv_gravity"); !strings.Contains(got, `= "123"`) || !strings.Contains(run.Warning, shadow) || !strings.Contains(run.Warning, "sv_gravty") {
			t.Errorf("with a custom folder the result is %+v, and the game says %q", run, got)
		}
	})
}
