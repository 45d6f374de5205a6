package procedures

import (
	"context"
	"encoding/json"
	"iter"
	"path/filepath"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (a *testApp) lastAudited() audit.Entry {
	a.t.Helper()
	entries := call[activityPage](a, "activity.list", args{"limit": 1}).Entries
	if len(entries) == 0 {
		a.t.Fatal("the audit log is empty")
	}
	return entries[0]
}

// watchAudit subscribes, and returns a function that waits for the next entry.
func (a *testApp) watchAudit(lastEventID string) func() (id string, entry audit.Entry) {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(router.WithCaller(a.t.Context(), a.caller), patience)
	a.t.Cleanup(cancel)
	updates, err := a.Router().Subscribe(ctx, "activity.watch", json.RawMessage(`{"lastEventId":"`+lastEventID+`"}`))
	if err != nil {
		a.t.Fatal(err)
	}
	next, stop := iter.Pull2(withoutBookmarks(updates))
	a.t.Cleanup(stop)
	return func() (id string, entry audit.Entry) {
		a.t.Helper()
		update, err, ok := next()
		if !ok || err != nil || json.Unmarshal(update.Data, &entry) != nil {
			a.t.Fatalf("the stream gave %s, %v", update.Data, err)
		}
		return update.ID, entry
	}
}

func TestActivityResumesWithoutAGap(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	makeKey := func(name string) { call[createdKey](app, "keys.create", args{"name": name, "role": "viewer"}) }
	wantNext := func(next func() (string, audit.Entry), name string) string {
		t.Helper()
		id, entry := next()
		if entry.Input["name"] != name {
			t.Errorf("got %+v, want the making of %q", entry, name)
		}
		return id
	}

	makeKey("listed")
	page := call[activityPage](app, "activity.list", nil)
	makeKey("after the list")
	fromList, fromNow := app.watchAudit(page.LastEventID), app.watchAudit("")
	makeKey("live")
	wantNext(fromList, "after the list")
	seen := wantNext(fromNow, "live")

	makeKey("missed")
	app = app.restart()
	wantNext(app.watchAudit(seen), "missed")

	older := call[activityPage](app, "activity.list", args{"before": app.lastAudited().ID, "limit": 2})
	if len(older.Entries) != 2 || older.Entries[0].Input["name"] != "live" || !older.More {
		t.Errorf("the second page is %+v", older)
	}
}

func TestActivityIsFilteredByRole(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	viewers, moderators := app.invite("guest", "viewer").now(), app.invite("ops", "moderator").now()
	viewersNext, moderatorsNext := viewers.watchAudit(""), moderators.watchAudit("")

	call[args](app, "cfg.write", args{"path": "a.cfg", "content": "sv_gravity 1"})
	call[createdKey](app, "keys.create", args{"name": "bot", "role": "viewer"})
	call[args](app, "moderate", args{"action": "change_map", "map": "cp_badlands"})
	viewers.refuses("rcon_exec", args{"command": "quit"}, router.Forbidden, "admin")

	if _, entry := moderatorsNext(); entry.Procedure != "moderate" || entry.Outcome != audit.Preview || entry.Input["map"] != "cp_badlands" {
		t.Errorf("a moderator first sees %+v", entry)
	}
	if _, entry := viewersNext(); entry.Account != "guest" || entry.Outcome != audit.Refused || entry.Procedure != "rcon_exec" {
		t.Errorf("a viewer first sees %+v", entry)
	}
}

func TestAnEntryLeadsToTheUndoOfItsWrite(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	file := filepath.Join(app.paths.Cfg, "a.cfg")
	putFile(t, file, "sv_gravity 800\n")
	call[args](app, "cfg.set_cvar", args{"path": "a.cfg", "cvar": "sv_gravity", "value": "100"})

	entry := app.lastAudited()
	if len(entry.Changes) != 1 || entry.Changes[0].Path != file || entry.Input["value"] != "100" {
		t.Fatalf("audited as %+v", entry)
	}
	call[args](app, "history.undo", args{"id": entry.Changes[0].HistoryID})
	if text := fileText(t, file); text != "sv_gravity 800\n" {
		t.Errorf("the file holds %q", text)
	}
}

func TestSignInsAreAuditedUnderTheirAccount(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	app.invite("ops", "viewer")
	tab := app.newBrowser()
	err := tab.submit("auth.sign_in", args{"name": "OPS", "password": "wrong"})
	if entry := app.lastAudited(); err == nil || entry.Account != "" || entry.Input["name"] != "ops" || entry.Outcome != audit.Refused {
		t.Errorf("a wrong password gives %v, and is audited as %+v", err, entry)
	}
	caller := tab.mustSubmit("auth.sign_in", args{"name": "ops", "password": accountPassword}).now().caller
	if entry := app.lastAudited(); entry.Account != "ops" || entry.Device != caller.Device || entry.Address != caller.Address {
		t.Errorf("the right one is audited as %+v", entry)
	}
}
