package main

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

const slowSource = `#include <sourcemod>
public void OnPluginStart() { CreateTimer(1.0, SaveStats, _, TIMER_REPEAT); }

Action SaveStats(Handle timer)
{
	for (float until = GetEngineTime() + 0.4; GetEngineTime() < until;) {}
	return Plugin_Continue;
}
`

func TestLivePanelFindsTheCauseOfLag(t *testing.T) {
	t.Parallel()
	b, game := openTab(t), plugintest.StartLive(t, plugintest.LiveOptions{})
	config := initLive(t, game)
	runProgram(t, "call", "write_file", string(encode(t, object{"path": "stats.sp", "content": slowSource})), "--config", config).want(t, 0)
	runProgram(t, "call", "apply_plugin", `{"source": "stats.sp"}`, "--config", config).want(t, 0)
	b.enter(config)

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.goTo("Health")
	b.sees("The game lags", "The longest frame took")
	b.until("document.querySelector('.frame-chart path.hitch').getBBox().height > 0")
	b.choose("Length of the profile", "5")
	b.click("Find the cause")
	b.sees("Timing the plugins")
	b.until("document.querySelector('.countdown progress').value > 0.5")
	b.sees("stats.smx causes spikes: SaveStats (stats.sp:")
	b.inspect("health-lag")

	b.click("stats.sp:4")
	b.sees("Line 4 of")
	b.until("history.back() ?? true")
	b.sees("stats.smx causes spikes")

	game.Console("sm prof start")
	b.click("Profile")
	b.sees("The plugins could not be timed: somebody else's profiler")
}

func TestLivePanelEndsACrashLoop(t *testing.T) {
	t.Parallel()
	b, game := openTab(t), plugintest.StartLive(t, plugintest.LiveOptions{})
	config := initLive(t, game)
	agent := b.enter(config).agent(createKey(t, config, "agent", "admin"))
	callTool(t, agent, "write_file", object{"path": "greeter.sp", "content": greeterSource})
	callTool(t, agent, "apply_plugin", object{"source": "greeter.sp"})
	callTool(t, agent, "cfg_write", object{"path": "risky.cfg", "content": "sv_gravity 1\n"})
	game.Say(game.Join(1, 2, hostileName), "it lags")
	logError(t, game.GameDir, "Client index 0 is invalid")
	putFile(t, filepath.Join(game.GameDir, "console.log"), "Segmentation fault\n")

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.goTo("Events")
	b.sees("it lags")
	b.goTo("Health")
	b.sees("The game has not gone down")
	game.Kill()
	b.sees("still down", "No answer", "1 outage.")
	b.click("See why")
	b.sees("ended without shutting down", "Client index 0 is invalid", hostileName+": it lags", "The end of console.log")
	b.inspect("health-crash")

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.click("Undo the change to risky.cfg", "Undo")
	b.sees("Undid the change to risky.cfg", "Changed again or undone since")
	b.click("Turn off greeter.smx", "Turn off")
	b.sees("greeter.smx is off from the next start", "Turned off")
	for _, gone := range []string{"cfg/risky.cfg", "addons/sourcemod/plugins/greeter.smx"} {
		if _, err := os.Stat(filepath.Join(game.GameDir, gone)); err == nil {
			t.Errorf("%s is still there", gone)
		}
	}

	game.Restart()
	b.sees("down for", "It answers", "The end of console.log")
}

func TestPanelShowsTheDemosCrash(t *testing.T) {
	t.Parallel()
	b, cmd := openTab(t), command(t, "demo", "--port", "0")
	withOwnTemp(t, cmd)
	demo := startSite(t, cmd)
	b.url = demo.url
	owner := demo.setUp()
	b.setPassword(owner.mutate("accounts.create", object{"name": "guest", "role": "viewer"})["url"].(string))

	b.goTo("Health")
	b.sees("This game is simulated", "No frame times are stored", "1 outage.")
	b.until("document.querySelector('.incident summary').click() ?? true")
	b.sees("ended without shutting down", "basechat.smx", "shown only to admins")
	b.until("!/Turn off|Undo|What makes it lag/.test(probe.text())")

	owner.mutate("accounts.set_role", object{"name": "guest", "role": "admin"})
	b.sees("What makes it lag?", "1 outage.")
	b.until("document.querySelector('.incident summary').click() ?? true")
	b.sees("server.cfg by")
	b.click("Profile")
	b.sees("needs a real server")
	b.inspect("health-demo")

	owner.mutate("unload_plugin", object{"name": "basechat", "disable": true})
	b.visit("/health")
	b.sees("1 outage.")
	b.until("document.querySelector('.incident summary').click() ?? true")
	b.sees("basechat.smx Turned off")

	b.goTo("Bans")
	b.sees("Spinbot", "aimbot")
}

func TestPanelTakesNoFrozenGameForHealthy(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	port := freePort(t)
	delete(config, "rcon") // the socket stays open through a freeze
	config["socket"] = object{"port": port}
	game.Dial(net.JoinHostPort(loopback, strconv.Itoa(port)), plugin.Tokens{})
	b.enter(writeConfig(t, config))
	b.goTo("Health")
	b.sees("It answers")

	thaw := game.Freeze()
	b.sees("No answer", "See why")
	thaw()
	b.sees("It answers")
}
