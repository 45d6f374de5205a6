package procedures

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (a *testApp) tryScript(source string) scratchRun {
	a.t.Helper()
	return call[scratchRun](a, "run_scratch", args{"description": "a test", "source": source})
}

func (a *testApp) runScript(source string) scratchRun {
	a.t.Helper()
	run := a.tryScript(source)
	if !run.OK {
		a.t.Fatalf("the script does not run: %+v", run)
	}
	return run
}

// findFiles returns the files and folders of the app and its game that match.
func (a *testApp) findFiles(match func(path string) bool) (found []string) {
	for _, dir := range []string{a.paths.GameRoot, a.paths.Scratch, a.config.DataDir} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && match(path) {
				found = append(found, path)
			}
			return nil // files come and go during the walk
		})
	}
	return found
}

func (a *testApp) scratchFiles() []string {
	return a.findFiles(func(path string) bool { return strings.Contains(filepath.Base(path), "mcp_scratch_") })
}

func (a *testApp) expectNoScratchFiles() {
	a.t.Helper()
	if left := a.scratchFiles(); left != nil {
		a.t.Errorf("left on disk: %q", left)
	}
}

func (a *testApp) expectNoTrace(game *plugintest.Live) {
	a.t.Helper()
	a.expectNoScratchFiles()
	if list := game.Console("sm plugins list"); strings.Contains(list, "mcp_scratch_") {
		a.t.Errorf("still loaded:\n%s", list)
	}
}

func (a *testApp) awaitNoTrace(game *plugintest.Live) {
	a.t.Helper()
	eventually(a.t, "no scratch file is left", func() bool { return a.scratchFiles() == nil })
	a.expectNoTrace(game)
}

func TestLiveScratchRunsAndLeavesNoTrace(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		run := app.runScript(onStart(`PrintToServer("value=%d é", 6 * 7);`))
		if run.Output != "value=42 é\n" || run.Info.ID != run.ID || !strings.HasPrefix(run.Info.PluginName, "mcp_scratch_") ||
			filepath.Dir(run.Compile.SMXPath) != filepath.Join(app.paths.Plugins, "disabled") {
			t.Errorf("%+v", run)
		}
		if list := call[scratchList](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].Info != *run.Info || list.Scripts[0].Status != "running" {
			t.Errorf("%+v", list)
		}
		if got := call[killedScript](app, "kill_scratch", args{"id": run.ID}); !got.OK || got.Killed != run.ID {
			t.Errorf("%+v", got)
		}
		app.expectNoTrace(game)
		app.refuses("kill_scratch", args{"id": run.ID}, router.NotFound, "no scratch script")

		var running sync.WaitGroup
		for range 4 {
			running.Go(func() { _, _ = app.try("run_scratch", args{"description": "one of four", "source": onStart("")}) })
		}
		running.Wait()
		if got := call[killedScripts](app, "kill_all_scratch", nil); !got.OK || got.Killed != 4 {
			t.Errorf("%+v", got)
		}
		app.expectNoTrace(game)
	})
}

func TestLiveScratchThatDoesNotRunLeavesNoTrace(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		for source, reason := range map[string]string{
			onStart("Nope();"): "compile failed",
			missingNative:      `Native "Nope" was not found`,
			failsAtStart:       "no database",
			`public void OnAllPluginsLoaded() { SetFailState("too late"); }`: "too late",
		} {
			if run := app.tryScript(source); run.OK || run.ID != "" || run.Compile.SMXPath != "" || !strings.Contains(run.Error, reason) {
				t.Errorf("%+v, want %q", run, reason)
			}
			app.expectNoTrace(game)
		}
		run := app.tryScript(onStart(`PrintToServer("before"); ThrowError("boom");`))
		if run.Output != "before\n" || len(run.Exceptions) != 1 || run.Exceptions[0].Message != "boom" || run.Exceptions[0].Line != 3 || len(run.Exceptions[0].Stack) != 2 {
			t.Errorf("%+v", run)
		}
	})
}

