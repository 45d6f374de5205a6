package plugins_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/testrun"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const testHeader = "#include <sourcemod>\n#include <testing>\n#include <mcp_bridge>\n"

// An outcome is what a test should give: a pass if message is empty, or else a
// failure whose message holds it, on the line of the source that holds at.
type outcome struct{ name, message, at string }

func runTests(app *apptest.App, source string) testrun.Report {
	app.T.Helper()
	app.PutSource("some_test.sp", source)
	return apptest.Call[testrun.Report](app, "run_tests", apptest.Args{"path": "some_test.sp"})
}

func wantOutcomes(app *apptest.App, source string, want ...outcome) testrun.Report {
	app.T.Helper()
	report := runTests(app, source)
	if len(report.Tests) != len(want) {
		app.T.Fatalf("want %d tests: %+v", len(want), report)
	}
	failed := 0
	for i, w := range want {
		got, line := report.Tests[i], 0
		if before, _, found := strings.Cut(source, w.at); found && w.at != "" {
			line = 1 + strings.Count(before, "\n")
		}
		if got.Name != w.name || got.OK != (w.message == "") || !strings.Contains(got.Message, w.message) || got.Line != line ||
			got.File != filepath.ToSlash(filepath.Join(app.Paths.Scripting, "some_test.sp")) {
			app.T.Errorf("got %+v, want %+v on line %d", got, w, line)
		}
		if w.message != "" {
			failed++
		}
	}
	if report.OK != (failed == 0) || report.Failed != failed || report.Passed != len(want)-failed || report.OK != (report.Error == "") {
		app.T.Errorf("ok %v, %d passed, %d failed, error %q", report.OK, report.Passed, report.Failed, report.Error)
	}
	return report
}

func wantNoErrors(app *apptest.App) {
	app.T.Helper()
	for tool, input := range map[string]apptest.Args{"get_errors": {"since": "3d"}, "get_recent_events": {"actions": []string{"sm_error"}}} {
		if got := apptest.Call[map[string]any](app, tool, input); got["count"] != 0.0 {
			app.T.Errorf("%s has %v", tool, got)
		}
	}
}

const shopWithNative = `#include <sourcemod>
public APLRes AskPluginLoad2(Handle self, bool late, char[] error, int size) { CreateNative("Shop_Price", Price); return APLRes_Success; }
public void OnPluginStart() { RegServerCmd("shop_list", List); RegServerCmd("shop_break", Break); }
any Price(Handle plugin, int count) { int prices[2] = {5, 7}; return prices[GetNativeCell(1)]; }
Action List(int args) { PrintToServer("hats"); return Plugin_Handled; }
Action Break(int args) { ThrowError("the shop broke"); return Plugin_Handled; }
`

