package main

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// A hand clicks at a point, at times of its own choosing, so that a slow machine cannot stretch a double click.
type hand struct {
	*tab
	x, y float64
}

func (b *tab) pointAt(name string) hand {
	b.t.Helper()
	time.Sleep(600 * time.Millisecond) // what has just moved or been clicked cannot be clicked
	point := await[[2]float64](b, "probe.aim(%s)", name)
	b.until("!(probe.aimed = undefined)")
	return hand{b, point[0], point[1]}
}

// clickAt takes the page's own time, in milliseconds.
func (h hand) clickAt(at float64) {
	h.t.Helper()
	h.until("probe.clickAt(%s, %s, %s)", h.x, h.y, at)
}

func (h hand) now() float64 { return await[float64](h.tab, "performance.now()") }

// doubleClick clicks twice, 200 ms apart by the page's clock. The second comes once the first has changed the page.
func (b *tab) doubleClick(name string, awaitChange func()) {
	b.t.Helper()
	finger := b.pointAt(name)
	first := finger.now()
	finger.clickAt(first)
	awaitChange()
	finger.clickAt(first + 200)
}

func TestPanelTakesADoubleClickForOne(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	s := b.enter(writeConfig(t, nil))
	for range 3 {
		s.visit().mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
	}
	b.click("Settings")
	b.sees("no. 4")

	b.doubleClick("Sign out owner at 127.0.0.1", func() { b.lacks("no. 4") })
	b.until("probe.count('sessions.revoke') === 1")

	time.Sleep(600 * time.Millisecond)
	b.click("Sign out owner at 127.0.0.1")
	b.lacks("no. 3")
	b.sees("no. 2")
}

func TestPanelUndoesTheRowThatWasMeant(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, sections := simulatedGame(t)
	config := writeConfig(t, sections)
	agent := b.enter(config).agent(createKey(t, config, "bot", "admin"))
	write := func(name, text string) {
		t.Helper()
		callTool(t, agent, "cfg_write", object{"path": name, "content": text})
	}
	holds := func(name, want string) {
		t.Helper()
		if got := fileText(t, filepath.Join(dir, "cfg", name)); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	for _, name := range []string{"a.cfg", "b.cfg", "c.cfg"} {
		putFile(t, filepath.Join(dir, "cfg", name), "echo 0\n")
	}
	b.click("Activity")
	offers := func(want string) {
		t.Helper()
		b.until("[...document.querySelectorAll('.change .actions > :first-child')].map((each) => each.innerText).join() === %s", want)
	}

	write("a.cfg", "echo 1\n")
	offers("Undo")
	// A tab that was hidden reads the log again, and its rows must go on working.
	b.until("probe.hide(true) && probe.openStreams() === 0")
	write("d.cfg", "")
	b.until("probe.hide(false)")
	offers("Undo,Undo")
	write("a.cfg", "echo 2\n")
	offers("Undo,Undo,The file has changed since.")
	b.doubleClick("Undo the change to a.cfg", func() { offers("Redo,Undone,Undo,Undo") })
	b.until("probe.count('history.undo') === 1")
	holds("a.cfg", "echo 1\n")
	b.inspect("undone")

	// arrives clicks in the moment that a row for the file has pushed the others down.
	arrives := func(at hand, name string) {
		t.Helper()
		b.until("probe.clickOnArrival(%s, %s, %s)", at.x, at.y, "Undo the change to "+name)
		write(name, "echo 1\n")
		b.until("probe.arrived")
	}
	mouse := b.pointAt("Redo the change to a.cfg")
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, mouse.x, mouse.y))
	arrives(mouse, "b.cfg")
	b.sees("Restored a.cfg")
	holds("a.cfg", "echo 2\n")
	holds("b.cfg", "echo 1\n")

	// A finger does not hover, so what it meant is not known.
	b.visit("/activity?procedure=cfg.write")
	arrives(b.pointAt("Undo the change to b.cfg"), "c.cfg")
	b.sees("The page moved as you clicked")
	holds("b.cfg", "echo 1\n")
	holds("c.cfg", "echo 1\n")

	// A hidden tab hears of no undo, so its rows ask again.
	const newestOffer = "document.querySelector('.change .actions > :first-child')?.innerText === %s"
	b.until(newestOffer, "Undo")
	b.until("probe.settled() && probe.hide(true) && probe.openStreams() === 0")
	latest := callTool(t, agent, "history_list", object{"limit": 1})["entries"].([]any)[0].(object)
	callTool(t, agent, "history_undo", object{"id": latest["id"]})
	b.until("probe.hide(false)")
	b.until(newestOffer, "Undone")
}

func TestPanelAsksBeforeUndoingSeveralFiles(t *testing.T) {
	t.Parallel()
	b := openTab(t)
	_, dir, sections := simulatedGame(t)
	simple, original := filepath.Join(dir, "addons/sourcemod/configs/admins_simple.ini"), "STEAM_0:1:38 bc\n"
	putFile(t, simple, original)
	owner := b.enter(writeConfig(t, sections)).visit()
	owner.mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
	owner.mutate("admins.set", object{"identity": "STEAM_0:1:38", "file": "admins.cfg"})

	b.click("Activity")
	b.sees("2 files", "admins.cfg was created", "admins_simple.ini was updated", "admins_simple.ini @@")
	b.inspect("activity-several")
	b.click("Undo the change to 2 files")
	b.sees("admins.cfg will be deleted", "Only the files change")
	b.click("Cancel")
	b.until("probe.count('history.undo') === 0")
	b.click("Undo the change to 2 files", "Undo")
	b.sees("Undid the change to 2 files", "Undone")
	if got := fileText(t, simple); got != original {
		t.Errorf("after the undo the file is %q", got)
	}
}
