package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// twoGames returns the servers default and spare, and their config.
func twoGames(t *testing.T) (first, spare *plugintest.Simulator, config string) {
	t.Helper()
	first, _, sections := simulatedGame(t)
	spare, _, spares := simulatedGame(t)
	sections["servers"] = object{"spare": object{"paths": spares["paths"], "rcon": spares["rcon"], "socket": object{"port": freePort(t)}}}
	return first, spare, writeConfig(t, sections)
}

func TestPanelWarnsOfAFrozenGameAndLeavesItBehind(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, spare, config := twoGames(t)
	game.Join(1, 2, "Ann")
	spare.Join(2, 2, "Bob")
	b.enter(config)
	b.sees("Link RCON", "Ann")

	// The page asks every two seconds, and takes a game for alive for three after its last answer.
	thaw := game.Freeze()
	defer thaw()
	asked := await[[]int](b, "[probe.count('pulse')]")[0]
	b.sees("default does not answer. It may be frozen")
	if pulses := await[int](b, "probe.count('pulse')") - asked; pulses > 4 {
		t.Errorf("the warning took %d pulses", pulses)
	}
	b.sees("Link No answer", "default (no answer)")
	b.until("!document.querySelector('.lamp.good, .teams')")

	for _, path := range []string{"/plugins", "/errors", "/events", "/scratch", "/plugins"} {
		b.until("probe.follow(%s)", path+"?server=default")
		b.until("probe.pending('default').length > 0")
		b.sees("default does not answer")
	}
	b.until("probe.follow('/?server=spare') && probe.pending('default').length === 0")
	b.sees("Link RCON", "Bob")
	b.lacks("does not answer")

	thaw()
	b.choose("Server", "default")
	b.sees("Link RCON", "Ann")
	b.lacks("answer")
}

func TestPanelSaysThatAServerIsStopped(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, spare, config := twoGames(t)
	b.enter(config)
	b.sees("All quiet")

	spare.Kill()
	b.sees("spare (no answer)")
	b.choose("Server", "spare")
	b.sees("Nothing to show while the game does not answer")
	b.lacks("All quiet")
	b.inspect("stopped")
	for _, path := range await[[]string](b, "probe.paths ?? void import('/routes.js').then(({ routes }) => (probe.paths = routes.map(({ path }) => path)))") {
		b.until("probe.follow(%s)", path+"?server=spare")
		b.sees("spare does not answer. It is stopped")
		b.until("probe.settled() && !/No errors|All quiet|No events yet|Nobody is playing/.test(probe.text())")
	}

	b.until("probe.follow('/errors?server=spare')")
	if err := spare.Restart(); err != nil {
		t.Fatal(err)
	}
	b.sees("No errors")
	b.lacks("(no answer)")
}

func TestPanelSaysThatAWaitingMapChangeWasSent(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, _, config := twoGames(t)
	b.enter(config)
	b.choose("Server", "spare")

	for _, leave := range []func(){func() { b.click("Cancel") }, func() { b.press(kb.Escape) }} {
		b.click("Change map…")
		b.sees("On the server spare")
		b.fill("Map", "cp_badlands")
		release := b.holdAnswer("moderate", func() { b.click("Change map") })
		leave()
		b.sees("was already sent, and cannot be cancelled")
		release()
		b.sees("The map is now cp_badlands")
		b.lacks("already sent")
	}
}

// The engine logs each RCON command. A slow machine sends fewer, so the test does not depend on speed.
func TestLivePanelLogsFewRCONLines(t *testing.T) {
	t.Parallel()
	const mostAnHour, watched = 4000, time.Minute
	b := openTab(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{Tick: true})
	config := initLive(t, game)
	var sections object
	if err := json.Unmarshal([]byte(fileText(t, config)), &sections); err != nil {
		t.Fatal(err)
	}
	sections["http"] = object{"port": freePort(t)}
	putFile(t, config, string(encode(t, sections)))
	for i := range 24 {
		game.Join(uint32(i+1), 2+i%2, fmt.Sprintf("A player's name %02d", i))
	}
	game.Console("log on; mock_as_rcon 1")
	b.enter(config)

	measure := func(what string) {
		count := func() int { return strings.Count(game.Output(), "rcon from") }
		start, before := time.Now(), count()
		time.Sleep(watched)
		lines := float64(count()-before) / time.Since(start).Hours()
		t.Logf("%s: %.0f lines an hour", what, lines)
		if lines == 0 || lines > mostAnHour {
			t.Errorf("%s: the game logs %.0f lines an hour", what, lines)
		}
	}
	b.sees("A player's name 23", "Link RCON")
	measure("one overview")

	second := openTab(t)
	second.url = b.url
	second.visit("/")
	second.signInHere("owner")
	second.sees("A player's name 23")
	measure("two overviews")
}