func TestLiveRunTests(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		app.Apply(shopWithNative, apptest.Args{})
		app.PutSource("parts/divide.sp", "int Divide(int a, int b) {\n\treturn a / b;\n}\n")
		game.Console("sv_logecho 0")
		defer game.Console("sv_logecho 1")
		report := wantOutcomes(app, "\uFEFF"+strings.ReplaceAll(testHeader+`#include "parts/divide.sp"
native int Shop_Price(int item);
int started;
public void OnPluginStart() { started++; }
void Check(int n) { AssertEq("n", n, 1); }
public void Test_Passes() { AssertEq("started", started, 1); PrintToServer("100%% \"é\"\nsecond"); }
public void Test_Asserts() {
	SetTestContext("sums");
	AssertEq("1+1", 1 + 1, 3);
}
public void Test_InHelper() {
	SetTestContext("");
	Check(1);
	Check(2);
}
public void Test_ThrowsInAPart() { Divide(1, 0); }
public void Test_FailState() { SetFailState("no %s", "database"); }
public void Test_CallsAPlugin() {
	AssertEq("price", Shop_Price(1), 7);
	char printed[32];
	ServerCommandEx(printed, sizeof(printed), "shop_list");
	AssertStrEq("list", printed, "hats\n");
}
public void Test_PluginThrows() { Shop_Price(9); }
public void Test_CommandThrows() { ServerCommand("shop_break"); ServerExecute(); }
int Deep(int n) { return n < 0 ? 0 : Deep(n + 1) + 1; }
public void Test_Recurses() { Deep(0); }
public void Test_Floods() { for (int i = 0; i < 700; i++) PrintToServer("%100d", i); }
public void Test_LongLine() { char line[1000]; for (int i = 0; i < 333; i++) StrCat(line, sizeof(line), "€"); PrintToServer("%s", line); }
/*
public void Test_Comment() {}
*/
#if 0
public void Test_LeftOut() {}
#endif
#define TEST(%1) public void Test_%1()
TEST(FromMacro) {}
public Action Test_Command(int args) { return Plugin_Handled; }
public bool Test_Returns() { return false; }
void Test_Private() {}
`, "\n", "\r\n"),
			outcome{name: "Test_Passes"},
			outcome{"Test_Asserts", "sums: 1+1 should be 3, got 2", `AssertEq("1+1"`},
			outcome{"Test_InHelper", "n should be 1, got 2", "Check(2)"},
			outcome{"Test_ThrowsInAPart", "Divide by zero", "Divide(1, 0)"},
			outcome{"Test_FailState", "no database", "SetFailState"},
			outcome{name: "Test_CallsAPlugin"},
			outcome{"Test_PluginThrows", "out-of-bounds", "Shop_Price(9)"},
			outcome{"Test_CommandThrows", "the shop broke", "shop_break"},
			outcome{"Test_Recurses", "Not enough space", "Deep(0)"},
			outcome{"Test_Floods", "its output is cut", "Test_Floods"},
			outcome{name: "Test_LongLine"},
			outcome{name: "Test_FromMacro"},
			outcome{"Test_Returns", "declare it as public void", "Test_Returns"},
			outcome{"Test_Private", "declare it as public void", "Test_Private"},
		)
		if got := report.Tests[0].Output + report.Tests[10].Output; got != "100% \"é\"\nsecond\n"+strings.Repeat("€", 333)+"\n" {
			t.Errorf("the output is %q", got)
		}
		if stack := report.Tests[3].Stack; len(stack) != 2 || !strings.HasSuffix(stack[0], "divide.sp:2 Divide") || report.Tests[1].Stack != nil {
			t.Errorf("the stacks are %q and %q", stack, report.Tests[1].Stack)
		}
		if !strings.Contains(report.Note, "Test_Command takes parameters") {
			t.Errorf("the note is %q", report.Note)
		}
		app.ExpectNoTrace(game)
		wantNoErrors(app)
		wantNoErrors(app.Restart())
	})
}

