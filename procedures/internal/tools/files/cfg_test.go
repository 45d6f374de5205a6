package files_test

import (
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
	a := apptest.Offline(t)
	path := filepath.Join(a.Paths.Cfg, "new", "a.cfg")
	gives(a, "cfg.set_cvar", args{"path": "new/a.cfg", "cvar": "sv_x", "value": ""},
		args{"ok": true, "path": path, "cvar": "sv_x", "value": "", "mutation": "appended"})
	gives(a, "cfg.get_cvar", args{"path": path, "cvar": "SV_X"}, args{"found": true, "cvar": "SV_X", "value": "", "line": 1.0})
	gives(a, "cfg.get_cvar", args{"path": path, "cvar": "sv_y"}, args{"found": false, "cvar": "sv_y"})
	gives(a, "cfg.set_cvar", args{"path": path, "cvar": "SV_X", "value": "http://x/tf"},
		args{"ok": true, "path": path, "cvar": "SV_X", "value": "http://x/tf", "mutation": "updated", "previousValue": ""})
	a.FileIs(path, "sv_x \"http://x/tf\"\n")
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
	})
}
