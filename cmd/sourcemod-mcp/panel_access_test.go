package main

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
)

func TestPanelShowsEachRoleItsOwn(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	game.Join(1, 2, "Ann")
	s := startServe(t, writeConfig(t, config))
	owner := s.setUp()
	b.url = s.url
	b.setPassword(owner.mutate("accounts.create", object{"name": "guest", "role": "viewer"})["url"].(string))
	wantPages := func(want ...string) {
		t.Helper()
		got := await[[]string](b, "[...document.querySelectorAll('nav[aria-label=Pages] a')].map(probe.nameOf)")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the pages differ (-want +got):\n%s", diff)
		}
	}
	reading := []string{"Overview", "Maps", "Health", "Plugins", "Activity", "Settings"}

	wantPages(reading...)
	b.lacks("Change map")
	b.click("About Ann")
	b.until("probe.text().includes('SteamID') && !/Address|Kick/.test(probe.text())")
	b.visit("/plugins")
	b.sees("mcp_bridge.smx")
	b.lacks("Unload")
	b.visit("/settings")
	b.lacks("New account")
	b.visit("/procedures?path=rcon_exec")
	b.sees("Your role has no procedure named rcon_exec")
	b.visit("/console")
	b.sees("Console is not open to your role")

	b.visit("/")
	owner.mutate("accounts.set_role", object{"name": "guest", "role": "moderator"})
	b.click("Manage Ann")
	b.sees("Address", "Kick")
	b.press(kb.Escape)
	wantPages("Overview", "Players", "Maps", "Health", "Plugins", "Schedules", "Activity", "Settings")

	owner.mutate("accounts.set_role", object{"name": "guest", "role": "admin"})
	b.sees("Console")
	wantPages("Overview", "Players", "Maps", "Health", "Console", "Plugins", "Files", "Schedules", "Activity", "Settings")

	owner.mutate("accounts.delete", object{"name": "guest"})
	b.sees("Sign in")
	b.lacks("Ann")
}

func TestPanelGivesAndEndsAccess(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	s := b.enter(writeConfig(t, object{"servers": object{"spare": object{"socket": object{"port": freePort(t)}}}}))

	b.click("Settings", "New key…")
	b.fill("Name", "spare-bot")
	b.click("spare")
	b.inspect("key-scope")
	b.click("Create key")
	key := bearer(await[string](b, "document.querySelector('dialog pre')?.textContent"))
	b.click("Done")
	b.sees("viewer spare")
	servers := callTool(t, s.agent(key), "servers_list", object{})["servers"].([]any)
	if len(servers) != 1 || servers[0].(object)["name"] != "spare" {
		t.Errorf("the key reaches %v", servers)
	}

	b.click("New account…")
	b.fill("Name", "guest")
	b.click("Create account", "Done")
	b.sees("guest viewer owner")
	b.click("Cancel the link for guest")
	b.sees("No pending links")
	b.click("Password link for guest")
	_, token, _ := strings.Cut(await[string](b, "document.querySelector('dialog pre')?.textContent"), "#")
	b.click("Done")
	guest := s.visit()
	guest.mutate("auth.set_password", object{"token": token, "password": ownerPassword})
	b.lacks("invited")
	if guest.query("auth.status", object{})["account"] == nil {
		t.Fatal("the new link did not sign the guest in")
	}

	b.click("Sign out guest at 127.0.0.1")
	eventually(t, "the guest is signed out", func() bool { return guest.query("auth.status", object{})["account"] == nil })
	b.lacks("Sign out")
}

