package main

import (
	"strings"
	"testing"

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
	reading := []string{"Overview", "Health", "Plugins", "Activity", "Settings"}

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
	wantPages("Overview", "Players", "Health", "Plugins", "Activity", "Settings")

	owner.mutate("accounts.set_role", object{"name": "guest", "role": "admin"})
	b.sees("Console")
	wantPages("Overview", "Players", "Health", "Console", "Plugins", "Files", "Activity", "Settings")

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