func TestLiveTestsWait(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		plugintest.RequireMock(t)
		app, game := apptest.Live(t, via)
		report := wantOutcomes(app, testHeader+`
int stale;
Action Finish(Handle timer, int wait) { MCP_Done(wait); return Plugin_Stop; }
Action Throw(Handle timer) { ThrowError("in a timer"); return Plugin_Stop; }
Action FinishAndThrow(Handle timer, int wait) { MCP_Done(wait); ThrowError("after done"); return Plugin_Stop; }
void Count(int n) { PrintToServer("%d", n); if (n < 2) MCP_After(0.1, Count, n + 1); }
void Wrong(int n) { AssertEq("later", n, 0); }
bool BlueWon(Event event) { PrintToServer("team %d", event.GetInt("team")); return event.GetInt("team") == 3; }

public void Test_Timer() { CreateTimer(0.1, Finish, MCP_Wait(50.0)); }
public void Test_Steps() { MCP_After(0.1, Count, 1); }
public void Test_StepFails() { MCP_After(0.1, Wrong, 4); }
public void Test_TimesOut() {
	stale = MCP_Wait(0.2);
}
public void Test_AnotherTestsDone() { MCP_Wait(0.3); MCP_Done(stale); }
public void Test_TimerThrows() { MCP_Wait(600.0); CreateTimer(0.1, Throw); }
public void Test_ThrowsAfterDone() { CreateTimer(0.1, FinishAndThrow, MCP_Wait(50.0)); }
public void Test_Event() {
	MCP_WaitForEvent("teamplay_round_win", BlueWon, 50.0);
	ServerCommand("mock_event teamplay_round_win team 2; mock_event teamplay_round_win team 3");
}
public void Test_NoEvent() { MCP_WaitForEvent("player_death", _, 0.2); }
public void Test_UnknownEvent() { MCP_WaitForEvent("nope"); }
public void Test_MapChange() { ServerCommand("changelevel cp_badlands"); MCP_After(0.3, Count, 2); }
`,
			outcome{name: "Test_Timer"},
			outcome{name: "Test_Steps"},
			outcome{"Test_StepFails", "later should be 0, got 4", "void Wrong"},
			outcome{"Test_TimesOut", "timed out after 0.2 s waiting for MCP_Done", "stale = "},
			outcome{"Test_AnotherTestsDone", "timed out", "Test_AnotherTestsDone"},
			outcome{"Test_TimerThrows", "in a timer", "in a timer"},
			outcome{"Test_ThrowsAfterDone", "after done", "after done"},
			outcome{name: "Test_Event"},
			outcome{"Test_NoEvent", "waiting for the event player_death", "Test_NoEvent"},
			outcome{"Test_UnknownEvent", `no event "nope"`, "Test_UnknownEvent"},
			outcome{name: "Test_MapChange"},
		)
		if got := report.Tests[1].Output + report.Tests[7].Output; got != "1\n2\nteam 2\nteam 3\n" {
			t.Errorf("the output is %q", got)
		}
		app.ExpectNoTrace(game)
		wantNoErrors(app)
	})
}

func TestLiveTestsThatDoNotRunNeverPass(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		const fine = "public void Test_Fine() {}\n"
		wantOutcomes(app, testHeader+"native void Nope();\npublic void Test_Calls() { Nope(); }\n", outcome{"Test_Calls", `"Nope" was not found`, "Test_Calls"})
		wantOutcomes(app, testHeader+fine+`public void OnPluginStart() { ThrowError("at the start"); }`,
			outcome{"Test_Fine", "it did not run", "Test_Fine"}, outcome{"some_test.sp", "at the start", "OnPluginStart"})
		wantOutcomes(app, testHeader+fine+`public void OnMapStart() { ThrowError("outside"); }`,
			outcome{name: "Test_Fine"}, outcome{"some_test.sp", "outside", "OnMapStart"})
		wantOutcomes(app, testHeader+`public void Test_Unloads() {
			char file[128]; GetPluginFilename(null, file, sizeof(file)); ServerCommand("sm plugins unload %s", file); MCP_Wait(50.0); }`+"\n"+fine,
			outcome{"Test_Unloads", "not seen to finish", "Test_Unloads"}, outcome{"Test_Fine", "not seen to finish", "Test_Fine"})
		if broken := wantOutcomes(app, testHeader+fine+"public void Test_Typo() { Nope(); }\n", outcome{"some_test.sp", "does not compile", "Test_Typo"}); broken.Compile == nil {
			t.Error("the diagnostics are missing")
		}
		game.Console("sm config Logging off")
		wantOutcomes(app, testHeader+fine, outcome{"Test_Fine", "sm config Logging on", "Test_Fine"})
		game.Console("sm config Logging on")
		if none := runTests(app, apptest.OnStart("")); none.OK || !strings.Contains(none.Error, "no tests were found") {
			t.Errorf("no tests: %+v", none)
		}
		app.ExpectNoTrace(game)
		wantNoErrors(app)

		plugintest.RequireMock(t)
		crashed := wantOutcomes(app, testHeader+`public void Test_Crashes() { ServerCommand("mock_crash"); ServerExecute(); }`+"\n"+fine,
			outcome{"Test_Crashes", "the game stopped answering", "Test_Crashes"}, outcome{"Test_Fine", "not seen to finish", "Test_Fine"})
		if !strings.Contains(crashed.Error, "the run did not finish") {
			t.Errorf("after a crash the error is %q", crashed.Error)
		}
		game.Restart()
		game.InstallBridge(plugin.Sources(), plugin.Settings(app.Config.Socket.Host, app.Config.Socket.Port, apptest.Tokens(app.Config.ServerConfig)))
		apptest.Eventually(t, "nothing of the crashed tests is left", func() bool { return app.ScratchFiles() == nil })
		wantOutcomes(app, testHeader+fine+`public void OnPluginEnd() { ServerCommand("mock_crash"); ServerExecute(); }`,
			outcome{name: "Test_Fine"}, outcome{name: "some_test.sp", message: "could not be unloaded"})
	})
}