func TestPanelAccounts(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	s := startServe(t, writeConfig(t, nil))
	link := s.printed(`(/setup#\w+)`)
	b.url = s.url
	b.visit("/")
	b.sees("The owner has no password yet")
	b.inspect("sign-in")
	b.visit(link)
	b.inspect("setup")
	b.visit("/")
	b.setPassword(link)

	b.click("Settings", "Change password…")
	b.fill("Current password", ownerPassword)
	b.fill("New password", "a second password")
	b.fill("New password again", "a second password")
	b.click("Change password")
	b.sees("Your password is changed")
	b.click("New account…")
	b.fill("Name", "guest")
	b.click("Create account")
	b.sees(s.url + "/setup#")
	b.click("Done", "Role of guest")
	b.choose("Role", "moderator")
	b.click("Set role")
	b.sees("guest invited moderator")
	b.inspect("accounts")
	b.click("Delete the account guest", "Delete account")
	b.lacks("guest")
	b.choose("Theme", "dark")
	b.click("Sign out")
	b.sees("Sign in")
	b.until("getComputedStyle(document.body).colorScheme === 'dark'")

	b.visit(link)
	b.sees("Go to sign-in")
	b.visit("/events")
	b.press("owner" + kb.Tab + ownerPassword + kb.Enter)
	b.until("document.querySelector('form [role=alert]').innerText")
	b.fill("Password", "a second password")
	b.press(kb.Enter)
	b.sees("Everything that the game has reported")
}

func tokenOf(link object) string {
	_, token, _ := strings.Cut(link["url"].(string), "#")
	return token
}

func TestPanelForgetsTheLastUser(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, sections := simulatedGame(t)
	putFile(t, filepath.Join(dir, "cfg", "server.cfg"), "echo saved\n")
	config := writeConfig(t, sections)
	early := strings.TrimSpace(runProgram(t, "setup-link", config).want(t, 0).stdout)
	s := startServe(t, config)
	b.url = s.url
	b.setPassword(early)

	owner := s.visit()
	owner.mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
	invite := func(name string) object {
		return owner.mutate("accounts.create", object{"name": name, "role": "admin"})
	}
	s.visit().mutate("auth.set_password", object{"token": tokenOf(invite("mia")), "password": ownerPassword})
	newestSession := func() object { return owner.query("sessions.list", object{})["sessions"].([]any)[0].(object) }

	b.click("Console")
	b.press("echo the owner's own" + kb.Enter)
	b.sees("own the owner")
	b.until("probe.follow(%s)", "/files?path="+url.QueryEscape(filepath.Join(dir, "cfg", "server.cfg")))
	b.until("document.querySelector('main textarea')?.focus() ?? document.querySelector('main textarea')")
	b.press("unsaved")
	owner.mutate("sessions.revoke", object{"id": "1"})
	b.sees("Sign in")
	b.signInHere("owner")
	b.until("document.querySelector('main textarea')?.value.includes('unsaved')")

	owner.mutate("sessions.revoke", object{"id": newestSession()["id"]})
	b.sees("Sign in")
	b.signInHere("mia")
	b.sees("The game as it is now")
	b.click("Console")
	b.press(kb.ArrowUp + "x")
	b.holds("Command", "x")
	b.lacks("owner's own")

	b.setPassword(invite("noor")["url"].(string))
	b.sees("noor admin")
	for _, session := range owner.query("sessions.list", object{})["sessions"].([]any) {
		if session := session.(object); session["account"] == "mia" && session["id"] != "3" {
			t.Errorf("this browser's earlier session lives on: %v", session)
		}
	}
}

func TestPanelTellsKeysAndSessionsApartOnAPhone(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	s := b.enter(writeConfig(t, nil))
	other := s.visit()
	other.mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
	other.mutate("keys.create", object{"name": "laptop", "role": "viewer"})
	mia := s.visit()
	mia.mutate("auth.set_password", object{"token": tokenOf(other.mutate("accounts.create", object{"name": "mia", "role": "viewer"})), "password": ownerPassword})
	mia.mutate("keys.create", object{"name": "laptop", "role": "viewer", "expiresInDays": 30})

	b.click("Settings")
	b.inspect("keys-and-sessions")
	b.do(chromedp.EmulateViewport(phoneWidth, phoneHeight))
	b.sees("owner's", "mia's · until", "owner no. 1 this browser 127.0.0.1 Since", "owner no. 2 127.0.0.1 Since", "last used")
	b.click("Delete the key laptop of mia")
	b.sees("Delete the key laptop of mia?")
	b.click("Delete key")
	b.lacks("mia's")
	b.sees("owner's")
}
