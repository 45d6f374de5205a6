package procedures_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestAStoreThatCannotBeWrittenIsNamed(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	tab := app.Invite("ops", "admin")
	apptest.Call[accounts.CreatedKey](app, "keys.create", args{"name": "bot", "role": "viewer"})
	link := apptest.Call[accounts.PasswordLink](app, "accounts.create", args{"name": "guest", "role": "viewer"})
	if _, err := app.Store().Write.ExecContext(t.Context(), `PRAGMA query_only = 1`); err != nil {
		t.Fatal(err)
	}
	for path, input := range map[string]args{
		"keys.create":          {"name": "more", "role": "viewer"},
		"keys.delete":          {"name": "bot", "account": "owner"},
		"accounts.create":      {"name": "more", "role": "viewer"},
		"accounts.new_link":    {"name": "guest"},
		"accounts.set_role":    {"name": "guest", "role": "admin"},
		"accounts.delete":      {"name": "guest"},
		"sessions.revoke":      {"id": "1"},
		"auth.sign_in":         {"name": "ops", "password": apptest.AccountPassword},
		"auth.set_password":    {"token": apptest.LinkToken(link), "password": apptest.AccountPassword},
		"auth.change_password": {"current": apptest.AccountPassword, "password": apptest.AccountPassword},
	} {
		if err := router.AsError(tab.Submit(path, input)); err == nil || err.Code != router.ServiceUnavailable {
			t.Errorf("%s gives %v", path, err)
		}
	}
}

func TestReloadOfAMapIsUnknownWhileEventsCannotBeStored(t *testing.T) {
	t.Parallel()
	app, _ := apptest.Simulated(t, plugin.ViaRCON)
	if _, err := app.Store().Write.ExecContext(t.Context(), `PRAGMA query_only = 1`); err != nil {
		t.Fatal(err)
	}
	change := args{"action": "change_map", "map": "pl_upward", "confirm": true}
	if got := apptest.Call[players.Moderation](app, "moderate", change); !got.OK {
		t.Errorf("another map gives %+v", got)
	}
	app.Refuses("moderate", change, router.Timeout, "cannot be stored")
}

func TestOldEventsArePrunedAtTheStart(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	apptest.Say(game, "31", "29")
	app.AwaitChat("29")
	_, err := app.Store().Write.ExecContext(t.Context(), `UPDATE events SET received_at = received_at - coalesce(payload ->> 'text', 0) * 86400000`)
	if err != nil {
		t.Fatal(err)
	}
	app = app.Restart()
	apptest.Eventually(t, "only the younger event is left", func() bool {
		return apptest.EventTexts(apptest.Call[observe.EventLog](app, "get_event_log", args{"actions": apptest.OnlyChat}).Entries, "text") == "29"
	})
}

func TestOldEventsDoNotPassForAllThatHasHappened(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	app.LogException("a", "x")
	app.ExpectErrors(nil, "x×1")
	if _, err := app.Store().Write.ExecContext(t.Context(), `UPDATE events SET received_at = received_at - 60000`); err != nil {
		t.Fatal(err)
	}
	if got := apptest.Call[observe.RecentEvents](app.Restart(), "get_recent_events", nil); got.Count != 1 || !strings.Contains(got.Note, "does not answer") {
		t.Errorf("with the game away: %+v", got)
	}
}
