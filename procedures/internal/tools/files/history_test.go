package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func lastChange(a *apptest.App) history.Entry {
	a.T.Helper()
	return apptest.Call[files.HistoryPage](a, "history.list", args{"limit": 1}).Entries[0]
}

func TestHistorySaysWhoChangedWhat(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	path := a.Plant("cfg/server.cfg", "sv_x 1\n")
	apptest.Call[any](a, "cfg.set_cvar", args{"path": "server.cfg", "cvar": "sv_x", "value": "2"})
	a = a.Restart()

	activity := apptest.Call[accounts.ActivityPage](a, "activity.list", nil).Entries[0]
	if len(activity.Changes) != 1 {
		t.Fatalf("the audit entry is %+v", activity)
	}
	id := activity.Changes[0].HistoryID
	want := []history.Entry{{
		ID: id, At: time.Now(), Path: path, Action: "updated", Procedure: "cfg.set_cvar", Who: "owner", Device: "test", CanUndo: true,
		Diff: history.Diff{Text: "--- a/server.cfg\n+++ b/server.cfg\n@@ -1 +1 @@\n-sv_x 1\n+sv_x 2\n"},
	}}
	apptest.Call[any](a, "write_file", args{"path": "other.sp", "content": ""})
	for _, filter := range []args{{"id": id}, {"path": "server.cfg"}, {"path": path}, {"before": id + 1}} {
		if diff := cmp.Diff(want, apptest.Call[files.HistoryPage](a, "history.list", filter).Entries, cmpopts.EquateApproxTime(time.Hour)); diff != "" {
			t.Errorf("%v:\n%s", filter, diff)
		}
	}
	if page := apptest.Call[files.HistoryPage](a, "history.list", args{"limit": 1}); !page.More || page.Entries[0].Action != "created" {
		t.Errorf("the first page is %+v", page)
	}
	a.Refuses("history.list", args{"id": 99}, router.NotFound, "no entry 99")
	a.Refuses("history.undo", args{"id": 99}, router.NotFound, "no entry 99")
	a.As("moderator").Refuses("history.list", nil, router.Forbidden, "")
}

func TestEveryChangeCanBeUndoneAndRedone(t *testing.T) {
	t.Parallel()
	const text, absent = "\uFEFFa 1\r\n// caf\xE9", "(no file)"
	a := apptest.Offline(t)
	path := filepath.Join(a.Paths.Cfg, "a.cfg")
	state := func() string {
		if data, err := os.ReadFile(path); err == nil {
			return string(data)
		}
		return absent
	}
	for _, c := range []struct {
		tool, before string
		input        args
	}{
		{"write_file", absent, args{"content": "new"}},
		{"write_file", text, args{"content": ""}},
		{"cfg.write", text, args{"content": "new"}},
		{"cfg.set_cvar", text, args{"cvar": "a", "value": "2"}},
		{"edit_file", text, args{"old": "a 1", "new": "b"}},
		{"delete_file", text, args{}},
		{"delete_file", "FFPS\x00\xFF", args{}},
	} {
		if c.input["path"] = path; c.before != absent {
			apptest.PutFile(t, path, c.before)
		}
		apptest.Call[any](a, c.tool, c.input)
		after, change := state(), lastChange(a)
		undone := apptest.Call[files.UndoneChange](a, "history.undo", args{"id": change.ID})
		if state() != c.before || undone.Deleted != (c.before == absent) || lastChange(a).Undoes != change.ID {
			t.Errorf("undoing %s gives %+v, and leaves %q", c.tool, undone, state())
		}
		apptest.Call[any](a, "history.undo", args{"id": undone.UndoID})
		if state() != after || after == c.before || change.Binary != strings.Contains(c.before, "\x00") {
			t.Errorf("redoing %+v leaves %q, want %q", change, state(), after)
		}
	}
}

func TestUndoRefusesAFileThatHasChangedSince(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	path := a.Plant("cfg/a.cfg", "one")
	for _, change := range []func(){
		func() { apptest.Call[any](a, "cfg.write", args{"path": path, "content": "two"}) },
		func() { apptest.Call[any](a, "delete_file", args{"path": path}) },
	} {
		change()
		apptest.PutFile(t, path, "by hand")
		entry := lastChange(a)
		if entry.CanUndo {
			t.Errorf("the entry offers an undo: %+v", entry)
		}
		a.Refuses("history.undo", args{"id": entry.ID}, router.Conflict, "has changed since")
		a.FileIs(path, "by hand")
	}
}

func TestHistoryCutsLongDiffsInAList(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	apptest.Call[any](a, "write_file", args{"path": "a.sp", "content": strings.Repeat("line\n", 2000)})
	listed := lastChange(a)
	whole := apptest.Call[files.HistoryPage](a, "history.list", args{"id": listed.ID}).Entries[0]
	if !listed.Truncated || len(listed.Text) > 2048 || whole.Truncated || strings.Count(whole.Text, "+line\n") != 2000 {
		t.Errorf("the diff has %d bytes in a list and %d alone", len(listed.Text), len(whole.Text))
	}
}

func TestScratchFilesLeaveNoTraceInTheStore(t *testing.T) {
	t.Parallel()
	const marker = "only-in-scratch"
	a := apptest.Offline(t)
	path := filepath.Join(a.Paths.Scratch, "a.sp")
	apptest.Call[any](a, "write_file", args{"path": path, "content": marker})
	apptest.Call[any](a, "edit_file", args{"path": path, "old": marker, "new": marker + "!"})
	apptest.Call[any](a, "delete_file", args{"path": path})
	gives(a, "history.list", nil, args{"count": 0.0, "entries": []any{}, "more": false})
	stored, _ := filepath.Glob(filepath.Join(a.Config.DataDir, "*.db*"))
	if len(stored) == 0 {
		t.Fatal("there is no database to look in")
	}
	for _, file := range stored {
		if strings.Contains(apptest.FileText(t, file), marker) {
			t.Errorf("%s holds the scratch source", file)
		}
	}
}