func TestLiveEndlessTestDoesNotStopTheNext(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it freezes the game for 12 s")
	}
	app, _ := apptest.Live(t, plugin.ViaSocket)
	wantOutcomes(app, testHeader+"public void Test_Loops() { for (;;) {} }\npublic void Test_Next() {}\n",
		outcome{"Test_Loops", "timed out", "Test_Loops"}, outcome{name: "Test_Next"})
}

func TestLiveTestsNeedNoBridgeAndNoFrames(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config := apptest.Config(t)
	config.Paths.GameRoot = game.GameDir
	apptest.UseRCON(t, &config.ServerConfig, game.RCONAddress, game.RCONPassword)
	app := apptest.Start(t, config)
	const source = "#include <testing>\nvoid Step(any data) {}\npublic void Test_Waits() { MCP_After(0.1, Step); }\npublic void Test_Plain() { AssertTrue(\"x\", true); }\n"

	game.Console("log on; mock_as_rcon 1") // each reply then quotes its command
	wantOutcomes(app, source, outcome{name: "Test_Waits"}, outcome{name: "Test_Plain"})
	game.Console("mock_hibernate 1")
	wantOutcomes(app, source, outcome{"Test_Waits", "the game ran no frames", "Test_Waits"}, outcome{name: "Test_Plain"})
	app.ExpectNoTrace(game)
}

func TestLiveTestsOfAFolder(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	app.PutSource("hats/include/hats.inc", "stock int Hats() { return 3; }")
	app.PutSource("hats/hats.sp", "public void Test_NotInATestFile() {}")
	app.PutSource("hats/tests/a_test.sp", testHeader+"#include <hats>\npublic void Test_Count() { AssertEq(\"hats\", Hats(), 3); }\npublic void Test_Fails() { ThrowError(\"x\"); }")
	var many strings.Builder
	for i := range 300 {
		fmt.Fprintf(&many, "public void Test_Count%d() { PrintToServer(\"%d\"); }\n", i, i)
	}
	app.PutSource("hats/tests/more/b_test.sp", many.String())

	var (
		mu       sync.Mutex
		progress []router.Progress
		report   testrun.Report
	)
	ctx := router.WithProgress(router.WithCaller(t.Context(), app.Caller), func(p router.Progress) {
		mu.Lock()
		defer mu.Unlock()
		progress = append(progress, p)
	})
	result, err := app.Router().Call(ctx, "run_tests", []byte(`{"path": "hats", "filter": "count"}`))
	if err != nil || json.Unmarshal(result, &report) != nil || !report.OK || report.Passed != 301 || report.Tests[300].Output != "299\n" {
		t.Fatalf("%.2000s, %v", result, err)
	}
	if !slices.ContainsFunc(progress, func(p router.Progress) bool { return p.Done == 301 && p.Total == 301 }) {
		t.Errorf("the progress is %+v", progress)
	}
	for _, input := range []apptest.Args{{"path": "hats", "filter": "nothing"}, {"path": "hats/include"}} {
		if none := apptest.Call[testrun.Report](app, "run_tests", input); none.OK || !strings.Contains(none.Error, "no tests were found") {
			t.Errorf("%v: %+v", input, none)
		}
	}
	app.Refuses("run_tests", apptest.Args{"path": "hats", "filter": "("}, router.BadRequest, "filter:")
	app.Refuses("run_tests", apptest.Args{"path": "nope"}, router.NotFound, "nope")

	app.PutSource("slow_test.sp", "public void Test_Slow() { MCP_Wait(600.0); }")
	ctx, cancel := context.WithCancel(ctx)
	ctx = router.WithProgress(ctx, func(p router.Progress) {
		if strings.Contains(p.Message, "Test_Slow") {
			cancel()
		}
	})
	if result, err := app.Router().Call(ctx, "run_tests", []byte(`{"path": "slow_test.sp"}`)); err == nil {
		t.Errorf("a cancelled run gave %s", result)
	}
	apptest.Eventually(t, "the cancelled tests are unloaded", func() bool { return !strings.Contains(game.Console("sm plugins list"), plugin.ScratchPrefix) })
	app.ExpectNoTrace(game)
}

