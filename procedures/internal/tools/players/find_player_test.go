package players_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func find(app *apptest.App, query string) players.FoundPlayers {
	app.T.Helper()
	return apptest.Call[players.FoundPlayers](app, "find_player", args{"query": query})
}

func expectSanctions(t *testing.T, p players.FoundPlayer, want ...string) {
	t.Helper()
	var got []string
	for _, s := range p.Moderation {
		got = append(got, fmt.Sprintf("%s %s by %s: %s", s.Source, s.Action, s.By, s.Reason))
	}
	// The game tells whole seconds, so the order among these is not sure.
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("the moderation of %s (-want +got):\n%s", p.Name, diff)
	}
}

func TestTheStoryOfSomeoneWhoHasLeft(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	first := game.Join(22202, 2, "Überlord")
	game.Say(first, "hello")
	apptest.Call[any](app, "moderate", args{"action": "gag", "userid": first})
	apptest.Call[any](app, "moderate", args{"action": "kick", "userid": first, "reason": "not confirmed"})
	apptest.Call[any](app, "moderate", args{"action": "kick", "userid": first, "reason": "rude", "confirm": true})
	second := game.Join(22202, 2, "Nice Guy")
	game.Say(second, "sorry")
	game.Console(fmt.Sprintf("sm_ban #%d 10 again", second))
	game.Say(game.Join(5, 2, "Bystander"), "bye")

	for _, query := range []string{"üBER", "nice", "STEAM_1:0:11101", "https://steamcommunity.com/profiles/76561197960287930"} {
		found := find(app.As("moderator"), query)
		if found.Count != 1 || found.RecordedSince.IsZero() || found.Note != "" {
			t.Fatalf("%s gives %+v", query, found)
		}
		p := found.Players[0]
		if p.SteamID != "[U:1:22202]" || !slices.Equal(p.Names, []string{"Nice Guy", "Überlord"}) || *p.Online || len(p.Bans) != 1 {
			t.Errorf("%s finds %+v", query, p)
		}
		if len(p.Chat) != 2 || p.Chat[0].Text != "sorry" || p.VisitCount != 2 || p.Visits[1].Reason != "rude" || p.Visits[1].Joined.IsZero() {
			t.Errorf("the chat is %+v, and the visits are %+v", p.Chat, p.Visits)
		}
		expectSanctions(t, p, "audit gag by owner: ", "audit kick by owner: rude", "game ban by the console or a plugin: again")
	}

	// An earlier release recorded the user id alone.
	if _, err := storeOf(app).Write.Exec(`UPDATE audit SET entry = json_remove(entry, '$.input.steamid')`); err != nil {
		t.Fatal(err)
	}
	if got := find(app, "nice").Players[0].Moderation; len(got) != 3 {
		t.Errorf("by user id, the moderation is %+v", got)
	}
	expectSanctions(t, find(app, "bystander").Players[0])

	game.Close()
	if found := find(app, "nice"); found.Count != 1 || found.Players[0].Online != nil || found.Players[0].Bans != nil || !strings.Contains(found.Note, "record alone") {
		t.Errorf("with the game down, the answer is %+v", found)
	}
}

func TestSeveralMatchesAreNotMerged(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaSocket)
	game.Console(fmt.Sprint("kickid ", game.Join(1, 2, "Twin")))
	talker := game.Join(2, 2, "Twin")
	for n := range 700 { // far more than one page of a search
		if game.Say(talker, fmt.Sprint(n)); n%100 == 99 {
			app.AwaitChat(fmt.Sprint(n))
		}
	}
	found := find(app, "twin")
	if found.Count != 2 || found.More || found.Players[0].UserID != talker || found.Players[0].Chat[0].Text != "699" || len(found.Players[1].Chat) != 0 {
		t.Fatalf("the twins are %+v", found)
	}
	expectSanctions(t, found.Players[1], "game dropped by : Kicked from server")

	for account := range uint32(25) {
		game.Console(fmt.Sprint("kickid ", game.Join(10+account, 2, "Twin too")))
	}
	if found := find(app, "TW"); found.Count != 20 || !found.More || found.Players[1].Visits != nil || !strings.Contains(found.Note, "one steamid") {
		t.Errorf("among many, the answer is %+v", found)
	}
}

func TestAnEmptyAnswerSaysWhatWasNotRecorded(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	apptest.Call[any](app, "set_recording", args{"enabled": false})
	game.Console(fmt.Sprint("kickid ", game.Join(1, 2, "Ghost")))
	apptest.Call[any](app, "set_recording", args{"enabled": true})
	for _, query := range []string{"ghost", "[U:1:1]"} {
		if found := find(app, query); found.Count != 0 || len(found.Pauses) != 1 || !strings.Contains(found.Note, "while recording was off") {
			t.Errorf("%s gives %+v", query, found)
		}
	}
	app.Refuses("find_player", args{"query": "https://steamcommunity.com/id/ghost"}, router.BadRequest, "only Steam knows")
	app.As("viewer").Refuses("find_player", args{"query": "ghost"}, router.Forbidden, "")
}

func TestAPlayerOfTheOlderPlugin(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Emit(plugin.EventPlayerConnect, args{"name": "Old Timer", "userid": 3})
	game.Emit(plugin.EventPlayerChat, args{"userid": 3, "text": "mine"})
	game.Emit(plugin.EventPlayerChat, args{"userid": 4, "text": "another's"})
	if found := find(app, "old"); found.Count != 1 || len(found.Players[0].Chat) != 1 || found.Players[0].Chat[0].Text != "mine" {
		t.Errorf("the answer is %+v", found)
	}
	if page := app.ExpectLoggedChat(args{"player": "old"}, ""); !strings.Contains(page.Note, "names nobody") {
		t.Errorf("the log's note is %q", page.Note)
	}
}

// storeOf opens the app's database as another process would.
func storeOf(app *apptest.App) *store.DB {
	app.T.Helper()
	db, err := store.Open(app.T.Context(), app.Config.DataDir)
	if err != nil {
		app.T.Fatal(err)
	}
	app.T.Cleanup(func() { _ = db.Close() })
	return db
}

func TestLiveANameThatWasNeverSaidIsFound(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		userID := game.Join(22202, 2, "Ann")
		for _, name := range []string{"Brief Name", "Zoë"} {
			game.Console(fmt.Sprintf("mock_rename %d %x", userID, name))
		}
		game.Console(fmt.Sprint("mock_leave ", userID))
		found := find(app, "brief")
		if found.Count != 1 || !slices.Equal(found.Players[0].Names, []string{"Zoë", "Brief Name", "Ann"}) {
			t.Errorf("found %+v", found)
		}
	})
}
