package accounts_test

import (
	"context"
	"encoding/json"
	"iter"
	"path/filepath"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// watchAudit subscribes, and returns a function that waits for the next entry.
func watchAudit(a *apptest.App, lastEventID string) func() (id string, entry audit.Entry) {
	a.T.Helper()
	ctx, cancel := context.WithTimeout(router.WithCaller(a.T.Context(), a.Caller), apptest.Patience)
	a.T.Cleanup(cancel)
	updates, err := a.Router().Subscribe(ctx, "activity.watch", json.RawMessage(`{"lastEventId":"`+lastEventID+`"}`))
	if err != nil {
		a.T.Fatal(err)
	}
	next, stop := iter.Pull2(apptest.WithoutBookmarks(updates))
	a.T.Cleanup(stop)
	return func() (id string, entry audit.Entry) {
		a.T.Helper()
		update, err, ok := next()
		if !ok || err != nil || json.Unmarshal(update.Data, &entry) != nil {
			a.T.Fatalf("the stream gave %s, %v", update.Data, err)
		}
		return update.ID, entry
	}
}

func TestActivityResumesWithoutAGap(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	makeKey := func(name string) {
		apptest.Call[accounts.CreatedKey](app, "keys.create", args{"name": name, "role": "viewer"})
	}
	wantNext := func(next func() (string, audit.Entry), name string) string {
		t.Helper()
		id, entry := next()
		if entry.Input["name"] != name {
			t.Errorf("got %+v, want the making of %q", entry, name)
		}
		return id
	}

	makeKey("listed")
	page := apptest.Call[accounts.ActivityPage](app, "activity.list", nil)
	makeKey("after the list")
	fromList, fromNow := watchAudit(app, page.LastEventID), watchAudit(app, "")
	makeKey("live")
	wantNext(fromList, "after the list")
	seen := wantNext(fromNow, "live")

	makeKey("missed")
	app = app.Restart()
	wantNext(watchAudit(app, seen), "missed")

	older := apptest.Call[accounts.ActivityPage](app, "activity.list", args{"before": app.LastAudited().ID, "limit": 2})
	if len(older.Entries) != 2 || older.Entries[0].Input["name"] != "live" || !older.More {
		t.Errorf("the second page is %+v", older)
	}
}

func TestActivityIsFilteredByRole(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	viewers, moderators := app.Invite("guest", "viewer").Now(), app.Invite("ops", "moderator").Now()
	viewersNext, moderatorsNext := watchAudit(viewers, ""), watchAudit(moderators, "")

	apptest.Call[args](app, "cfg.write", args{"path": "a.cfg", "content": "sv_gravity 1"})
	apptest.Call[accounts.CreatedKey](app, "keys.create", args{"name": "bot", "role": "viewer"})
	apptest.Call[args](app, "moderate", args{"action": "change_map", "map": "cp_badlands"})
	viewers.Refuses("rcon_exec", args{"command": "quit"}, router.Forbidden, "admin")

	if _, entry := moderatorsNext(); entry.Procedure != "moderate" || entry.Outcome != audit.Preview || entry.Input["map"] != "cp_badlands" {
		t.Errorf("a moderator first sees %+v", entry)
	}
	if _, entry := viewersNext(); entry.Account != "guest" || entry.Outcome != audit.Refused || entry.Procedure != "rcon_exec" {
		t.Errorf("a viewer first sees %+v", entry)
	}
}

func TestAnEntryLeadsToTheUndoOfItsWrite(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	file := filepath.Join(app.Paths.Cfg, "a.cfg")
	apptest.PutFile(t, file, "sv_gravity 800\n")
	apptest.Call[args](app, "cfg.set_cvar", args{"path": "a.cfg", "cvar": "sv_gravity", "value": "100"})

	entry := app.LastAudited()
	if len(entry.Changes) != 1 || entry.Changes[0].Path != file || entry.Input["value"] != "100" {
		t.Fatalf("audited as %+v", entry)
	}
	apptest.Call[args](app, "history.undo", args{"id": entry.Changes[0].HistoryID})
	if text := apptest.FileText(t, file); text != "sv_gravity 800\n" {
		t.Errorf("the file holds %q", text)
	}
}

func TestSignInsAreAuditedUnderTheirAccount(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	app.Invite("ops", "viewer")
	tab := app.NewBrowser()
	err := tab.Submit("auth.sign_in", args{"name": "OPS", "password": "wrong"})
	if entry := app.LastAudited(); err == nil || entry.Account != "" || entry.Input["name"] != "ops" || entry.Outcome != audit.Refused {
		t.Errorf("a wrong password gives %v, and is audited as %+v", err, entry)
	}
	caller := tab.MustSubmit("auth.sign_in", args{"name": "ops", "password": apptest.AccountPassword}).Now().Caller
	if entry := app.LastAudited(); entry.Account != "ops" || entry.Device != caller.Device || entry.Address != caller.Address {
		t.Errorf("the right one is audited as %+v", entry)
	}
}

func TestActivityIsFoundByAnySpellingOfANameOrAProcedure(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	emile, gone := app.Invite("Émile", "admin"), app.Invite("gone", "admin")
	apptest.Call[args](emile.Now(), "cfg.write", args{"path": "a.cfg", "content": "log on"})
	apptest.Call[args](gone.Now(), "cfg.write", args{"path": "a.cfg", "content": "log off"})
	apptest.Call[args](app, "accounts.delete", args{"name": "gone"})
	for _, account := range []string{"émile", "GONE"} {
		if got := apptest.Call[accounts.ActivityPage](app, "activity.list", args{"account": account, "procedure": "cfg_write"}).Entries; len(got) != 1 {
			t.Errorf("%s did %+v", account, got)
		}
	}
}

func TestAnEmptyPageOfActivitySaysWhy(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	for want, input := range map[string]args{
		"No account has that name now.":                                      {"account": "nobody"},
		"No server has that name now.":                                       {"server": "eu"},
		"No procedure has that name.":                                        {"procedure": "cfg.wirte"},
		"That procedure changes nothing, so only its refusals are recorded.": {"procedure": "read_file"},
		"": {"account": "owner", "server": "default", "procedure": "cfg.write"},
	} {
		if got := apptest.Call[accounts.ActivityPage](app, "activity.list", input).Note; got != want {
			t.Errorf("%v has the note %q, want %q", input, got, want)
		}
	}
	if got := apptest.Call[accounts.ActivityPage](app.As("viewer"), "activity.list", args{"account": "nobody"}).Note; got != "" {
		t.Errorf("a viewer is told %q", got)
	}
}