func TestLiveScratchReportsLaterOutputAndKeepsNoSource(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := liveApp(t, via)
		const marker = "only_in_the_source"
		quiet := app.runScript(onStart(""))
		run := app.runScript("#include <mcp_bridge>\n" + onStart("CreateTimer(0.1, Later);") + `void Later(Handle timer) {
			MCP_Print("tick %d", 1);
			ThrowError("late"); // ` + marker + "\n}")

		var scripts []scratchReport
		eventually(t, "the timer has printed and thrown", func() bool {
			scripts = call[scratchList](app, "list_scratch", nil).Scripts
			return len(scripts[1].Output) > 0 && len(scripts[1].Errors) > 0
		})
		if s := scripts[1]; !slices.Equal(s.Output, []string{"tick 1"}) || s.Errors[0].Message != "late" || s.Errors[0].Line != 8 {
			t.Errorf("%+v", s)
		}
		if only := call[scratchList](app, "list_scratch", args{"id": quiet.ID}).Scripts; len(only) != 1 || len(only[0].Output)+len(only[0].Errors) > 0 {
			t.Errorf("the other script: %+v", only)
		}

		call[evaluation](app, "eval", args{"code": marker + "();"})
		kept := call[promotedScript](app, "promote_scratch", args{"id": run.ID, "name": "kept"})
		holders := app.findFiles(func(path string) bool {
			content, _ := os.ReadFile(path)
			return strings.Contains(string(content), marker)
		})
		if !slices.Equal(holders, []string{kept.SourcePath}) || strings.Contains(app.logs.String(), marker) {
			t.Errorf("the source is in %q, or in the log", holders)
		}
	})
}

func TestLivePromoteScratch(t *testing.T) {
	t.Parallel()
	app, game := liveApp(t, plugin.ViaRCON)
	source := onStart(`PrintToServer("keep me");`)
	run, taken := app.runScript(source), app.putSource("taken.sp", "someone's work")

	app.refuses("promote_scratch", args{"id": run.ID, "name": "taken"}, router.Conflict, "overwrite")
	for _, name := range []string{"../cfg/x", "a;b", "..", "mcp_scratch_x"} {
		app.refuses("promote_scratch", args{"id": run.ID, "name": name}, router.BadRequest, "name:")
	}
	if fileText(t, taken) != "someone's work" || !app.runs(run.Info.File) {
		t.Fatal("a refusal changed something")
	}
	got := call[promotedScript](app, "promote_scratch", args{"id": run.ID, "name": "taken.sp", "overwrite": true})
	if !got.OK || got.SourcePath != taken || fileText(t, taken) != source {
		t.Errorf("%+v", got)
	}
	app.expectNoTrace(game)
}

func TestLiveScratchWhileTheGameIsDown(t *testing.T) {
	t.Parallel()
	app, game := liveApp(t, plugin.ViaRCON)
	first, _ := app.runScript(onStart("")), app.runScript(onStart(""))
	game.Kill()
	eventually(t, "the link knows", func() bool { return call[scratchList](app, "list_scratch", nil).Scripts[0].Status == "unknown" })

	if run := app.tryScript(onStart("")); run.OK || !run.Compile.OK || run.Error == "" {
		t.Errorf("%+v", run)
	}
	if got := call[killedScript](app, "kill_scratch", args{"id": first.ID}); got.OK || got.Error == "" || exists(first.Compile.SMXPath) {
		t.Errorf("%+v", got)
	}
	game.Restart()
	if list := call[scratchList](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].Status != "unloaded" {
		t.Errorf("after a restart: %+v", list)
	}
	call[killedScripts](app, "kill_all_scratch", nil)
	app.awaitNoTrace(game)
}

func TestLastLines(t *testing.T) {
	for room, want := range map[int][]string{0: {}, 3: {"ccc"}, 5: {"bb", "ccc"}, 6: {"a", "bb", "ccc"}} {
		if got := lastLines([]string{"a", "bb", "ccc"}, room); !slices.Equal(got, want) {
			t.Errorf("in %d bytes: %q, want %q", room, got, want)
		}
	}
}

func TestLiveConfigThatSourceModMakesForAScriptGoesWithIt(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		const statements = `CreateConVar("tried_out", "1"); AutoExecConfig();`
		run := app.runScript(onStart(statements))
		eventually(t, "SourceMod has made the config", func() bool {
			return exists(filepath.Join(app.paths.Cfg, "sourcemod", "plugin."+run.Info.PluginName+".cfg"))
		})
		call[killedScript](app, "kill_scratch", args{"id": run.ID})
		call[evaluation](app, "eval", args{"code": statements})
		app.expectNoTrace(game)
	})
}
