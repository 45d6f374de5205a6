package store

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"
)

func TestAnOlderDatabaseIsUpgradedWithItsRows(t *testing.T) {
	t.Parallel()
	latest := scalar[int64](t, open(t, t.TempDir()), `SELECT max(version_id) FROM goose_db_version`)
	for version := int64(1); version < latest; version++ {
		dir := t.TempDir()
		writeOlder(t, dir, version)
		checkWhole(t, dir)
		if rows := scalar[int](t, open(t, dir), `SELECT count(*) FROM trends`); rows != 1 {
			t.Errorf("from schema %d, %d rows are left, want 1", version, rows)
		}
	}
}

// writeOlder leaves in dir a database of that version, which holds one row.
func writeOlder(t *testing.T, dir string, version int64) {
	t.Helper()
	db, err := connect(filepath.Join(dir, FileName))
	if err != nil {
		t.Fatal(err)
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.Write, os.DirFS("migrations"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = provider.UpTo(t.Context(), version)
	execute(t, db, insertTrend)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
}
