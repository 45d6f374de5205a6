package fleet_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/fleet"
)

func startLive(t *testing.T, server *procedures.ServerConfig) *plugintest.Live {
	t.Helper()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	server.Paths.GameRoot = game.GameDir
	apptest.UseRCON(t, server, game.RCONAddress, game.RCONPassword)
	game.InstallBridge(plugin.Sources(), plugin.Settings(server.Socket.Host, server.Socket.Port, apptest.Tokens(*server)))
	return game
}

func TestLiveCanaryRolloutOfOneCheckout(t *testing.T) {
	t.Parallel()
	config, canary := apptest.Config(t), apptest.ServerConfig(t)
	games := []*plugintest.Live{startLive(t, &canary), startLive(t, &config.ServerConfig)}
	checkout := t.TempDir()
	config.Servers, config.Workspaces = map[string]procedures.ServerConfig{"canary": canary}, []string{checkout}
	app := apptest.Start(t, config)

	source := filepath.Join(checkout, "scripting", "shop.sp")
	rollOut := func(version, statements string) fleet.Results {
		apptest.PutFile(t, source, apptest.Versioned(version, statements))
		return apptest.Call[fleet.Results](app, "on_servers", args{
			"servers": []string{"canary", "*"}, "tool": "apply_plugin", "arguments": args{"source": source}, "stopOnFailure": true,
		})
	}
	wantRunning := func(version string) {
		t.Helper()
		for _, game := range games {
			if info := game.Console("sm plugins info shop.smx"); !strings.Contains(info, "Version: "+version) || !strings.Contains(info, "running") {
				t.Errorf("want version %s running:\n%s", version, info)
			}
		}
	}

	wantSummary(t, rollOut("1", ""), "true canary:ok default:ok")
	wantRunning("1")

	broken := rollOut("2", `PrintToServer("second build"); SetFailState("no database");`)
	wantSummary(t, broken, "false canary:bad default:skipped")
	wantRunning("1")
	if !strings.Contains(string(broken.Results[0].Result), `"rolledBack":true`) || strings.Contains(games[1].Output(), "no database") {
		t.Errorf("the canary gave %s, and the other server printed:\n%s", broken.Results[0].Result, games[1].Output())
	}

	wantSummary(t, rollOut("3", ""), "true canary:ok default:ok")
	wantRunning("3")
}
