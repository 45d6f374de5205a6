package procedures_test

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
)

var writeDatabase = flag.Bool("write-database", false, "write the current schema's database into testdata")

const releasedDatabases = "testdata/databases"

func storedValue[T any](a *apptest.App, query string) (value T) {
	a.T.Helper()
	if err := a.Store().Read.QueryRowContext(a.T.Context(), query).Scan(&value); err != nil {
		a.T.Fatal(err)
	}
	return value
}

// TestReleasedDatabases opens a database of each released schema, and reads and adds to what it holds.
func TestReleasedDatabases(t *testing.T) {
	t.Parallel()
	version := storedValue[string](apptest.Offline(t), `SELECT max(version_id) FROM goose_db_version`)
	current := filepath.Join(releasedDatabases, "schema-"+version+".db")
	if *writeDatabase {
		writeReleasedDatabase(t, current)
	}
	files, _ := filepath.Glob(filepath.Join(releasedDatabases, "*.db"))
	if len(files) == 0 {
		t.Errorf("%s holds no database", releasedDatabases)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { checkReleasedDatabase(t, file) })
	}
}

func writeReleasedDatabase(t *testing.T, path string) {
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	apptest.Say(game, "kept for ever")
	app.AwaitChat("kept for ever")
	apptest.Call[args](app, "accounts.create", args{"name": "night-shift", "role": "moderator"})
	apptest.Call[args](app, "keys.create", args{"name": "dashboard", "role": "viewer"})
	apptest.Call[args](app, "cfg.set_cvar", args{"path": "server.cfg", "cvar": "sv_gravity", "value": "400"})
	apptest.Call[args](app, "set_capture", args{"enabled": false})
	if err := app.Close(); err != nil {
		t.Fatal(err)
	}
	apptest.PutFile(t, path, apptest.FileText(t, filepath.Join(app.Config.DataDir, store.FileName)))
}

func checkReleasedDatabase(t *testing.T, path string) {
	config := apptest.Config(t)
	config.DataDir, config.RetentionDays = t.TempDir(), 36500
	apptest.PutFile(t, filepath.Join(config.DataDir, store.FileName), apptest.FileText(t, path))
	app := apptest.Start(t, config)

	const schema = `SELECT group_concat(sql ORDER BY name) FROM sqlite_schema`
	if diff := cmp.Diff(storedValue[string](apptest.Offline(t), schema), storedValue[string](app, schema)); diff != "" {
		t.Errorf("a migration was edited after this database was written (-new +migrated):\n%s", diff)
	}
	for procedure, want := range map[string]string{
		"get_event_log": "kept for ever",
		"get_errors":    `"capturing":false`,
		"accounts.list": "night-shift",
		"keys.list":     "dashboard",
		"activity.list": "cfg.set_cvar",
		"history.list":  "server.cfg",
	} {
		if got, err := app.Try(procedure, nil); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s = %s, %v; want it to hold %q", procedure, got, err, want)
		}
	}

	app.ExpectLoggedChat(args{"text": "FOR EV"}, "kept for ever")

	// The stored change was made in another folder, so it is moved to this game's.
	changed := app.Plant("cfg/server.cfg", "sv_gravity 400\n")
	if _, err := app.Store().Write.Exec(`UPDATE file_history SET path = ?`, changed); err != nil {
		t.Fatal(err)
	}
	if undone := apptest.Call[args](app, "history.undo", args{"id": 1}); undone["deleted"] != true || apptest.Exists(changed) {
		t.Errorf("undoing the stored change gives %v", undone)
	}

	apptest.Call[args](app, "set_capture", args{"enabled": true})
	app.LogException("a", "new")
	entries := apptest.Call[observe.EventLog](app, "get_event_log", nil).Entries
	if last := entries[len(entries)-1]; last.Payload["message"] != "new" || last.ID != int64(len(entries)) {
		t.Errorf("after a new error, the log is %+v", entries)
	}
}
