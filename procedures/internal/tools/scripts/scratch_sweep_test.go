package scripts_test

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
)

func TestSweepRemovesOurFilesAndOnlyOurs(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	survives := map[string]bool{
		filepath.Join(app.Paths.Scratch, "mcp_scratch_a.sp"):                  false,
		filepath.Join(app.Paths.Scratch, "mcp_scratch_a.smx"):                 false,
		filepath.Join(app.Paths.Scratch, "mcp_scratch_build_1", "eval.sp"):    false,
		filepath.Join(app.Paths.Plugins, "mcp_scratch_node.smx"):              false,
		filepath.Join(app.Paths.Plugins, "mcp_scratch_A.handles"):             false,
		filepath.Join(app.Paths.Plugins, "disabled", "mcp_scratch_b.smx"):     false,
		filepath.Join(app.Paths.Cfg, "sourcemod", "plugin.mcp_scratch_b.cfg"): false,
		filepath.Join(app.Paths.Cfg, "sourcemod", "plugin.mine.cfg"):          true,
		filepath.Join(app.Paths.Scratch, "mine.sp"):                           true,
		filepath.Join(app.Paths.Scratch, "mcp_scratch_notes.txt"):             true,
		filepath.Join(app.Paths.Scratch, "mcp_scratch_folder.sp", "work"):     true,
		filepath.Join(app.Paths.Plugins, "disabled", "my_mcp_scratch_.smx"):   true,
	}
	for path := range survives {
		apptest.PutFile(t, path, "x")
	}
	app.Sweep()
	for path, want := range survives {
		if apptest.Exists(path) != want {
			t.Errorf("%s exists: %v, want %v", path, !want, want)
		}
	}
}

func TestLiveScriptSurvivesATakeoverButNotTheLastExit(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		run := app.RunScript(apptest.OnStart(""))
		app.Stop()

		next, err := procedures.Open(t.Context(), app.Config, procedures.Options{Logger: slog.New(slog.NewTextHandler(app.Logs, nil))})
		if err != nil {
			t.Fatal(err)
		}
		defer next.Close()
		if err := next.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		app.App = next
		app.AwaitCarrier(via)
		if list := apptest.Call[scripts.List](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].ID != run.ID || list.Scripts[0].Status != "running" {
			t.Errorf("after the takeover: %+v", list)
		}
		next.Sweep()
		next.Stop()
		app.ExpectNoTrace(game)
	})
}

func TestLiveOrphansAreUnloadedInALaterRun(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		run := app.RunScript(apptest.OnStart(""))
		nodeLeftover := filepath.Join(app.Paths.Plugins, "mcp_scratch_node.smx")
		apptest.PutFile(t, nodeLeftover, apptest.FileText(t, run.Compile.SMXPath))
		game.Load("mcp_scratch_node")
		app.Stop()

		cutOff := app.Config
		cutOff.RCON.Password, cutOff.Socket.Port = "", apptest.FreePort(t)
		apptest.Start(t, cutOff).Stop()
		if apptest.Exists(run.Compile.SMXPath) || apptest.Exists(nodeLeftover) {
			t.Error("the files wait for the game")
		}
		if list := game.Console("sm plugins list"); strings.Count(list, "mcp_scratch_") != 2 {
			t.Fatalf("the run without a link did reach the game:\n%s", list)
		}
		awaitNoTrace(apptest.Start(t, app.Config), game)
	})
}
