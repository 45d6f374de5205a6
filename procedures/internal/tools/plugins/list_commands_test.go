package plugins_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
)

func TestLiveAHundredPluginsAreListedInFourCommands(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	app, game := apptest.Live(t, plugin.ViaRCON)
	game.Install("odd", `public Plugin myinfo = {name = "Odd (one) \"x\"", author = "A: b", description = "Says (little)", version = "1 (2)"};`)
	game.Install("failing", `public void OnPluginStart() { SetFailState("on purpose"); }`)
	folder := filepath.Join(game.GameDir, "addons/sourcemod/plugins")
	built, err := os.ReadFile(filepath.Join(folder, "odd.smx"))
	for i := 0; i < 100 && err == nil; i++ {
		err = os.WriteFile(filepath.Join(folder, fmt.Sprintf("copy%d.smx", i)), built, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	game.Console("sm plugins refresh; log on; mock_as_rcon 1")

	before := len(game.Output())
	with := apptest.Call[plugins.List](app, "list_plugins", nil)
	commands := 0
	for line := range strings.Lines(game.Output()[before:]) {
		if strings.Contains(line, "rcon from") && strings.Contains(line, `command "sm `) {
			commands++
		}
	}
	if with.Count < 102 || with.Plugins[0].File != "failing.smx" || commands < 2 || commands > 4 {
		t.Errorf("%d plugins, from %+v, took %d commands", with.Count, with.Plugins[0], commands)
	}

	game.Console("sm plugins unload mcp_bridge.smx")
	without := apptest.Call[plugins.List](app, "list_plugins", nil)
	if diff := cmp.Diff(byFile(without), byFile(with)); diff != "" {
		t.Errorf("the bridge plugin's list differs from SourceMod's (-want +got):\n%s", diff)
	}
}

func byFile(list plugins.List) map[string]plugin.PluginInfo {
	found := map[string]plugin.PluginInfo{}
	for _, p := range list.Plugins {
		found[p.File] = p
	}
	delete(found, plugin.BridgeFile)
	return found
}
