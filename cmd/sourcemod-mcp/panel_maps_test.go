package main

import (
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestPanelFindsADeadMapAndChangesToAnother(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, dir, config := simulatedGame(t)
	for _, name := range []string{"ctf_2fort", "cp_badlands", "pl_upward", "koth_a_map_with_a_very_long_name_indeed_final_rc12b"} {
		putFile(t, filepath.Join(dir, "maps", name+".bsp"), "VBSP")
	}
	putFile(t, filepath.Join(dir, "cfg", "mapcycle.txt"), "// Evenings\r\nctf_2fort\r\ncp_badlnds\r\npl_upward.bsp\r\nworkshop/454118349\r\n")
	b.enter(writeConfig(t, config))

	b.goTo("Maps")
	b.sees("Now playing ctf_2fort", "One map of the cycle is not installed: cp_badlnds", "Did you mean cp_badlands?", "from the Workshop", "Installed (4)")
	b.inspect("maps")
	b.click("Play pl_upward of line 4", "Change map")
	b.sees("Now playing pl_upward")

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.fill("Find a map", "BADL")
	b.lacks("koth_a_map")
	b.click("Play cp_badlands", "Change map")
	b.sees("Now playing cp_badlands")
	b.holds("Find a map", "BADL")

	// A reading that fails takes the box away, and it must come back with the filter that is still on.
	b.until(`(globalThis.working = fetch) && (globalThis.fetch = (address, options) =>
		String(address).includes('list_maps') ? working(String(address).replace('list_maps', 'absent'), options) : working(address, options)) && true`)
	b.until("probe.hide(true) && probe.hide(false)")
	b.sees("Try again")
	b.until("probe.settled() && (globalThis.fetch = working) && true")
	b.click("Try again")
	b.holds("Find a map", "BADL")

	game.Kill()
	b.visit("/maps")
	b.sees("The current map could not be read", "cp_badlnds not installed")
	b.click("Edit the cycle")
	b.until("[...document.querySelectorAll('textarea')].some((each) => each.value.includes('cp_badlnds'))")
}

func TestPanelSavesAdminsThatTheGameDoesNotLoad(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, config := simulatedGame(t)
	file, original := filepath.Join(dir, "addons/sourcemod/configs/admins_simple.ini"), "\"STEAM_0:1:16\" \"bc\" // "+hostileName+"\n76561197960265799 z\n"
	putFile(t, file, original)
	b.enter(writeConfig(t, config))

	b.goTo("Admins")
	b.sees(hostileName, "Open the admin menu · Kick", "not checked against the game", "not in effect", "admins_simple.ini:2")
	b.until("!document.querySelector('img')")
	b.click("Remove "+hostileName, "Remove admin")
	b.until("document.querySelector('.notice.bad')?.innerText.includes('Saved, but not in effect')")
	b.inspect("admins-unloaded")
	b.click("Undo")
	b.sees("Undone. Not in effect", hostileName+" [U:1:33]")
	if got := fileText(t, file); got != original {
		t.Errorf("after the undo the file is %q", got)
	}

	putFile(t, file, "\"[U:1:77]\" bc // Mia\n")
	for _, mia := range []string{"STEAM_0:1:38", "u:1:77", "https://steamcommunity.com/profiles/76561197960265805/"} {
		b.click("Add an admin…")
		b.fill("SteamID, address or name", mia)
		b.click("Ban", "Add admin")
		b.sees("Mia is already an admin")
		b.click("Cancel")
	}

	for _, meanwhile := range []struct{ text, refusal string }{{"\"[U:1:77]\" b // Mia\n", "changed meanwhile"}, {"", "removed meanwhile"}} {
		b.click("Change Mia", "Ban")
		putFile(t, file, meanwhile.text)
		b.click("Save")
		b.sees(meanwhile.refusal)
		b.click("Cancel")
		b.lacks("Kick")
		if got := fileText(t, file); got != meanwhile.text {
			t.Errorf("a refused change left %q", got)
		}
	}
}

func TestLivePanelAddsChangesAndRemovesAnAdmin(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	b := openTab(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	_, port, _ := net.SplitHostPort(game.RCONAddress)
	b.enter(writeConfig(t, object{"paths": object{"gameRoot": game.GameDir}, "rcon": object{"port": port, "password": game.RCONPassword}}))
	file := filepath.Join(game.GameDir, "addons/sourcemod/configs/admins_simple.ini")
	stock := fileText(t, file)

	b.goTo("Admins")
	b.sees("The files name no admin")
	b.click("Add an admin…")
	b.fill("SteamID, address or name", "Ann")
	b.fill("Name", "Ann")
	b.click("Kick", "Ban", "Add admin")
	b.sees("must look like")
	b.fill("SteamID, address or name", "76561197960265761")
	b.click("Add admin")
	b.sees("Added Ann. It is in effect.", "Ann [U:1:33] Kick · Ban")

	b.click("Change Ann", "Full Admins", "Save")
	b.sees("It gives [U:1:33] root")
	b.inspect("admin-change")
	b.click("Yes, I mean that", "Save")
	b.sees("Changed Ann. It is in effect.", "Do everything (root) In Full Admins 99")
	b.inspect("admins")

	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.click("Undo")
	b.sees("Undone. It is in effect.", "Kick · Ban")
	b.click("Change Ann", "Ban", "Start votes", "Save")
	b.sees("Kick · Start votes")
	if got := strings.TrimPrefix(fileText(t, file), stock); !strings.Contains(got, `"ck"`) {
		t.Errorf("the file has gained %q", got)
	}
	b.click("Remove Ann", "Remove admin")
	b.sees("Removed Ann. It is in effect.", "The files name no admin")
	if got := fileText(t, file); got != stock {
		t.Errorf("the file is left as %q", got)
	}
}
