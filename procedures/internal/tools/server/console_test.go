package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

func TestGateHoldsBothConsoleTools(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	const line = `echo "//"; KICKALL`
	want := args{
		"ok": false, "requiresConfirmation": true, "action": "kickall", "command": line,
		"reason": "kickall removes players from the server",
		"hint":   "Nothing was sent. If this is intended, repeat the call with confirm: true.",
		"shown":  apptest.Call[args](app, "rcon_exec", args{"command": line})["shown"],
	}
	for _, test := range []struct {
		path  string
		input args
	}{
		{"rcon_exec", args{"command": line}},
		{"send_intent", args{"action": "console", "payload": args{"command": line}}},
		{"send_intent", args{"action": "console", "payload": `{"command": "echo \"//\"; KICKALL"}`}},
	} {
		before := len(game.Commands())
		if diff := cmp.Diff(want, apptest.Call[args](app, test.path, test.input)); diff != "" {
			t.Errorf("%s:\n%s", test.path, diff)
		}
		if slices.Contains(game.Commands()[before:], line) {
			t.Errorf("%s sent the line without a confirmation", test.path)
		}
		test.input["confirm"] = true
		if got := apptest.Call[args](app, test.path, test.input); got["ok"] != true || !slices.Contains(game.Commands()[before:], line) {
			t.Errorf("%s, confirmed, gives %v", test.path, got)
		}
	}
	app.Refuses("send_intent", args{"action": "console", "payload": args{"Command": "quit"}}, router.BadRequest, "payload.command")
}

func TestRCONExec(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Handle("quiet", func([]string) string { return "" })
	game.Handle("loud", func([]string) string { return strings.Repeat("é", 100_000) })

	if diff := cmp.Diff(args{"ok": true, "command": "quiet", "output": ""}, apptest.Call[args](app, "rcon_exec", args{"command": "quiet"})); diff != "" {
		t.Error(diff)
	}
	if got := apptest.Call[server.ConsoleResult](app, "rcon_exec", args{"command": "loud"}); strings.Count(*got.Output, "é") != 100_000 {
		t.Errorf("the output is cut at %d bytes", len(*got.Output))
	}
	app.Refuses("rcon_exec", args{"command": "echo " + strings.Repeat("a", 595)}, router.BadRequest, "510")
	app.As("moderator").Refuses("rcon_exec", args{"command": "status"}, router.Forbidden, "admin")
	apptest.Offline(t).Refuses("rcon_exec", args{"command": "status"}, router.ServiceUnavailable, "rcon_password")
}

func TestLiveConsoleTools(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, _ := apptest.Live(t, via)
		got := apptest.Call[struct{ Data struct{ Output string } }](app, "send_intent", args{"action": "console", "payload": args{"command": "sm version"}})
		if !strings.Contains(got.Data.Output, "SourceMod Version: 1.") {
			t.Errorf("sm version printed %q", got.Data.Output)
		}
		if unknown := apptest.Call[server.IntentResult](app, "send_intent", args{"action": "nope"}); unknown.OK || unknown.Error != "Unknown action: nope" {
			t.Errorf("an unknown action gives %+v", unknown)
		}
		names := apptest.Call[server.Completions](app, "console.complete", args{"prefix": "MCP_BRIDGE_ST"}).Names
		if len(names) != 1 || names[0].Name != "mcp_bridge_status" || !names[0].Command {
			t.Errorf("the completions are %v", names)
		}
	})
}
