//go:build unix

package plugins_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestLiveTheNewerTextWinsWhenTheOlderCompilesSlowly(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	// The first compile says that it has read its source, and then takes a second longer.
	compiled, wrapper := filepath.Join(t.TempDir(), "compiled"), filepath.Join(t.TempDir(), "spcomp")
	spcomp, _ := filepath.EvalSymlinks(app.Paths.Spcomp)
	script := fmt.Sprintf("#!/bin/sh\n%q \"$@\" || exit\n[ -e %[2]q ] || { touch %[2]q; sleep 1; }\n", spcomp, compiled)
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	app.Config.Compiler.SpcompBin = wrapper
	app = app.Restart()

	var older sync.WaitGroup
	older.Go(func() { app.Apply(apptest.Versioned("older", ""), args{}) })
	apptest.Eventually(t, "the older text is compiled", func() bool { return apptest.Exists(compiled) })
	app.Apply(apptest.Versioned("newer", ""), args{})
	older.Wait()
	expectRunning(app, "shop.smx", "newer")
}

func TestLiveAPartOfAPluginIsNotInstalledAlone(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	main := app.PutSource("multi.sp", "#include \"multi/cmds.sp\"\n"+apptest.Versioned("1", "Commands();"))
	app.PutSource("multi/cmds.sp", "#include \"deep/er.sp\"\nvoid Commands() {}\n")
	app.PutSource("multi/deep/er.sp", "stock void Deeper() {}\n")
	app.PutSource("alone.sp", apptest.OnStart(""))
	app.PutSource("alone_test.sp", "#include \"alone.sp\"\n")
	app.PutSource("other.sp", "/*\n#include \"alone.sp\"\n*/\n// #include \"alone.sp\"\n")
	for _, part := range []string{"multi/cmds.sp", "multi/deep/er.sp"} {
		app.Refuses("apply_plugin", args{"source": part}, router.BadRequest, "apply "+main+", which includes it")
	}
	for _, whole := range []string{"multi.sp", "alone.sp"} {
		if got := apptest.Call[plugins.Applied](app, "apply_plugin", args{"source": whole}); !got.OK {
			t.Errorf("%s: %+v", whole, got)
		}
	}
}

func TestLiveAnIncludeDoesNotReplaceItsPlugin(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	main := app.PutSource("bank/bank.sp", "#include <bank>\n"+apptest.Versioned("1", ""))
	app.PutSource("bank/include/bank.inc", "#include \"../parts/loans.sp\"\n")
	app.PutSource("bank/parts/loans.sp", "stock void Lend() {}\n")
	for _, part := range []string{"bank/include/bank.inc", "bank/parts/loans.sp"} {
		app.Refuses("apply_plugin", args{"source": part}, router.BadRequest, "apply "+main+", which includes it")
	}
	app.PutSource("include/shop.inc", "#define PRICE 5\n")
	app.Refuses("apply_plugin", args{"source": "include/shop.inc"}, router.BadRequest, "only a part of a plugin")
}

func TestLiveApplyTurnsADisabledPluginOnAgain(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	copies := func() []string {
		return app.FindFiles(func(path string) bool { return filepath.Base(path) == "shop.smx" })
	}
	on := app.Apply(apptest.Versioned("1", ""), args{"name": "fun/shop"}).Compile.SMXPath
	off := apptest.Call[plugins.Change](app, "unload_plugin", args{"name": "shop.sp", "disable": true}).MovedTo
	if listed := app.Listed("disabled/fun/shop.smx"); listed.Status != "disabled" {
		t.Errorf("it is listed as %+v", listed)
	}
	if got := app.Apply(apptest.FailsAtStart, args{}); got.Enabled || !got.RolledBack || fmt.Sprint(copies()) != "["+off+"]" {
		t.Errorf("a failed build leaves %q: %+v", copies(), got)
	}
	if got := app.Apply(apptest.Versioned("2", ""), args{}); !got.OK || !got.Enabled || fmt.Sprint(copies()) != "["+on+"]" {
		t.Errorf("a good build leaves %q: %+v", copies(), got)
	}
	expectRunning(app, "fun/shop.smx", "2")
}

func TestLiveEveryToolTakesEverySpellingOfAName(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Live(t, plugin.ViaRCON)
	abs := app.Apply(apptest.Versioned("1", ""), args{"name": "fun/shop"}).Compile.SMXPath
	for _, name := range []string{"shop", "Shop.sp", `fun\shop.smx`, "addons/sourcemod/plugins/fun/shop.smx", "scripting/shop.sp", abs} {
		for _, step := range [][2]string{{"reload_plugin", "running"}, {"unload_plugin", "unloaded"}, {"load_plugin", "running"}} {
			if got := apptest.Call[plugins.Change](app, step[0], args{"name": name}); !got.OK || app.Listed("fun/shop.smx").Status != step[1] {
				t.Fatalf("%s %s: %+v", step[0], name, got)
			}
		}
	}
}

func TestLiveARollbackNeedsNoDatabase(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	app.Apply(apptest.Versioned("1", ""), args{})
	db, err := sql.Open("sqlite", "file:"+filepath.Join(app.Config.DataDir, store.FileName)+"?_busy_timeout=10000&_txlock=immediate")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()

	var applying sync.WaitGroup
	defer applying.Wait()
	failsWhenTold := apptest.Versioned("2", `RegServerCmd("shop_fail", Fail);`) + `Action Fail(int n) { SetFailState("told to"); return Plugin_Handled; }`
	applying.Go(func() {
		if got := app.Apply(failsWhenTold, args{"watchMs": 3000}); got.OK || !got.RolledBack {
			t.Errorf("%+v", got)
		}
	})
	runs := func(version string) func() bool {
		return func() bool { return strings.Contains(game.Console("sm plugins list"), `"Shop" (`+version+`)`) }
	}
	apptest.Eventually(t, "the new build runs", runs("2"))
	locked, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = locked.Rollback() }()
	game.Console("shop_fail")
	apptest.Eventually(t, "the previous build runs", runs("1"))
}

func TestLiveDisablingOnAFrozenGameSaysWhatWasDone(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	app.Apply(apptest.Versioned("1", ""), args{})
	defer game.Freeze()()
	ctx, cancel := context.WithTimeout(router.WithCaller(t.Context(), app.Caller), 3*time.Second)
	defer cancel()
	result, err := app.Router().Call(ctx, "unload_plugin", json.RawMessage(`{"name": "shop", "disable": true}`))
	var got plugins.Change
	if err != nil || json.Unmarshal(result, &got) != nil || got.OK || !apptest.Exists(got.MovedTo) || !strings.Contains(got.Error, "has not confirmed the unload") {
		t.Errorf("%s, %v", result, err)
	}
}
