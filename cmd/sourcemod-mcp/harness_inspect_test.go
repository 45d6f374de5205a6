package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// inspect checks the page as it stands at both widths and in both themes,
// and saves pictures of it if SM_MCP_TEST_SCREENSHOTS names a folder.
func (b *tab) inspect(name string) {
	b.t.Helper()
	b.until("probe.settled()")
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, 0, 0))
	for _, size := range [][2]int64{{phoneWidth, phoneHeight}, {desktopWidth, desktopHeight}} {
		b.do(chromedp.EmulateViewport(size[0], size[1]))
		for _, theme := range []string{"dark", "light"} {
			devtools(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
			})
			look := fmt.Sprintf("%s-%d-%s", name, size[0], theme)
			for _, fault := range await[[]string](b, "probe.faults()") {
				b.t.Errorf("%s: %s", look, fault)
			}
			b.photograph(look)
		}
	}
	b.wantNamedControls(name)
}

func (b *tab) photograph(name string) {
	b.t.Helper()
	folder := os.Getenv("SM_MCP_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err != nil {
		b.t.Fatal(err)
	}
	putFile(b.t, filepath.Join(folder, name+".png"), string(picture))
}

// wantNamedControls reads the tree that a screen reader is given.
func (b *tab) wantNamedControls(where string) {
	b.t.Helper()
	roles := []string{"button", "link", "textbox", "searchbox", "combobox", "checkbox", "spinbutton", "dialog", "image"}
	controls := 0
	for _, node := range devtools(b, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes {
		if node.Ignored || node.Role == nil || !slices.Contains(roles, strings.Trim(string(node.Role.Value), `"`)) {
			continue
		}
		controls++
		if node.Name == nil || string(node.Name.Value) == `""` {
			b.t.Errorf("%s: a %s has no name", where, node.Role.Value)
		}
	}
	if controls == 0 {
		b.t.Errorf("%s: there are no controls", where)
	}
}
