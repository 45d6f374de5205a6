package procedures

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestLiveEval(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		app.putSource("include/answer.inc", "stock int Answer() { return 42; }")
		for _, input := range []args{
			{"code": `PrintToServer("%d", 6 * 7)`},
			{"code": "\uFEFFint n = 40;\r\n    n += 2;\r\nPrintToServer(\"%d\", n); // done"},
			{"code": `PrintToServer("%d", Answer());`, "includes": []string{"answer"}},
			{"code": "// first\n#include <answer>\n\n#define ONE 1\nPrintToServer(\"%d\", Answer() * ONE);"},
			{"code": `char big[100000] = "42"; PrintToServer("%s", big);`},
		} {
			if got := call[evaluation](app, "eval", input); !got.OK || got.Output != "42\n" || got.Compile.Raw != "" || got.Compile.SMXPath != "" {
				t.Errorf("%v: %+v", input, got)
			}
			app.expectNoTrace(game)
		}
		flood := call[evaluation](app, "eval", args{"code": `for (int i = 0; i < 600; i++) PrintToServer("%100d", i);`})
		if !flood.OK || !flood.Truncated || len(flood.Output) != maxPrintedBytes {
			t.Errorf("a flood: ok %v, truncated %v, %d bytes", flood.OK, flood.Truncated, len(flood.Output))
		}
		app.refuses("eval", args{"code": "x", "includes": []string{"a>\n#include <b"}}, router.BadRequest, "includes:")
	})
}

func TestLiveEvalLinesAreThoseOfTheCode(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		typo := call[evaluation](app, "eval", args{"code": "\nTF2_RespawnPlayer(1);", "includes": []string{"mcp_bridge"}})
		if errs := typo.Compile.Errors; typo.OK || len(errs) != 1 || errs[0].File != "eval.sp" || errs[0].Line != 2 ||
			!slices.Contains(errs[0].Suggestions, "TF2_RespawnPlayer (#include <tf2>)") {
			t.Errorf("%+v", typo)
		}
		thrown := call[evaluation](app, "eval", args{"code": "PrintToServer(\"before\");\nArrayList none;\nnone.Push(1);", "includes": []string{"mcp_bridge"}})
		if e := thrown.Exceptions; thrown.OK || thrown.Output != "before\n" || len(e) != 1 || e[0].File != "eval.sp" || e[0].Line != 3 || !strings.Contains(thrown.Error, "Invalid Handle") {
			t.Errorf("%+v", thrown)
		}
		app.expectNoTrace(game)
	})
}

func TestLiveScriptsTakeAtMostTwoRoundTrips(t *testing.T) {
	t.Parallel()
	app, game := liveApp(t, plugin.ViaRCON)
	app.Stop() // so that no poll for events is counted
	call[evaluation](app, "eval", args{"code": "// opens the connection"})
	for tool, input := range map[string]args{
		"eval":        {"code": `PrintToServer("x");`},
		"run_scratch": {"source": onStart(`PrintToServer("x");`), "description": "x"},
	} {
		before := game.RoundTrips()
		got := call[printout](app, tool, input)
		if trips := game.RoundTrips() - before; got.Output != "x\n" || trips < 1 || trips > 2 {
			t.Errorf("%s printed %q in %d round trips", tool, got.Output, trips)
		}
	}
	call[killedScripts](app, "kill_all_scratch", nil)
	app.servers.all[0].link.Close()
}

func TestLiveEndlessLoopEndsWithItsLine(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		result, err := app.try("eval", args{"code": "\nfor (;;) {}"})
		// A busy machine can keep the game frozen for longer than the link waits.
		if !strings.Contains(string(result), `"line":2`) && !errors.Is(err, plugin.ErrOutcomeUnknown) {
			t.Errorf("%s, %v", result, err)
		}
		app.awaitNoTrace(game)
	})
}

func TestLiveEvalExplainsItsMistakes(t *testing.T) {
	t.Parallel()
	app, _ := liveApp(t, plugin.ViaRCON)
	for _, c := range []struct {
		input args
		want  string
	}{
		{args{"code": onStart(`PrintToServer("x");`)}, "run_scratch"},
		{args{"code": "/* first\n */\n#include <sourcemod>\nThrowError(\"thrown\");"}, "Line 4, eval.sp::"},
		{args{"code": "Nope();"}, `"raw":"eval.sp(1)`},
		{args{"code": ";", "includes": []string{"nope"}}, `cannot read from file`},
	} {
		if result, err := app.try("eval", c.input); err != nil || !strings.Contains(string(result), c.want) || strings.Contains(string(result), "mcp_scratch_build") {
			t.Errorf("%v gives %s, %v; want %q, and no folder that is gone", c.input, result, err, c.want)
		}
	}
}