func TestLiveABugIsShownByATestFixedAndApplied(t *testing.T) {
	const (
		shop = `#include <shop>
public Plugin myinfo = { name = "Shop" };
public void OnPluginStart() { LoadTranslations("shop.phrases"); RegServerCmd("shop_greet", Greet); }
Action Greet(int args) { PrintToServer("%T %d", "Greeting", LANG_SERVER, Half(10)); return Plugin_Handled; }
`
		tests = testHeader + `#include <shop>
public void Test_Half() { AssertEq("half", Half(10), 5); }
public void Test_Greets() { char said[64]; ServerCommandEx(said, sizeof(said), "shop_greet"); AssertStrEq("greeting", said, "Welcome 5\n"); }
`
	)
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		app, checkout := withCheckout(app, map[string]string{"addons/sourcemod/scripting/shop.sp": shop, "tests/shop_test.sp": tests})
		app.AwaitCarrier(via)
		edit := func(divisor, greeting string) {
			apptest.PutFile(t, filepath.Join(checkout, "addons/sourcemod/scripting/include/shop.inc"), "stock int Half(int n) { return n / "+divisor+"; }\n")
			apptest.PutFile(t, filepath.Join(checkout, "addons/sourcemod/translations/shop.phrases.txt"), phrases(greeting))
		}
		apply := func(tests, thenSays string) plugins.Applied {
			t.Helper()
			got := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": "shop/addons/sourcemod/scripting/shop.sp", "tests": tests})
			if said := game.Console("shop_greet"); !strings.Contains(said, thenSays) {
				t.Errorf("the plugin says %q, want %q, after %+v", said, thenSays, got)
			}
			return got
		}
		edit("3", "Hello")
		apply("", "Hello 3")
		shown := apptest.Call[testrun.Report](app, "run_tests", args{"path": "shop"})
		if shown.Failed != 2 || shown.Tests[0].Line != 5 || shown.Tests[0].File != filepath.ToSlash(filepath.Join(checkout, "tests/shop_test.sp")) {
			t.Errorf("the bug is shown as %+v", shown)
		}

		edit("2", "Wrong")
		if got := apply("shop/tests", "Hello 3"); got.OK || !got.RolledBack || got.Tests.Passed != 1 || !strings.Contains(got.Error, "Test_Greets") || len(got.Errors) > 0 {
			t.Errorf("with a test that fails: %+v", got)
		}
		edit("2", "Welcome")
		apptest.PutFile(t, filepath.Join(checkout, "broken/a_test.sp"), "public void Test_Typo() { Nope(); }")
		for path, want := range map[string]string{"shop": "a_test.sp", "shop/addons": "no tests were found"} {
			if got := apply(path, "Hello 3"); got.OK || got.RolledBack || got.Files != nil || !strings.Contains(got.Error, want) {
				t.Errorf("with the tests of %s: %+v", path, got)
			}
		}
		if got := apply("shop/tests", "Welcome 5"); !got.OK || !got.Tests.OK || got.Tests.Passed != 2 {
			t.Errorf("once it is fixed: %+v", got)
		}
		app.ExpectNoTrace(game)
		wantNoErrors(app)
	})
}
