package procedures

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

func TestSweepRemovesOurFilesAndOnlyOurs(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	survives := map[string]bool{
		filepath.Join(app.paths.Scratch, "mcp_scratch_a.sp"):                  false,
		filepath.Join(app.paths.Scratch, "mcp_scratch_a.smx"):                 false,
		filepath.Join(app.paths.Scratch, "mcp_scratch_build_1", "eval.sp"):    false,
		filepath.Join(app.paths.Plugins, "mcp_scratch_node.smx"):              false,
		filepath.Join(app.paths.Plugins, "mcp_scratch_A.handles"):             false,
		filepath.Join(app.paths.Plugins, "disabled", "mcp_scratch_b.smx"):     false,
		filepath.Join(app.paths.Cfg, "sourcemod", "plugin.mcp_scratch_b.cfg"): false,
		filepath.Join(app.paths.Cfg, "sourcemod", "plugin.mine.cfg"):          true,
		filepath.Join(app.paths.Scratch, "mine.sp"):                           true,
		filepath.Join(app.paths.Scratch, "mcp_scratch_notes.txt"):             true,
		filepath.Join(app.paths.Scratch, "mcp_scratch_folder.sp", "work"):     true,
		filepath.Join(app.paths.Plugins, "disabled", "my_mcp_scratch_.smx"):   true,
	}
	for path := range survives {
		putFile(t, path, "x")
	}
	app.Sweep()
	for path, want := range survives {
		if exists(path) != want {
			t.Errorf("%s exists: %v, want %v", path, !want, want)
		}
	}
}

func TestLiveScriptSurvivesATakeoverButNotTheLastExit(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		run := app.runScript(onStart(""))
		app.Stop()

		next, err := Open(t.Context(), app.config, Options{Logger: app.log})
		if err != nil {
			t.Fatal(err)
		}
		defer next.Close()
		if err := next.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
		app.App = next
		app.awaitCarrier(via)
		if list := call[scratchList](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].ID != run.ID || list.Scripts[0].Status != "running" {
			t.Errorf("after the takeover: %+v", list)
		}
		next.Sweep()
		next.Stop()
		app.expectNoTrace(game)
	})
}

func TestLiveOrphansAreUnloadedInALaterRun(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		run := app.runScript(onStart(""))
		nodeLeftover := filepath.Join(app.paths.Plugins, "mcp_scratch_node.smx")
		putFile(t, nodeLeftover, fileText(t, run.Compile.SMXPath))
		game.Load("mcp_scratch_node")
		app.Stop()

		cutOff := app.config
		cutOff.RCON.Password, cutOff.Socket.Port = "", freePort(t)
		startApp(t, cutOff).Stop()
		if exists(run.Compile.SMXPath) || exists(nodeLeftover) {
			t.Error("the files wait for the game")
		}
		if list := game.Console("sm plugins list"); strings.Count(list, "mcp_scratch_") != 2 {
			t.Fatalf("the run without a link did reach the game:\n%s", list)
		}
		startApp(t, app.config).awaitNoTrace(game)
	})
}
