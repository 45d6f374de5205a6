package plugins_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
)

func TestLiveWarningsDoNotBuryTheVerdict(t *testing.T) {
	app, _ := apptest.Live(t, plugin.ViaRCON)
	var body strings.Builder
	for i := range 50 {
		fmt.Fprintf(&body, "int unused%d;\n", i)
	}
	app.PutSource("noisy.sp", apptest.OnStart(body.String()+`SetFailState("no database");`))

	for _, short := range []bool{false, true} {
		raw, err := app.Try("apply_plugin", args{"source": "noisy.sp", "brief": short})
		text := string(raw)
		if err != nil || !strings.HasPrefix(text, `{"ok":false,"error":"`) || !strings.Contains(text[:200], "no database") || (len(text) <= brief.MaxBytes) != short {
			t.Errorf("with brief %v, %d bytes: %.500s, %v", short, len(text), text, err)
		}
	}
	got := apptest.Call[plugins.Compiled](app, "compile", args{"source": "noisy.sp", "brief": true})
	rest := apptest.Call[string](app, "get_rest", args{"id": got.Brief.ID, "field": "warnings"})
	if !got.OK || got.Raw != "" || len(got.Warnings) == 0 || len(got.Warnings)+strings.Count(rest, "\n") != 50 {
		t.Errorf("%+v, and then:\n%s", got, rest)
	}
}
