package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

//go:embed testdata/panel_probe.js
var probeScript string

const (
	desktopWidth, desktopHeight = 1440, 900
	phoneWidth, phoneHeight     = 375, 760
)

// A tab is a page in its own Chromium. Anything that it logs fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

func findChromium(t *testing.T) string {
	t.Helper()
	if named := os.Getenv("SM_MCP_TEST_CHROMIUM"); named != "" {
		return named
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no Chromium: put it on PATH, or name it in SM_MCP_TEST_CHROMIUM")
	return ""
}

// openTab starts the browser, or skips the test. Call it first, and set url once there is a site.
func openTab(t *testing.T) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it will not start as root otherwise
	}
	browser, closeBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, closeTab := chromedp.NewContext(browser)
	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		watching.Wait()
	})

	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			// The browser reports each refused call, and advises on password forms.
			if !strings.Contains(message.URL, "/api/trpc/") && message.Type != "debug" {
				t.Errorf("the page logged: %v", message)
			}
		}
	})
	b := &tab{t: t, ctx: ctx}
	devtools(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probeScript})
	b.do(chromedp.EmulateViewport(desktopWidth, desktopHeight))
	return b
}

func devtools[Params, Result any](b *tab, method cdp.Command[Params, Result], params Params) Result {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, method, params)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// await returns the first value of a script that is not falsy. Its %s verbs take the arguments as JSON.
func await[T any](b *tab, script string, arguments ...any) T {
	b.t.Helper()
	literals := make([]any, len(arguments))
	for i, argument := range arguments {
		literals[i] = encode(b.t, argument)
	}
	script = fmt.Sprintf(script, literals...)
	ctx, cancel := context.WithTimeout(b.ctx, 2*patience)
	defer cancel()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		// An error is usually a page in the middle of loading.
		found, err := chromedp.Run(ctx, chromedp.Evaluate[[]T]("[("+script+")].filter(Boolean)"))
		if len(found) > 0 {
			return found[0]
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("probe.text()"))
			b.t.Fatalf("gave up waiting for %s (%v); the page says:\n%s", script, err, text)
		}
	}
}

func (b *tab) until(script string, arguments ...any) {
	b.t.Helper()
	await[bool](b, "Boolean("+script+")", arguments...)
}

func (b *tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.url + path))
	b.until("probe.settled()")
}

func (b *tab) click(names ...string) {
	b.t.Helper()
	for _, name := range names {
		for tries := 1; !b.hits(name); tries++ {
			if tries == 10 {
				b.t.Fatalf("%d clicks missed %q", tries, name)
			}
			time.Sleep(200 * time.Millisecond) // the panel takes a quicker second click for a double click
		}
	}
}

// sectionOf names the menu's entry for each page that is a tab.
var sectionOf = map[string]string{
	"Bans": "Players", "Admins": "Players", "Errors": "Health", "Events": "Health",
	"Packages": "Plugins", "Scratch": "Plugins", "Procedures": "Settings",
}

// goTo opens pages as a person does: through the menu, which a phone must unfold, and then the tab.
func (b *tab) goTo(pages ...string) {
	b.t.Helper()
	for _, name := range pages {
		if await[int](b, "innerWidth") <= phoneWidth {
			b.click("Menu")
		}
		if section, isTab := sectionOf[name]; isTab {
			b.click(section)
		}
		b.click(name)
	}
}

// hits clicks where a control is, and reports whether it was still there.
func (b *tab) hits(name string) bool {
	b.t.Helper()
	point := await[[2]float64](b, "probe.aim(%s)", name)
	b.do(chromedp.MouseClickXY(point[0], point[1]))
	return await[string](b, "probe.aimed ? 'missed' : 'hit'") == "hit"
}

func (b *tab) fill(label, text string) {
	b.t.Helper()
	b.until("probe.select(%s)", label)
	devtools(b, input.InsertText, input.InsertTextParams{Text: text})
}

func (b *tab) choose(label, value string) {
	b.t.Helper()
	b.until("probe.choose(%s, %s)", label, value)
}

func (b *tab) press(keys string, held ...kb.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(held...)))
}

// sees waits for each text to be on the page, or in the dialog if one is open.
func (b *tab) sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until("probe.text().includes(%s)", text)
	}
}

func (b *tab) lacks(text string) {
	b.t.Helper()
	b.until("probe.settled() && !document.querySelector('dialog') && !probe.text().includes(%s)", text)
}

func (b *tab) holds(label, value string) {
	b.t.Helper()
	b.until("probe.find(%s)?.value === %s", label, value)
}

func (b *tab) focused(name string) {
	b.t.Helper()
	b.until("probe.nameOf(document.activeElement) === %s", name)
}

// holdAnswer runs act, and keeps the answer to its call of a procedure from the page until release.
func (b *tab) holdAnswer(path string, act func()) (release func()) {
	b.t.Helper()
	b.until("probe.held = { path: %s }", path)
	act()
	b.until("probe.held.release")
	return func() { b.until("probe.held.release() ?? true") }
}

// setPassword follows a one-time link.
func (b *tab) setPassword(link string) {
	b.t.Helper()
	b.visit(strings.TrimPrefix(link, b.url))
	b.fill("New password", ownerPassword)
	b.fill("New password again", ownerPassword)
	b.press(kb.Enter)
	b.until("document.querySelector('h1')?.innerText === 'Overview'")
}

// signInHere fills in the sign-in form that the tab shows.
func (b *tab) signInHere(name string) {
	b.t.Helper()
	b.fill("Name", name)
	b.fill("Password", ownerPassword)
	b.press(kb.Enter)
}

// enter serves a config, and signs in as its owner.
func (b *tab) enter(config string) *site {
	b.t.Helper()
	s := startServe(b.t, config)
	b.url = s.url
	b.setPassword(s.printed(`(\S+/setup#\w+)`))
	return s
}
