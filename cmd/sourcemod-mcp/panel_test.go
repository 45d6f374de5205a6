package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

const hostileName = "<img src=x onerror=alert(1)>"

// simulatedGame returns an empty server that is reached over RCON, its folder, and the config's sections for it.
func simulatedGame(t testing.TB) (game *plugintest.Simulator, dir string, config object) {
	t.Helper()
	dir = emptyGame(t)
	game, err := plugintest.NewSimulator(plugintest.Options{GameDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	_, port, _ := net.SplitHostPort(game.RCONAddress)
	return game, dir, object{
		"paths": object{"gameRoot": dir},
		"rcon":  object{"port": port, "password": game.RCONPassword},
		// A test clicks faster than a person.
		"limits": object{"callsPerMinute": 100_000},
	}
}

func logError(t *testing.T, game, message string) {
	t.Helper()
	now := time.Now()
	var text strings.Builder
	for _, line := range []string{
		"Exception reported: " + message, "Blaming: greeter.smx", "Call stack trace:", "  [0] GetClientName", "  [1] Line 3, greeter.sp::Greet",
	} {
		fmt.Fprintf(&text, "L %s: [SM] %s\n", now.Format("01/02/2006 - 15:04:05"), line)
	}
	putFile(t, filepath.Join(game, "addons/sourcemod/scripting/greeter.sp"), "void Greet(int client)\n{\n\tGetClientName(client, name, 32);\n}\n")
	putFile(t, filepath.Join(game, "addons/sourcemod/logs", now.Format("errors_20060102.log")), text.String())
}

func TestPanelWatchesAndUndoesAnAgent(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, config := simulatedGame(t)
	cfg, original := filepath.Join(dir, "cfg", "server.cfg"), "hostname \"Test\"\nsv_gravity 800 // the default\n"
	putFile(t, cfg, original)
	s := b.enter(writeConfig(t, config))

	b.click("Settings", "New key…")
	b.fill("Name", "helper-bot")
	b.choose("Role", "admin")
	b.click("Create key")
	var entry struct {
		MCPServers map[string]struct {
			URL     string
			Headers map[string]string
		}
	}
	if err := json.Unmarshal([]byte(await[string](b, "document.querySelectorAll('dialog pre')[1]?.textContent")), &entry); err != nil {
		t.Fatal(err)
	}
	if got, want := entry.MCPServers["sourcemod"].URL, s.url+"/api/mcp"; got != want {
		t.Fatalf("the client entry names %s, want %s", got, want)
	}
	key := bearer(strings.TrimPrefix(entry.MCPServers["sourcemod"].Headers["Authorization"], "Bearer "))
	b.inspect("new-key")
	b.click("Copy: Key")
	b.sees("Copied")
	b.click("Done")
	b.sees("helper-bot")
	b.lacks(string(key))
	b.inspect("settings")

	b.click("Activity")
	b.sees("keys.create")
	callTool(t, s.agent(key), "cfg_set_cvar", object{"path": "server.cfg", "cvar": "sv_gravity", "value": "100"})
	b.sees("helper-bot cfg.set_cvar ok", "-sv_gravity 800 // the default", "+sv_gravity 100 // the default")
	b.inspect("activity")
	b.until("probe.find('Undo the change to server.cfg').focus() ?? true")
	callTool(t, s.agent(key), "moderate", object{"action": "say", "message": "meanwhile"})
	b.sees("message=meanwhile")
	b.focused("Undo the change to server.cfg")
	b.press(kb.Enter)
	b.sees("Restored server.cfg", "owner history.undo ok", "Undone")
	if got := fileText(t, cfg); got != original {
		t.Errorf("after the undo the file is %q", got)
	}
	b.choose("Procedure", "history.undo")
	b.lacks("helper-bot")

	b.click("Settings", "Delete the key helper-bot", "Delete key")
	b.sees("No keys")
	if status := s.knock(&http.Client{Transport: key}); status != http.StatusUnauthorized {
		t.Errorf("the deleted key gets %d", status)
	}
}

func TestPanelShowsAHostileNameAsText(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, dir, config := simulatedGame(t)
	b.enter(writeConfig(t, config))
	asText := func(texts ...string) {
		t.Helper()
		b.sees(texts...)
		b.until("!document.querySelector('img')")
	}

	hostile, victim := game.Join(1, 2, hostileName), game.Join(2, 3, "Ann")
	game.Say(hostile, hostileName)
	game.Emit("player_death", object{"attacker_userid": hostile, "attacker_name": hostileName, "victim_userid": victim, "victim_name": "Ann"})
	game.Emit("from_a_plugin", object{hostileName: hostileName})
	logError(t, dir, "no client "+hostileName)
	asText(hostileName+" joined", hostileName+": "+hostileName, hostileName+" killed Ann")
	b.until("document.querySelector('[aria-label=RED] td').innerText === %s", hostileName)

	b.goTo("Events")
	asText(hostileName+": "+hostileName, hostileName+"="+hostileName)
	b.goTo("Errors")
	asText("no client " + hostileName)
	b.click("Console")
	b.press("status" + kb.Enter)
	asText(hostileName)
	b.visit("/procedures?path=get_live_state")
	b.click("Call")
	asText(hostileName)

	b.click("Overview", "Manage "+hostileName)
	asText(hostileName, "[U:1:1]")
	b.click("Kick…")
	asText(hostileName + " can join again")
	b.fill("Reason", hostileName)
	b.click("Kick")
	asText("Kicked "+hostileName, hostileName+" left")
	b.click("Activity")
	asText("reason=" + hostileName)
}

func TestPanelRecoversFromARestart(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, sections := simulatedGame(t)
	config := writeConfig(t, sections)
	first := b.enter(config)
	ann := game.Join(1, 2, "Ann")
	b.sees("Ann joined")
	b.until("globalThis.neverReloaded = true")

	first.kill()
	b.sees("Reconnecting", "Ann joined")
	game.Say(ann, "said while it was down")
	startServe(t, config)
	b.sees("said while it was down")
	b.lacks("Reconnecting")
	game.Say(ann, "said afterwards")
	b.sees("said afterwards")
	b.until("neverReloaded && probe.text().split('said while it was down').length === 2")
}

func TestPanelInTheDemo(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	demo := command(t, "demo", "--port", "0")
	withOwnTemp(t, demo) // a killed demo cannot clean up
	s := startSite(t, demo)
	b.url = s.url
	b.setPassword(s.printed(`(\S+/setup#\w+)`))
	b.sees("RED", "BLU", " killed ")
	b.inspect("overview")
	for _, name := range []string{"Players", "Bans", "Admins", "Maps", "Plugins", "Packages", "Files", "Scratch", "Errors", "Events", "Schedules"} {
		b.goTo(name)
		b.until("document.querySelector('h1').innerText === %s", name)
		b.inspect("demo-" + strings.ToLower(name))
	}
	b.click("Plugins")
	b.sees("this game is simulated")
}

func TestPanelHoldsOneStreamAndNoneWhenHidden(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	b.enter(writeConfig(t, config))
	b.goTo("Activity", "Events", "Settings", "Overview")
	b.until("probe.openStreams() === 1 && probe.hide(true) && probe.openStreams() === 0")
	game.Say(game.Join(1, 2, "Ann"), "said to a hidden tab")
	b.until("probe.hide(false)")
	b.sees("said to a hidden tab")
}

func TestPanelOnAPhone(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	game.Join(1, 2, strings.Repeat("W", 31))
	b.enter(writeConfig(t, config))
	b.sees("WWW")
	b.inspect("long-name")

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.lacks("Settings")
	b.click("Menu")
	b.inspect("menu")
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.click("Settings")
	b.sees("No keys")
	b.lacks("Overview")

	// The inspection must be able to fail.
	b.until("Object.assign(document.querySelector('h1').style, { color: '#bbb', width: '500px' })")
	b.until("probe.faults().length === 2")
}
