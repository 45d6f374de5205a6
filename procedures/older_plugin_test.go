package procedures_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// olderApp has nothing but the simulated older plugin between it and the game.
func olderApp(t *testing.T, compiler string) (*apptest.App, *plugintest.Simulator) {
	t.Helper()
	config := apptest.Config(t)
	config.Socket.PluginToken, config.Socket.ServerToken, config.Compiler.SpcompBin = "", "", compiler
	game, err := plugintest.NewSimulator(plugintest.Options{GameDir: config.Paths.GameRoot, Older: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	game.Dial(apptest.SocketAddress(config.ServerConfig), apptest.Tokens(config.ServerConfig))
	app := apptest.Start(t, config)
	app.AwaitCarrier(plugin.ViaSocket)
	return app, game
}

func TestOlderPluginServesPluginsAndCvars(t *testing.T) {
	t.Parallel()
	app, game := olderApp(t, "")
	app.Plant("addons/sourcemod/plugins/shop.smx", "a build")
	for _, op := range []string{"load", "reload", "unload"} {
		if got := apptest.Call[plugins.Change](app, op+"_plugin", args{"name": "shop"}); !got.OK || app.Runs("shop.smx") == (op == "unload") {
			t.Errorf("%s: %+v", op, got)
		}
	}
	game.FailLoad("shop.smx", "no database")
	if got := apptest.Call[plugins.Change](app, "load_plugin", args{"name": "shop"}); got.OK || got.Error != "no database" {
		t.Errorf("a load that fails: %+v", got)
	}

	if got := apptest.Call[server.CvarChange](app, "cvar.set", args{"name": "sv_gravity", "value": "400"}); !got.OK || *got.PreviousValue != "800" {
		t.Errorf("cvar_set: %+v", got)
	}
	app.Refuses("cvar.set", args{"name": "status", "value": "1"}, router.NotFound, "no cvar named status")
	app.Plant("cfg/server.cfg", "sv_gravity 600")
	apptest.Call[files.CfgRun](app, "cfg.exec", args{"name": "server"})
	if got := apptest.Call[server.CvarReport](app, "cvar.inspect", args{"name": "sv_gravity"}); got.Live.Value != "600" || got.Winner.Value != "600" {
		t.Errorf("cvar_inspect: %+v", got)
	}

	game.Handle("sm_dump_handles", func(args []string) string {
		_ = os.WriteFile(filepath.Join(app.Paths.GameRoot, args[0]), []byte("0x1\tshop.smx\tTimer\t-1\n"), 0o600) // else the call says so
		return ""
	})
	if got := apptest.Call[observe.HandleReport](app, "get_handles", nil); got.Total != 1 {
		t.Errorf("get_handles: %+v", got)
	}
	app.ExpectNoScratchFiles()
}

func TestLiveOlderPluginTakesBuilds(t *testing.T) {
	t.Parallel()
	app, game := olderApp(t, plugintest.Spcomp(t))
	run := app.RunScript(apptest.OnStart(""))
	if list := apptest.Call[scripts.List](app, "list_scratch", nil); list.Count != 1 || list.Scripts[0].Status != "running" {
		t.Errorf("list_scratch: %+v", list)
	}
	killed, evaluated := apptest.Call[scripts.KilledScript](app, "kill_scratch", args{"id": run.ID}), apptest.Call[scripts.Evaluation](app, "eval", args{"code": "GetTime();"})
	if list := game.Console("sm plugins list"); !killed.OK || !evaluated.OK || strings.Contains(list, "mcp_scratch_") {
		t.Errorf("kill_scratch: %+v; eval: %+v; loaded:\n%s", killed, evaluated, list)
	}
	app.ExpectNoScratchFiles()

	app.Apply(apptest.Versioned("1", ""), args{})
	good := app.Apply(apptest.Versioned("2", ""), args{})
	previous := apptest.FileText(t, good.Compile.SMXPath)
	game.FailLoad("shop.smx", "no database")
	got := app.Apply(apptest.Versioned("3", ""), args{})
	if got.OK || got.RolledBack || got.Error != "no database" || !strings.Contains(got.Rollback, "does not run either") {
		t.Errorf("where no build loads: %+v", got)
	}
	app.FileIs(good.Compile.SMXPath, previous)
}
