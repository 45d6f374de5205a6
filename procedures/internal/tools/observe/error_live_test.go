package observe_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
)

func TestLiveErrorsOfAPluginWithBracketsInItsName(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	const hats = "[TF2] Hats"
	game.Install(hats, apptest.OnStart(`LogError("no hats.cfg"); RegServerCmd("wear", Wear);`)+`
		Action Wear(int args) { ThrowError("no head"); return Plugin_Handled; }`)
	apptest.Call[args](app, "load_plugin", args{"name": hats})
	game.Console("wear")
	for _, e := range app.ExpectErrors(args{"plugin": hats}, "no hats.cfg×1 no head×1").Errors {
		if e.Plugin != hats+".smx" {
			t.Errorf("%+v", e)
		}
	}
	for _, tool := range []string{"get_errors", "get_handles"} {
		expectNote(app, tool, args{"plugin": hats}, "")
		expectNote(app, tool, args{"plugin": "[TF2] Hast"}, "The nearest name is [TF2] Hats.smx.")
	}
	snapshot := apptest.Call[observe.HandleReport](app, "get_handles", args{"plugin": "none"})
	if len(snapshot.Handles) == 0 {
		t.Errorf("the handles of the owner NONE: %+v", snapshot)
	}
	expectNote(app, "get_handles", args{"plugin": "none", "since": snapshot.Snapshot}, "")
}

func TestLiveEachMissingPhraseFileIsOneError(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	game.Install("shop", apptest.OnStart(`LoadTranslations("shop.phrases"); LoadTranslations("bank.phrases");`))
	game.Load("shop")
	found := slices.DeleteFunc(apptest.Call[observe.ErrorList](app, "get_errors", nil).Errors, func(e observe.LoggedError) bool {
		return !strings.Contains(e.Message, ".phrases") && !strings.Contains(e.Message, "Error (line")
	})
	if len(found) != 2 {
		t.Fatalf("%+v", found)
	}
	expectNote(app, "get_errors", args{"plugin": "shop"}, "call without plugin")
	for i, file := range []string{"shop.phrases.txt", "bank.phrases.txt"} {
		if heading, reason, _ := strings.Cut(found[i].Message, "\n"); !strings.Contains(heading, file) || !strings.Contains(reason, "failed to open") || found[i].Count != 1 {
			t.Errorf("for %s: %+v", file, found[i])
		}
	}
}

func TestLiveSourceOfAFileThatAnotherPluginHasToo(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	const natives = "void Pay()\n{\n\tThrowError(\"no funds\");\n}\n"
	project := filepath.Join(app.Paths.Scripting, "bank", "scripting")
	apptest.PutFile(t, filepath.Join(app.Paths.Scripting, "basecomm", "natives.sp"), natives)
	apptest.PutFile(t, filepath.Join(project, "bank", "natives.sp"), natives)
	apptest.PutFile(t, filepath.Join(project, "bank.sp"), "#include \"bank/natives.sp\"\n"+apptest.OnStart(`RegServerCmd("pay", OnPay);`)+`
		Action OnPay(int args) { Pay(); return Plugin_Handled; }`)
	// Built as its author would, so that the log has no path of this machine's.
	build := exec.CommandContext(t.Context(), plugintest.Spcomp(t), "bank.sp", "-o", filepath.Join(app.Paths.Plugins, "bank.smx"))
	build.Dir = project
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	game.Load("bank")
	game.Console("pay")
	got := app.ExpectErrors(args{"plugin": "bank"}, "no funds×1").Errors[0]
	if got.File != "bank/natives.sp" || got.Source == nil || got.Source.Path != filepath.Join(project, "bank", "natives.sp") {
		t.Errorf("%+v has the source %+v", got.Entry, got.Source)
	}
}

func TestLiveAnErrorPointsIntoACheckoutAndTellsOfItsBuild(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	checkout := t.TempDir()
	app.Config.Workspaces = []string{checkout}
	app = app.Restart()
	source := filepath.Join(checkout, "scripting", "shop.sp")
	apply := func(start, buy string) args {
		apptest.PutFile(t, source, apptest.OnStart(`RegServerCmd("buy", Buy);`+start)+"\nAction Buy(int args) { "+buy+" return Plugin_Handled; }")
		return apptest.Call[args](app, "apply_plugin", args{"source": source})
	}
	expectReplaced := func(when string, want bool) observe.LoggedError {
		t.Helper()
		all := apptest.Call[observe.ErrorList](app, "get_errors", args{"plugin": "shop"}).Errors
		i := slices.IndexFunc(all, func(e observe.LoggedError) bool { return e.Message == "sold out" })
		if i < 0 || all[i].BuildReplaced != want {
			t.Fatalf("%s: %+v", when, all)
		}
		return all[i]
	}

	apply("", `ThrowError("sold out");`)
	game.Console("buy")
	if got := expectReplaced("at first", false).Source; got == nil || got.Path != source {
		t.Errorf("the source is %+v", got)
	}
	if failed := apply(`SetFailState("no");`, ""); failed["rolledBack"] != true {
		t.Fatalf("%v", failed)
	}
	expectReplaced("after a rollback", false)
	apply("", "")
	expectReplaced("after a fix", true)
	fix := apptest.Call[struct{ Entries []struct{ ID int64 } }](app, "history.list", args{"limit": 1}).Entries[0]
	apptest.Call[args](app, "history.undo", args{"id": fix.ID})
	expectReplaced("after the fix is undone", false)
}
