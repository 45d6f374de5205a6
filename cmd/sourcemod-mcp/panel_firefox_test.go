package main

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// narrowestFirefox is the least width of its window. The panel has its phone layout there.
const narrowestFirefox = 500

// TestPanelInFirefox is one walk, since Firefox is slow to start.
func TestPanelInFirefox(t *testing.T) {
	t.Parallel()
	f := openFirefox(t)
	game, dir, sections := simulatedGame(t)
	cfg := filepath.Join(dir, "cfg", "fun.cfg")
	putFile(t, cfg, "\ufeffsv_gravity 800\r\n")
	logError(t, dir, "no such client")
	config := writeConfig(t, sections)
	s := startServe(t, config)

	f.visit(s.printed(`(\S+/setup#\w+)`))
	f.fill("New password", ownerPassword)
	f.fill("New password again", ownerPassword+driverEnter)
	f.until("probe.find('Sign out')")

	// Events arrive by themselves, also after a restart, when Firefox ends a stream in a way of its own.
	ann := game.Join(1, 2, "Ann")
	game.Say(ann, hostileName)
	f.sees("Ann: " + hostileName)
	s.kill()
	f.sees("Reconnecting")
	game.Say(ann, "said while it was down")
	s = startServe(t, config)
	f.sees("said while it was down")

	f.click("Manage Ann")
	f.sees("[U:1:1]")
	f.inspect("dialog")
	f.press(driverEscape)
	f.until("!document.querySelector('dialog')")

	f.click("Console")
	f.until("document.activeElement.matches('input, textarea')")
	f.press("sv_gravity" + driverEnter)
	f.sees(`"800"`)

	f.visit(s.url + "/files?path=" + url.QueryEscape(cfg))
	f.fill("Text of fun.cfg", "sv_gravity 300"+driverEnter+driverControl+"s")
	eventually(t, "the file is saved", func() bool { return fileText(t, cfg) == "\ufeffsv_gravity 300\r\n" })
	f.click("Activity")
	f.click("Undo the change to fun.cfg")
	eventually(t, "the change is undone", func() bool { return fileText(t, cfg) == "\ufeffsv_gravity 800\r\n" })

	f.inspectEveryPage(s)

	f.click("Sign out")
	f.fill("Name", "owner")
	f.fill("Password", ownerPassword+driverEnter)
	f.until("probe.find('Sign out')")
	f.wantNoMishaps()

	// The test must be able to see a mishap.
	f.until("document.body.setAttribute('style', 'color: red') ?? true")
	f.until("mishaps.length === 1")
}

// inspectEveryPage follows the menu and each page's tabs.
func (f *firefox) inspectEveryPage(s *site) {
	f.t.Helper()
	paths := []string{"/"}
	for i := 0; i < len(paths); i++ {
		f.visit(s.url + paths[i])
		for _, path := range awaitIn[[]string](f, "[...document.querySelectorAll('nav a')].map((link) => link.pathname)") {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
		for _, width := range []int{narrowestFirefox, desktopWidth} {
			f.resize(width, desktopHeight)
			f.inspect(fmt.Sprintf("page%s-%d", strings.ReplaceAll(paths[i], "/", "-"), width))
		}
	}
	if !slices.Contains(paths, "/errors") || !slices.Contains(paths, "/procedures") {
		f.t.Errorf("the menu leads only to %v", paths)
	}
}
