package procedures

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// olderApp has nothing but the simulated older plugin between it and the game.
func olderApp(t *testing.T, compiler string) (*testApp, *plugintest.Simulator) {
	t.Helper()
	config := testConfig(t)
	config.Socket.PluginToken, config.Socket.ServerToken, config.Compiler.SpcompBin = "", "", compiler
	game, err := plugintest.NewSimulator(plugintest.Options{GameDir: config.Paths.GameRoot, Older: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	game.Dial(config.listenAddress(), config.tokens())
	app := startApp(t, config)
	app.awaitCarrier(plugin.ViaSocket)
	return app, game
}

func TestOlderPluginServesPluginsAndCvars(t *testing.T) {
	t.Parallel()
	app, game := olderApp(t, "")
	app.plant("addons/sourcemod/plugins/shop.smx", "a build")
	for _, op := range []string{"load", "reload", "unload"} {
		if got := call[pluginChange](app, op+"_plugin", args{"name": "shop"}); !got.OK || app.runs("shop.smx") == (op == "unload") {
			t.Errorf("%s: %+v", op, got)
		}
	}
	game.FailLoad("shop.smx", "no database")
	if got := call[pluginChange](app, "load_plugin", args{"name": "shop"}); got.OK || got.Error != "no database" {
		t.Errorf("a load that fails: %+v", got)
	}

	if got := call[cvarChange](app, "cvar.set", args{"name": "sv_gravity", "value": "400"}); !got.OK || *got.PreviousValue != "800" {
		t.Errorf("cvar_set: %+v", got)
	}
	app.refuses("cvar.set", args{"name": "status", "value": "1"}, router.NotFound, "no cvar named status")
	app.plant("cfg/server.cfg", "sv_gravity 600")
	call[cfgRun](app, "cfg.exec", args{"name": "server"})
	if got := call[cvarReport](app, "cvar.inspect", args{"name": "sv_gravity"}); got.Live.Value != "600" || got.Winner.Value != "600" {
		t.Errorf("cvar_inspect: %+v", got)
	}

	game.Handle("sm_dump_handles", func(args []string) string {
		_ = os.WriteFile(filepath.Join(app.paths.GameRoot, args[0]), []byte("0x1\tshop.smx\tTimer\t-1\n"), 0o600) // else the call says so
		return ""
	})
	if got := call[handleReport](app, "get_handles", nil); got.Total != 1 {
		t.Errorf("get_handles: %+v", got)
	}
	app.expectNoScratchFiles()
}

func TestLiveOlderPluginTakesBuilds(t *testing.T) {
	t.Parallel()
	app, game := olderApp(t, plugintest.Spcomp(t))
	run := app.runScript(onStart(""))
	if list := call[scratchList](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].Status != "running" {
		t.Errorf("list_scratch: %+v", list)
	}
	killed, evaluated := call[killedScript](app, "kill_scratch", args{"id": run.ID}), call[evaluation](app, "eval", args{"code": "GetTime();"})
	if list := game.Console("sm plugins list"); !killed.OK || !evaluated.OK || strings.Contains(list, "mcp_scratch_") {
		t.Errorf("kill_scratch: %+v; eval: %+v; loaded:\n%s", killed, evaluated, list)
	}
	app.expectNoScratchFiles()

	app.apply(versioned("1", ""), args{})
	good := app.apply(versioned("2", ""), args{})
	previous := fileText(t, good.Compile.SMXPath)
	game.FailLoad("shop.smx", "no database")
	got := app.apply(versioned("3", ""), args{})
	if got.OK || got.RolledBack || got.Error != "no database" || !strings.Contains(got.Rollback, "does not run either") {
		t.Errorf("where no build loads: %+v", got)
	}
	app.fileIs(good.Compile.SMXPath, previous)
}
