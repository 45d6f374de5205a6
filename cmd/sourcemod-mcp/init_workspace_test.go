package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestLiveAWorkspaceFromInitCanBeApplied(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config, shop, other := initLive(t, game), filepath.Join(t.TempDir(), "shop"), filepath.Join(t.TempDir(), "a, b")
	putFile(t, filepath.Join(shop, "shop.sp"), `public void OnPluginStart() { PrintToServer("the shop is open"); }`)
	putFile(t, filepath.Join(other, "README"), "")
	apply := []string{"call", "apply_plugin", `{"source": "` + filepath.ToSlash(shop) + `/shop.sp"}`, "--config", config}
	runProgram(t, apply...).want(t, exitFailure, "workspaces")

	runProgram(t, "init", game.GameDir, config, "--workspace", shop, "--workspace", other).want(t, 0, "Kept", "Added the workspace "+shop, "Added the workspace "+other)
	runProgram(t, apply...).want(t, 0, "the shop is open")
	runProgram(t, "doctor", config).want(t, 0, "OK    workspace: "+shop+" is the root shop")

	before := fileText(t, config)
	runProgram(t, "init", game.GameDir, config, "--workspace", shop).want(t, 0)
	runProgram(t, "init", game.GameDir, config, "--workspace", shop+"-typo").want(t, exitUsage, "shop-typo")
	if fileText(t, config) != before {
		t.Error("a folder that was there already, or is missing, changed the config")
	}

	if err := os.RemoveAll(shop); err != nil {
		t.Fatal(err)
	}
	putFile(t, config, strings.Replace(before, `"workspaces": [`, `"workspaces": ["sourcemod-mcp-data", "config.json", `, 1))
	report := runProgram(t, "doctor", config).want(t, exitFailure, "FAIL  workspace: "+shop+" does not exist", "OK    workspace: "+other).stdout
	if strings.Count(report, "The tools cannot reach") != 2 {
		t.Errorf("a private folder or file passes for a workspace:\n%s", report)
	}
}
