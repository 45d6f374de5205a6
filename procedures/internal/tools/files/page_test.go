package files_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestPagesHoldAllOfAFileOnce(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for name, text := range map[string]string{
		"empty": "", "lines": strings.Repeat("L 01/01: Zoë joined\r\n", 20_000), "one line": strings.Repeat("€", 100_001) + "\n", "crashed": "before\n\x00\x00after",
	} {
		path := a.Plant("addons/sourcemod/logs/a.log", text)
		page := apptest.Call[files.FilePage](a, "files.page", args{"path": path})
		backward, forward := page.Text, ""
		for page.Start > 0 {
			if name == "lines" && !strings.HasPrefix(page.Text, "L 01/01") {
				t.Fatalf("a page starts with %.20q", page.Text)
			}
			page = apptest.Call[files.FilePage](a, "files.page", args{"path": path, "before": page.Start})
			backward = page.Text + backward
		}
		for page.End = 0; page.End < page.Size; forward += page.Text {
			page = apptest.Call[files.FilePage](a, "files.page", args{"path": path, "from": page.End})
		}
		if want := strings.ReplaceAll(text, "\r\n", "\n"); backward != want || forward != want {
			t.Errorf("%s: the pages have %d bytes backward and %d forward, want %d", name, len(backward), len(forward), len(want))
		}
	}

	path := a.Plant("addons/sourcemod/logs/a.log", "Caf\xE9")
	if page := apptest.Call[files.FilePage](a, "files.page", args{"path": path, "from": 5000}); !page.Unread || page.End != 4 {
		t.Errorf("a log that was cut gives %+v", page)
	}
	if page := apptest.Call[files.FilePage](a, "files.page", args{"path": path, "encoding": "latin1"}); page.Unread || page.Text != "Café" {
		t.Errorf("%+v", page)
	}
	a.Refuses("files.page", args{"path": a.Plant("maps/a.bsp", "VBSP\x00")}, router.BadRequest, "binary")
	a.Refuses("files.page", args{"path": "logs/gone.log"}, router.NotFound, "gone.log")
}
