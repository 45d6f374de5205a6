package players_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestAPastedSteamIDIsFoundAndABrokenOneRefused(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Join(22202, 2, "Ann")
	game.Console("banid 60 [U:1:22202]")
	for _, pasted := range []string{`"STEAM_0:0:11101"`, "STEAM_1:0:11101,", `"Ann<2><[U:1:22202]><Red>"`, "`76561197960287930`", "[U:1:22202] (76561197960287930)"} {
		if found := find(app, pasted); found.Count != 1 || found.Players[0].Name != "Ann" {
			t.Errorf("%s found %+v", pasted, found)
		}
		expectBans(app, args{"player": pasted}, "engine [U:1:22202]Ann|||60 unknown:reason,by,at,until")
	}
	for _, broken := range []string{"STEAM_0:2:11101", "STEAM_0:0:", "7656119796028793", "765611979602879301", "[U:1:22202222222]"} {
		app.Refuses("list_bans", args{"player": broken}, router.BadRequest, "mistyped")
	}
	app.Refuses("find_player", args{"query": "[U:1:5] [U:1:6]"}, router.BadRequest, "one at a time")
}

func TestAnEmptyAnswerSaysWhatWasNotSearched(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Say(game.Join(22202, 2, "Ann"), "hello")
	log := func(input args) observe.EventLog { return apptest.Call[observe.EventLog](app, "get_event_log", input) }
	for _, tt := range []struct{ note, want string }{
		{find(app, "22202").Note, "write [U:1:22202]"},
		{find(app, "203.0.113.5:27005").Note, "not recorded"},
		{log(args{"player": "203.0.113.5"}).Note, "not recorded"},
		{log(args{"text": "ann"}).Note, "as player"},
		{log(args{"text": "STEAM_0:0:11101"}).Note, "as player"},
	} {
		if !strings.Contains(tt.note, tt.want) {
			t.Errorf("the note %q lacks %q", tt.note, tt.want)
		}
	}
	if note := log(args{"text": "bob"}).Note; note != "" {
		t.Errorf("a text that is nobody's name has the note %q", note)
	}

	said := log(args{"text": "hello"}).Entries[0].At.Local()
	for daysAgo, want := range []int{1, 0} {
		day := said.AddDate(0, 0, -daysAgo).Format(time.DateOnly)
		if got := log(args{"text": "hello", "since": day, "until": day}); got.Count != want {
			t.Errorf("%s has %d lines, want %d", day, got.Count, want)
		}
	}
}

func TestBansThatHaveNoName(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Console("banid 60 [U:1:9]")
	game.Handle("listip", func([]string) string {
		return "IP filter list: 2 entries\n1 203.  0.113.  5 : permanent\n2 203.  0.113. 50 : permanent\n"
	})
	if list := expectBans(app, args{"player": "203.0.113.5"}, "engine 203.0.113.5|||0 unknown:name,reason,by,at"); !list.Complete {
		t.Errorf("by address, the list is %+v", list)
	}
	if list := expectBans(app, args{"player": "bob"}); list.Complete || !strings.Contains(list.Note, "No name is known for 3") {
		t.Errorf("by name, the list is %+v", list)
	}
}
