package main

import (
	"slices"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestPanelRewordsRefusalsForAPerson(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	game, _, config := simulatedGame(t)
	ann := game.Join(1, 2, "Ann")
	s := startServe(t, writeConfig(t, config))
	b.url = s.url
	b.setPassword(s.setUp().mutate("accounts.create", object{"name": "mod", "role": "moderator"})["url"].(string))

	b.click("Manage Ann", "Ban…")
	b.fill("Reason", `said "hi"`)
	b.click("Ban")
	b.sees(`The reason cannot hold a double quote (")`)
	b.click("Cancel", "Manage Ann", "Kick…")
	game.Console("kickid " + string(encode(t, ann)))
	b.click("Kick")
	b.sees("no such player is connected; the Overview lists those who are")
	b.click("Cancel", "Unban…")
	b.fill("SteamID", "Ann")
	b.click("Unban")
	b.sees("The SteamID must look like [U:1:22202]")

	b.until("globalThis.wording ?? void import('/core/wording.js').then((module) => (globalThis.wording = module))")
	for said, want := range map[string]string{
		"a.sp exists: choose another name, or pass overwrite: true. The script is still there": "a.sp exists: choose another name. The script is still there",
		"a.cfg already exists: to replace it, call delete_file first":                          "a.cfg already exists",
		"it is in plugins/disabled, so call again with enable: true":                           "it is in plugins/disabled",
		"the ban list is too long to read over the socket; use rcon_exec":                      "the ban list is too long to read over the socket",
		"Nothing was sent. If this is intended, repeat the call with confirm: true.":           "Nothing was sent.",
		"The game lags. Call profile while it lags, to learn why.":                             "The game lags.",
		"The bridge does not answer; see bridge_status.":                                       "The bridge does not answer; see the Overview.",
		"expiresInDays: must be at least 1":                                                    "The number of days must be at least 1",
		"userid, steamid: kick needs exactly one of them":                                      "kick needs exactly one of them",
		"Call profile while it lags, to learn why.":                                            "See the Health page.",
		"The search is not finished; pass before to go on.":                                    "The search is not finished.",
		"The game did not answer. Check that it is not frozen, and that rcon.port is right.":   "The game did not answer. Check that it is not frozen.",
		// Other people's names are not ours.
		`nobody is called "x; use rcon_exec"; no profile was taken`: `nobody is called "x; use rcon_exec"; no profile was taken`,
		"cp_badlands lacks sv_gravity; see cfg/read_file.cfg":       "cp_badlands lacks sv_gravity; see cfg/read_file.cfg",
	} {
		if got := await[string](b, "wording.inPersonsWords(%s)", said); got != want {
			t.Errorf("%q became %q, want %q", said, got, want)
		}
	}
}

func TestPanelDrawsAFailedResultAsOne(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, _, config := simulatedGame(t)
	b.enter(writeConfig(t, config))

	b.visit("/procedures?path=load_plugin")
	b.fill("name", "absent")
	b.press(kb.Enter)
	b.sees(`"ok": false`)
	b.until("document.querySelector('.caller .notice.bad')")
	b.holds("name", "absent")

	// Any page's button or question does the same with what its action returns.
	b.until(`import('/components/button.js').then(({ button }) => button('', () => ({ ok: false, error: 'a button failed' })).click())`)
	b.until("document.querySelector('.toast.bad')?.innerText.includes('a button failed')")
	b.until(`import('/components/dialog.js').then(({ ask }) => ask({ title: 'Try?', submit: 'Try', action: () => ({ ok: false, reason: 'no luck' }) }))`)
	b.click("Try")
	b.until("document.querySelector('dialog .notice.bad')?.innerText === 'no luck'")
}

func TestPanelNamesTheChosenServer(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	first, spare, config := twoGames(t)
	s := b.enter(config)
	mia := s.visit()
	mia.mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
	mia.mutate("auth.set_password", object{"token": tokenOf(mia.mutate("accounts.create", object{"name": "mia", "role": "moderator"})), "password": ownerPassword})
	say := func(server, message string) {
		mia.mutate("moderate", object{"server": server, "action": "say", "message": message})
	}
	say("default", "first-before")
	say("spare", "spare-before")

	b.choose("Server", "spare")
	b.click("Console")
	b.fill("Command", "echo one\r\n\r\nchangelevel cp_badlands\necho two\n")
	b.inspect("pasted")
	b.press(kb.Enter)
	b.sees("On the server spare", "changelevel cp_badlands")
	b.inspect("gate-named")
	b.click("Cancel")
	b.sees("echo one one", "Not sent.", "echo two two")
	if slices.Contains(first.Commands(), "echo one") || slices.Contains(spare.Commands(), "changelevel cp_badlands") {
		t.Errorf("default got %q, and spare %q", first.Commands(), spare.Commands())
	}

	b.click("Activity")
	b.sees("Only spare", "echo two")
	b.fill("Account", "Mia")
	b.press(kb.Enter)
	b.lacks("echo two")
	say("default", "first-after")
	say("spare", "spare-after")
	b.sees("spare-before", "spare-after")
	b.lacks("first-")
	b.inspect("activity-of-one")
	b.choose("Show", "all")
	b.sees("first-before", "first-after", "spare-after")
}
