package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestRCONExecKeepsTheLinesThatMatch(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	for filter, want := range map[string]string{"^MP_.*t$": "mp_timelimit \nmp_winlimit \n|1", "nothing": "|3"} {
		got := apptest.Call[server.ConsoleResult](app, "rcon_exec", args{"command": "echo mp_timelimit; echo sv_gravity; echo mp_winlimit", "filter": filter})
		if fmt.Sprintf("%s|%d", *got.Output, got.FilteredOut) != want || !got.OK {
			t.Errorf("%s kept %q and dropped %d", filter, *got.Output, got.FilteredOut)
		}
	}
	app.Refuses("rcon_exec", args{"command": "echo unsent", "filter": "("}, router.BadRequest, "filter: ")
	if slices.Contains(game.Commands(), "echo unsent") {
		t.Error("a command was sent although its filter was refused")
	}
}

func TestTheRestOfABriefOutputComesWithoutRunningTheCommandAgain(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	command := strings.Repeat("status;", 40)
	got := apptest.Call[server.ConsoleResult](app, "rcon_exec", args{"command": command, "brief": true})
	if got.Brief == nil || len(*got.Output) > brief.MaxBytes {
		t.Fatalf("%d bytes, and the note %+v", len(*got.Output), got.Brief)
	}
	whole := *got.Output + apptest.Call[string](app, "get_rest", args{"id": got.Brief.ID, "field": "output"})
	sent := len(slices.DeleteFunc(game.Commands(), func(line string) bool { return line != command }))
	if strings.Count(whole, "hostname:") != 40 || len(whole) != got.Brief.Cut[0].Total || sent != 1 {
		t.Errorf("after %d commands, %+v and its rest make:\n%s", sent, got.Brief, whole)
	}
}
