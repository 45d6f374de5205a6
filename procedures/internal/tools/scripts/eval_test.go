package scripts_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/startup"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

func TestLiveEval(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		app.PutSource("include/answer.inc", "stock int Answer() { return 42; }")
		for _, input := range []args{
			{"code": `PrintToServer("%d", 6 * 7)`},
			{"code": "\uFEFFint n = 40;\r\n    n += 2;\r\nPrintToServer(\"%d\", n); // done"},
			{"code": `PrintToServer("%d", Answer());`, "includes": []string{"answer"}},
			{"code": "// first\n#include <answer>\n\n#define ONE 1\nPrintToServer(\"%d\", Answer() * ONE);"},
			{"code": `char big[100000] = "42"; PrintToServer("%s", big);`},
		} {
			if got := apptest.Call[scripts.Evaluation](app, "eval", input); !got.OK || got.Output != "42\n" || got.Compile.Raw != "" || got.Compile.SMXPath != "" {
				t.Errorf("%v: %+v", input, got)
			}
			app.ExpectNoTrace(game)
		}
		flood := apptest.Call[scripts.Evaluation](app, "eval", args{"code": `for (int i = 0; i < 600; i++) PrintToServer("%100d", i);`})
		if !flood.OK || !flood.Truncated || len(flood.Output) != startup.MaxBytes {
			t.Errorf("a flood: ok %v, truncated %v, %d bytes", flood.OK, flood.Truncated, len(flood.Output))
		}
		app.Refuses("eval", args{"code": "x", "includes": []string{"a>\n#include <b"}}, router.BadRequest, "includes:")
	})
}

func TestLiveEvalLinesAreThoseOfTheCode(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		typo := apptest.Call[scripts.Evaluation](app, "eval", args{"code": "\nTF2_RespawnPlayer(1);", "includes": []string{"mcp_bridge"}})
		if errs := typo.Compile.Errors; typo.OK || len(errs) != 1 || errs[0].File != "eval.sp" || errs[0].Line != 2 ||
			!slices.Contains(errs[0].Suggestions, "TF2_RespawnPlayer (#include <tf2>)") {
			t.Errorf("%+v", typo)
		}
		thrown := apptest.Call[scripts.Evaluation](app, "eval", args{"code": "PrintToServer(\"before\");\nArrayList none;\nnone.Push(1);", "includes": []string{"mcp_bridge"}})
		if e := thrown.Exceptions; thrown.OK || thrown.Output != "before\n" || len(e) != 1 || e[0].File != "eval.sp" || e[0].Line != 3 || !strings.Contains(thrown.Error, "Invalid Handle") {
			t.Errorf("%+v", thrown)
		}
		app.ExpectNoTrace(game)
	})
}

func TestLiveScriptsTakeAtMostTwoRoundTrips(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	app.Stop() // so that no poll for events is counted
	apptest.Call[scripts.Evaluation](app, "eval", args{"code": "// opens the connection"})
	for tool, input := range map[string]args{
		"eval":        {"code": `PrintToServer("x");`},
		"run_scratch": {"source": apptest.OnStart(`PrintToServer("x");`), "description": "x"},
	} {
		before := game.RoundTrips()
		got := apptest.Call[startup.Printout](app, tool, input)
		if trips := game.RoundTrips() - before; got.Output != "x\n" || trips < 1 || trips > 2 {
			t.Errorf("%s printed %q in %d round trips", tool, got.Output, trips)
		}
	}
	apptest.Call[scripts.KilledScripts](app, "kill_all_scratch", nil)
}

func TestLiveEndlessLoopEndsWithItsLine(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		result, err := app.Try("eval", args{"code": "\nfor (;;) {}"})
		// A busy machine can keep the game frozen for longer than the link waits.
		if !strings.Contains(string(result), `"line":2`) && !errors.Is(err, plugin.ErrOutcomeUnknown) {
			t.Errorf("%s, %v", result, err)
		}
		awaitNoTrace(app, game)
	})
}

func TestLiveEvalExplainsItsMistakes(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	for _, c := range []struct {
		input args
		want  string
	}{
		{args{"code": apptest.OnStart(`PrintToServer("x");`)}, "run_scratch"},
		{args{"code": "/* first\n */\n#include <sourcemod>\nThrowError(\"thrown\");"}, "Line 4, eval.sp::"},
		{args{"code": "Nope();"}, `"raw":"eval.sp(1)`},
		{args{"code": ";", "includes": []string{"nope"}}, `cannot read from file`},
	} {
		if result, err := app.Try("eval", c.input); err != nil || !strings.Contains(string(result), c.want) || strings.Contains(string(result), "mcp_scratch_build") {
			t.Errorf("%v gives %s, %v; want %q, and no folder that is gone", c.input, result, err, c.want)
		}
	}
}

func TestLiveEvalLosesNothingInSilence(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		eval := func(code string) scripts.Evaluation {
			return apptest.Call[scripts.Evaluation](app, "eval", args{"code": code})
		}
		wantThrown := func(what string, ok bool, printed startup.Printout, reason string, line int) {
			t.Helper()
			if e := printed.Exceptions; ok || len(e) != 1 || e[0].Message != "boom" || e[0].Line != line || !strings.HasSuffix(reason, ": boom") {
				t.Errorf("%s: ok %v, exceptions %+v, error %q", what, ok, e, reason)
			}
		}
		const nested = `PrintToServer("before"); char out[64]; ServerCommandEx(out, sizeof(out), "echo inner"); PrintToServer("after");`
		const throw = "\nThrowError(\"boom\");"

		got := eval(nested)
		whole := strings.HasSuffix(got.Output, "after\n") && !got.Truncated && got.Note == ""
		if noted := got.Truncated && strings.Contains(got.Note, "ServerCommandEx"); !got.OK || !strings.HasPrefix(got.Output, "before\n") || !whole && !noted {
			t.Errorf("ServerCommandEx between two prints: %+v", got)
		}
		got = eval(nested + throw)
		wantThrown("after ServerCommandEx", got.OK, got.Printout, got.Error, 2)

		got = eval(`for (int i = 0; i < 700; i++) PrintToServer("%100d", i);` + throw)
		wantThrown("after a flood", got.OK, got.Printout, got.Error, 2)
		if !got.Truncated || !strings.Contains(got.Note, "first 48 KB") {
			t.Errorf("after a flood the note is %q", got.Note)
		}

		game.Console("sv_logecho 0")
		defer game.Console("sv_logecho 1")
		got = eval(throw)
		wantThrown("under sv_logecho 0", got.OK, got.Printout, got.Error, 2)
		run := app.TryScript(apptest.OnStart(throw))
		wantThrown("a script under sv_logecho 0", run.OK, run.Printout, run.Error, 4)
		if got = eval(`LogError("quiet");`); !got.OK || !strings.Contains(got.Note, "get_errors") {
			t.Errorf("LogError under sv_logecho 0: %+v", got)
		}
	})
}
