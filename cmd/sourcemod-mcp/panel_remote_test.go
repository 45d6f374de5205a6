//go:build unix

package main

import (
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestLivePanelOnARentedServer(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	b, game, host := openTab(t), plugintest.StartLive(t, plugintest.LiveOptions{}), startSSHD(t, t.TempDir())
	_, rconPort, _ := net.SplitHostPort(game.RCONAddress)
	putFile(t, filepath.Join(game.GameDir, "cfg", "server.cfg"), `rcon_password "`+game.RCONPassword+`"`)
	source := filepath.Join(game.GameDir, "addons/sourcemod/scripting/greeter.sp")
	putFile(t, source, greeterSource)
	config := filepath.Join(t.TempDir(), "config.json")
	runProgram(t, "init", host.url+game.GameDir, config, "--key-file", host.keyFile, "--host-key", host.key, "--spcomp", plugintest.Spcomp(t),
		"--rcon-port", rconPort, "--socket-port", strconv.Itoa(freePort(t))).want(t, 0)
	game.Load("mcp_bridge")
	b.enter(config)

	throwing := strings.Replace(greeterSource, "PrintToServer", "LogError", 1)
	b.click("Files", "greeter.sp")
	b.fill("Text of greeter.sp", throwing)
	b.press(kb.Enter, kb.ModifierCtrl)
	b.sees("greeter.smx is running the new build")
	if got := fileText(t, source); got != throwing {
		t.Errorf("the server's file is:\n%s", got)
	}
	b.goTo("Errors")
	b.sees("greeter.smx", "hello from build 1")

	b.goTo("Scratch")
	b.click("Run")
	b.sees("It ran to its end")
	b.click("Plugins", "Count now")
	b.sees("greeter.smx running")
}
