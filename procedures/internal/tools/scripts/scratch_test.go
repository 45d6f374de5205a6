package scripts_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func awaitNoTrace(a *apptest.App, game *plugintest.Live) {
	a.T.Helper()
	apptest.Eventually(a.T, "no scratch file is left", func() bool { return a.ScratchFiles() == nil })
	a.ExpectNoTrace(game)
}

func TestLiveScratchRunsAndLeavesNoTrace(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		run := app.RunScript(apptest.OnStart(`PrintToServer("value=%d é", 6 * 7);`))
		if run.Output != "value=42 é\n" || run.Info.ID != run.ID || !strings.HasPrefix(run.Info.PluginName, "mcp_scratch_") ||
			filepath.Dir(run.Compile.SMXPath) != filepath.Join(app.Paths.Plugins, "disabled") {
			t.Errorf("%+v", run)
		}
		if list := apptest.Call[scripts.List](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].Info != *run.Info || list.Scripts[0].Status != "running" {
			t.Errorf("%+v", list)
		}
		if got := apptest.Call[scripts.KilledScript](app, "kill_scratch", args{"id": run.ID}); !got.OK || got.Killed != run.ID {
			t.Errorf("%+v", got)
		}
		app.ExpectNoTrace(game)
		app.Refuses("kill_scratch", args{"id": run.ID}, router.NotFound, "no scratch script")

		var running sync.WaitGroup
		for range 4 {
			running.Go(func() {
				_, _ = app.Try("run_scratch", args{"description": "one of four", "source": apptest.OnStart("")})
			})
		}
		running.Wait()
		if got := apptest.Call[scripts.KilledScripts](app, "kill_all_scratch", nil); !got.OK || got.Killed != 4 {
			t.Errorf("%+v", got)
		}
		app.ExpectNoTrace(game)
	})
}

func TestLiveScratchThatDoesNotRunLeavesNoTrace(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		for source, reason := range map[string]string{
			apptest.OnStart("Nope();"): "compile failed",
			apptest.MissingNative:      `Native "Nope" was not found`,
			apptest.FailsAtStart:       "no database",
			`public void OnAllPluginsLoaded() { SetFailState("too late"); }`: "too late",
		} {
			if run := app.TryScript(source); run.OK || run.ID != "" || run.Compile.SMXPath != "" || !strings.Contains(run.Error, reason) {
				t.Errorf("%+v, want %q", run, reason)
			}
			app.ExpectNoTrace(game)
		}
		run := app.TryScript(apptest.OnStart(`PrintToServer("before"); ThrowError("boom");`))
		if run.Output != "before\n" || len(run.Exceptions) != 1 || run.Exceptions[0].Message != "boom" || run.Exceptions[0].Line != 3 || len(run.Exceptions[0].Stack) != 2 {
			t.Errorf("%+v", run)
		}
	})
}

func TestLiveScratchReportsLaterOutputAndKeepsNoSource(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		const marker = "only_in_the_source"
		quiet := app.RunScript(apptest.OnStart(""))
		run := app.RunScript("#include <mcp_bridge>\n" + apptest.OnStart("CreateTimer(0.1, Later);") + `void Later(Handle timer) {
			MCP_Print("tick %d", 1);
			ThrowError("late"); // ` + marker + "\n}")

		var listed []scripts.Report
		apptest.Eventually(t, "the timer has printed and thrown", func() bool {
			listed = apptest.Call[scripts.List](app, "list_scratch", nil).Scripts
			return len(listed[1].Output) > 0 && len(listed[1].Errors) > 0
		})
		if s := listed[1]; !slices.Equal(s.Output, []string{"tick 1"}) || s.Errors[0].Message != "late" || s.Errors[0].Line != 8 {
			t.Errorf("%+v", s)
		}
		if only := apptest.Call[scripts.List](app, "list_scratch", args{"id": quiet.ID}).Scripts; len(only) != 1 || len(only[0].Output)+len(only[0].Errors) > 0 {
			t.Errorf("the other script: %+v", only)
		}

		apptest.Call[scripts.Evaluation](app, "eval", args{"code": marker + "();"})
		kept := apptest.Call[scripts.PromotedScript](app, "promote_scratch", args{"id": run.ID, "name": "kept"})
		holders := app.FindFiles(func(path string) bool {
			content, _ := os.ReadFile(path)
			return strings.Contains(string(content), marker)
		})
		if !slices.Equal(holders, []string{kept.SourcePath}) || strings.Contains(app.Logs.String(), marker) {
			t.Errorf("the source is in %q, or in the log", holders)
		}
	})
}

func TestLivePromoteScratch(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	source := apptest.OnStart(`PrintToServer("keep me");`)
	run, taken := app.RunScript(source), app.PutSource("taken.sp", "someone's work")

	app.Refuses("promote_scratch", args{"id": run.ID, "name": "taken"}, router.Conflict, "overwrite")
	for _, name := range []string{"../cfg/x", "a;b", "..", "mcp_scratch_x"} {
		app.Refuses("promote_scratch", args{"id": run.ID, "name": name}, router.BadRequest, "name:")
	}
	if apptest.FileText(t, taken) != "someone's work" || !app.Runs(run.Info.File) {
		t.Fatal("a refusal changed something")
	}
	got := apptest.Call[scripts.PromotedScript](app, "promote_scratch", args{"id": run.ID, "name": "taken.sp", "overwrite": true})
	if !got.OK || got.SourcePath != taken || apptest.FileText(t, taken) != source {
		t.Errorf("%+v", got)
	}
	app.ExpectNoTrace(game)
}

func TestLiveScratchWhileTheGameIsDown(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	first, _ := app.RunScript(apptest.OnStart("")), app.RunScript(apptest.OnStart(""))
	game.Kill()
	apptest.Eventually(t, "the link knows", func() bool {
		return apptest.Call[scripts.List](app, "list_scratch", nil).Scripts[0].Status == "unknown"
	})

	if run := app.TryScript(apptest.OnStart("")); run.OK || !run.Compile.OK || run.Error == "" {
		t.Errorf("%+v", run)
	}
	if got := apptest.Call[scripts.KilledScript](app, "kill_scratch", args{"id": first.ID}); got.OK || got.Error == "" || apptest.Exists(first.Compile.SMXPath) {
		t.Errorf("%+v", got)
	}
	game.Restart()
	if list := apptest.Call[scripts.List](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].Status != "unloaded" {
		t.Errorf("after a restart: %+v", list)
	}
	apptest.Call[scripts.KilledScripts](app, "kill_all_scratch", nil)
	awaitNoTrace(app, game)
}

func TestLiveConfigThatSourceModMakesForAScriptGoesWithIt(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		const statements = `CreateConVar("tried_out", "1"); AutoExecConfig();`
		run := app.RunScript(apptest.OnStart(statements))
		apptest.Eventually(t, "SourceMod has made the config", func() bool {
			return apptest.Exists(filepath.Join(app.Paths.Cfg, "sourcemod", "plugin."+run.Info.PluginName+".cfg"))
		})
		apptest.Call[scripts.KilledScript](app, "kill_scratch", args{"id": run.ID})
		apptest.Call[scripts.Evaluation](app, "eval", args{"code": statements})
		app.ExpectNoTrace(game)
	})
}
