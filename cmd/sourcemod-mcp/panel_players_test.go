package main

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

func atBothWidths(t *testing.T, job func(t *testing.T, b *tab)) {
	t.Parallel()
	for name, size := range map[string][2]int64{"desktop": {desktopWidth, desktopHeight}, "phone": {phoneWidth, phoneHeight}} {
		t.Run(name, func(t *testing.T) {
			b := openTab(t)
			b.do(chromedp.EmulateViewport(size[0], size[1]))
			job(t, b)
		})
	}
}

func TestPanelTellsAPlayersStory(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b *tab) {
		game, _, config := simulatedGame(t)
		b.enter(writeConfig(t, config))
		first := game.Join(22202, 2, "Überlord")
		game.Say(first, "<b>you all stink</b>")
		game.Console(fmt.Sprintf("sm_kick #%d manners", first))
		game.Join(22202, 2, "Nice Guy")
		game.Join(5, 3, "Überpusher")

		b.goTo("Players")
		b.sees("On now", "Überpusher")
		b.fill("Find a player", "üBER")
		b.sees("2 people match", "Also Überlord")
		b.fill("Find a player", "STEAM_0:0:11101")
		b.sees("Other names Überlord", "<b>you all stink</b>", "Kicked by the console or a plugin: manners", "2 visits", "The record goes back to")

		b.click("Manage…", "Gag")
		b.sees("Gagged by owner", "Nice Guy gagged")
		b.click("Manage Nice Guy", "Kick…", "Kick")
		b.sees("Kicked by owner")
		b.click("Ban…")
		b.fill("Reason", "came back rude")
		b.click("Ban")
		b.sees("Nice Guy banned", "Banned for 1 hour by owner: came back rude")
		if game.Join(22202, 2, "Third Name") != 0 {
			t.Error("he can join after the ban")
		}
		b.click("All chat")
		b.sees("Überlord: <b>you all stink</b>")
		b.lacks("Überlord joined")

		b.visit("/players?q=nobody")
		b.sees("Nobody by that name")
		b.visit("/players?q=nice")
		b.sees("came back rude")
		b.inspect("player-story")
	})
}

func TestPanelBansAndUnbans(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b *tab) {
		game, _, config := simulatedGame(t)
		b.enter(writeConfig(t, config))
		game.Console(fmt.Sprint("kickid ", game.Join(4, 2, "Ann")))
		b.goTo("Bans")
		b.sees("Nobody is banned")
		game.Console("banid 0 [U:1:9]")

		b.click("Ban someone…")
		b.fill("Player", "bob")
		b.click("Next")
		b.sees("Nobody with a SteamID")
		b.fill("Player", "an")
		b.click("Next")
		b.sees("Ann [U:1:4]")
		b.fill("Reason", "mic spam")
		b.click("Ban")
		b.sees("mic spam", "By owner", "Until", "[U:1:9]", "Reason not known", "For good")
		if game.Join(4, 2, "Ann") != 0 {
			t.Error("she can join after the ban")
		}

		b.fill("Find a ban", "ANN")
		b.lacks("[U:1:9]")
		b.click("Unban Ann", "Unban")
		b.sees("No match in what could be searched", "No name is known for 1 of the bans")
		if game.Join(4, 2, "Ann") == 0 {
			t.Error("she cannot join after the ban was lifted")
		}

		game.Console("sm_addban 1440 [U:1:4] aimbot")
		game.Handle("listip", func([]string) string { return "" })
		b.visit("/bans")
		b.sees("Some bans may be missing", "aimbot")
		b.inspect("bans")
	})
}

func TestPanelEventsFindAPlayerAndKeepTheirPlace(t *testing.T) {
	atBothWidths(t, func(t *testing.T, b *tab) {
		game, _, config := simulatedGame(t)
		b.enter(writeConfig(t, config))
		mia, bob := game.Join(1, 2, "Mia"), game.Join(2, 3, "Bob")
		game.Say(mia, "her own words")
		game.Say(bob, "where is mia")
		chatter := func(word string, lines int) {
			for i := range lines {
				game.Say(bob, fmt.Sprintf("%s %03d", word, i))
			}
		}
		chatter("old", 150)

		b.goTo("Events")
		b.sees("old 149")
		b.fill("Search", "MIA")
		b.sees("Mia: her own words", "Bob: where is mia", "Mia joined")
		b.lacks("old 149")
		game.Say(mia, "and more")
		b.sees("Mia: and more")

		b.visit("/events")
		b.click("Show older")
		b.sees("old 000")
		const row = "[...document.querySelectorAll('li.event')].find((li) => li.innerText.includes('old 020'))"
		b.until(row + ".scrollIntoView({ block: 'center' }) ?? true")
		place := await[float64](b, row+".getBoundingClientRect().top")
		chatter("new", 150)
		b.sees("150 new events")
		// A hidden tab hears nothing, and reads the newest page when it is shown again.
		b.until("probe.hide(true) && probe.openStreams() === 0")
		chatter("newer", 150)
		b.until("probe.hide(false)")
		b.sees("250 or more new events")
		b.until("Math.abs("+row+".getBoundingClientRect().top - %s) < 1", place)
		b.click("Show 250 or more new events")
		b.sees("newer 149")

		b.click("Pause recording")
		b.sees("Recording was paused, and still is")
		game.Say(mia, "off the record")
		b.click("Resume recording")
		b.sees("Recording was paused until")
		game.Say(mia, "on the record")
		b.until("/on the record.*Recording was paused until.*newer 149/s.test(probe.text())")
		b.lacks("off the record")
		b.inspect("events-pause")
	})
}
