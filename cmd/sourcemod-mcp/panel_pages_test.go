package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestPanelModerates(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	b.enter(writeConfig(t, config))
	b.sees("Nobody is playing")
	game.Join(1, 2, "Ann")

	b.click("Manage Ann")
	b.inspect("player")
	b.click("Mute")
	b.sees("Muted Ann", "Ann muted")
	b.focused("Manage Ann") // the row was redrawn around it
	b.click("Manage Ann", "Gag")
	b.sees("Ann muted gagged")
	b.click("Manage Ann", "Ungag")
	b.sees("Ungagged Ann")
	b.lacks("muted gagged")

	b.fill("Say to everyone", "last round; be nice")
	release := b.holdAnswer("moderate", func() { b.press(kb.Enter) })
	b.press("next")
	release()
	b.holds("Say to everyone", "next")
	if got := game.Commands(); !slices.Contains(got, `say "last round; be nice"`) {
		t.Errorf("the game was sent %q", got)
	}

	b.click("Manage Ann", "Ban…", "Ban")
	b.sees("Banned Ann", "Nobody is playing")
	if game.Join(1, 2, "Ann") != 0 {
		t.Error("she can join after the ban")
	}
	b.click("Unban…")
	b.fill("SteamID", "[U:1:1]")
	b.click("Unban")
	b.sees("Unbanned")
	if game.Join(1, 2, "Ann") == 0 {
		t.Error("she cannot join after the ban was lifted")
	}

	b.click("Change map…")
	b.fill("Map", "cp_badlands; quit")
	b.click("Change map")
	b.until("document.querySelector('dialog [role=alert]').innerText")
	b.fill("Map", "cp_badlands")
	b.click("Change map")
	b.sees("Map cp_badlands")
}

func TestPanelSwitchesServersAndAdvises(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	config["servers"] = object{"spare": object{"socket": object{"port": freePort(t)}}}
	game.Join(1, 2, "Ann")
	b.enter(writeConfig(t, config))
	b.sees("Ann")

	b.choose("Server", "spare")
	b.sees("No link", "What to check", "rcon_password")
	b.lacks("Ann")
	b.inspect("no-link")
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.sees("sourcemod-mcp spare spare does not answer")
	b.do(chromedp.EmulateViewport(desktopWidth, desktopHeight))
	b.click("Plugins")
	b.sees("Try again")
	b.until("location.search === '?server=spare'")
	b.inspect("failure")
	b.until("history.back() ?? true")
	b.sees("What to check")

	// A question about one server must not be asked over another's page.
	b.visit("/console")
	release := b.holdAnswer("send_intent", func() { b.press("changelevel cp_badlands" + kb.Enter) })
	first := await[string](b, "probe.find('Server').value")
	b.choose("Server", "spare")
	b.lacks("cp_badlands")
	release()
	b.choose("Server", first)
	b.sees("changelevel cp_badlands Not sent.")

	b.visit("/files?server=absent")
	b.sees("There is no server named absent")
	b.visit("/nowhere")
	b.sees("There is no such page")
}

func TestPanelConsoleByKeyboard(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	b.enter(writeConfig(t, config))

	b.press("k", kb.ModifierCtrl)
	b.press("cons")
	b.inspect("palette")
	b.press(kb.Enter)
	b.focused("Command")
	b.press("sv_grav" + kb.Tab)
	b.holds("Command", "sv_gravity ")
	b.press(kb.Enter)
	b.sees(`"sv_gravity" = "800"`)
	b.press("echo second" + kb.Enter + "half" + kb.ArrowUp + kb.ArrowUp)
	b.holds("Command", "sv_gravity")
	b.press(kb.ArrowDown + kb.ArrowDown)
	b.holds("Command", "half")

	sent := func() bool { return slices.Contains(game.Commands(), "changelevel cp_badlands") }
	b.fill("Command", "changelevel cp_badlands")
	b.press(kb.Enter)
	b.focused("Cancel")
	b.until("/map/.test(document.querySelector('dialog p').innerText)")
	b.inspect("gate")
	b.press(kb.Escape)
	b.sees("Not sent.")
	if sent() {
		t.Fatal("the declined command was sent")
	}
	b.focused("Command")
	b.press(kb.ArrowUp + kb.Enter)
	b.focused("Cancel")
	b.press(kb.Tab + kb.Enter)
	eventually(t, "the confirmed command is sent", sent)

	b.focused("Command")
	b.press("sv_")
	b.sees("cvar")
	b.inspect("console")
	b.press(kb.Escape + kb.Tab)
	b.focused("Run")
}

func TestPanelReadsErrorsAndEvents(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, dir, config := simulatedGame(t)
	b.enter(writeConfig(t, config))

	b.goTo("Errors")
	b.sees("No errors")
	logError(t, dir, "Client index 0 is invalid")
	b.sees("Client index 0 is invalid", "greeter.sp::Greet", "GetClientName(client, name, 32);")
	b.inspect("errors")
	b.fill("Plugin", "other")
	b.sees("No errors from that plugin")
	b.fill("Plugin", "greeter")
	b.click("Pause capture")
	b.sees("Capture is paused")
	b.click("Resume capture")
	b.lacks("Capture is paused")
	b.click("Open greeter.sp")
	b.sees("Line 3 of 5")

	b.goTo("Events")
	ann := game.Join(1, 2, "Ann")
	for i := range 120 {
		game.Say(ann, fmt.Sprintf("line %03d", i))
	}
	b.sees("line 119")
	b.visit("/events")
	b.lacks("line 000")
	b.click("Show older")
	b.sees("line 000", "line 119", "Ann joined")
	b.lacks("Show older")
	b.fill("Search", "player_connect")
	b.press(kb.Enter)
	b.lacks("line 119")
	b.sees("Ann joined")
	b.until("location.search === '?q=player_connect'")
	b.click("Pause recording")
	b.sees("Recording is paused")
}

func TestPanelCallsAnyProcedure(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	b.enter(writeConfig(t, config))

	b.goTo("Procedures")
	for _, path := range await[[]string](b, "[...document.querySelectorAll('.choices a')].map(probe.nameOf)") {
		b.click(path)
		b.until("document.querySelector('main h2').innerText === %s && document.querySelector('main form')", path)
	}

	b.click("send_intent")
	b.sees("Default: 10000.")
	b.fill("action", "console")
	b.fill("payload", "{not JSON")
	b.click("Call")
	b.sees("payload: ")
	b.fill("payload", `{"command": "echo from a form"}`)
	b.fill("timeoutMs", "30000")
	b.click("Call")
	b.sees(`"output": "from a form`)
	b.inspect("procedures")

	b.click("events.stream")
	b.fill("actions", "player_say\nplayer_connect")
	b.click("Listen")
	b.sees("Listening")
	game.Join(1, 2, "Ann")
	b.sees(`"name": "Ann"`)
}
