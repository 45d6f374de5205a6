package procedures

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/store"
)

var writeDatabase = flag.Bool("write-database", false, "write the current schema's database into testdata")

const releasedDatabases = "testdata/databases"

func storedValue[T any](a *testApp, query string) (value T) {
	a.t.Helper()
	if err := a.store.Read.QueryRowContext(a.t.Context(), query).Scan(&value); err != nil {
		a.t.Fatal(err)
	}
	return value
}

// TestReleasedDatabases opens a database of each released schema, and reads and adds to what it holds.
func TestReleasedDatabases(t *testing.T) {
	t.Parallel()
	version := storedValue[string](offlineApp(t), `SELECT max(version_id) FROM goose_db_version`)
	current := filepath.Join(releasedDatabases, "schema-"+version+".db")
	if *writeDatabase {
		writeReleasedDatabase(t, current)
	}
	files, _ := filepath.Glob(filepath.Join(releasedDatabases, "*.db"))
	if !slices.Contains(files, current) {
		t.Errorf("%s is missing; run this test with -write-database", current)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { checkReleasedDatabase(t, file) })
	}
}

func writeReleasedDatabase(t *testing.T, path string) {
	app, game := simulatedApp(t, plugin.ViaRCON)
	say(game, "kept for ever")
	app.awaitChat("kept for ever")
	call[args](app, "accounts.create", args{"name": "night-shift", "role": "moderator"})
	call[args](app, "keys.create", args{"name": "dashboard", "role": "viewer"})
	call[args](app, "cfg.set_cvar", args{"path": "server.cfg", "cvar": "sv_gravity", "value": "400"})
	call[args](app, "set_capture", args{"enabled": false})
	if err := app.Close(); err != nil {
		t.Fatal(err)
	}
	putFile(t, path, fileText(t, filepath.Join(app.config.DataDir, store.FileName)))
}

func checkReleasedDatabase(t *testing.T, path string) {
	config := testConfig(t)
	config.DataDir, config.RetentionDays = t.TempDir(), 36500
	putFile(t, filepath.Join(config.DataDir, store.FileName), fileText(t, path))
	app := startApp(t, config)

	const schema = `SELECT group_concat(sql ORDER BY name) FROM sqlite_schema`
	if diff := cmp.Diff(storedValue[string](offlineApp(t), schema), storedValue[string](app, schema)); diff != "" {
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
		if got, err := app.try(procedure, nil); err != nil || !strings.Contains(string(got), want) {
			t.Errorf("%s = %s, %v; want it to hold %q", procedure, got, err, want)
		}
	}

	call[args](app, "set_capture", args{"enabled": true})
	app.logException("a", "new")
	entries := call[eventLog](app, "get_event_log", nil).Entries
	if last := entries[len(entries)-1]; last.Payload["message"] != "new" || last.ID != int64(len(entries)) {
		t.Errorf("after a new error, the log is %+v", entries)
	}
}
