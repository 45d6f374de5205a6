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
		writeOlder(t, dir, version, insertTrend)
		checkWhole(t, dir)
		if rows := scalar[int](t, open(t, dir), `SELECT count(*) FROM trends`); rows != 1 {
			t.Errorf("from schema %d, %d rows are left, want 1", version, rows)
		}
	}
}

// writeOlder leaves in dir a database of that version, which holds what fill inserts.
func writeOlder(t *testing.T, dir string, version int64, fill string) {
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
	execute(t, db, fill)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestAPendingLinkLearnsItsMakerFromTheAuditLog(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeOlder(t, dir, 3, `
		INSERT INTO accounts (id, name, role, created_at, link_hash) VALUES
			(2, 'admin', 'admin', 0, NULL), (3, 'demoted', 'viewer', 0, NULL),
			(5, 'Kept', 'admin', 0, x'05'), (6, 'by-demoted', 'admin', 0, x'06'), (7, 'by-deleted', 'admin', 0, x'07'), (8, 'unknown', 'admin', 0, x'08');
		INSERT INTO audit (at, account_id, account, server, procedure, outcome, entry) VALUES
			(0, '4', '', '', 'accounts.create', 'ok', '{"input": {"name": "Kept"}}'),
			(0, '2', '', '', 'accounts.new_link', 'ok', '{"input": {"name": "kept"}}'),
			(0, '3', '', '', 'accounts.new_link', 'refused', '{"input": {"name": "kept"}}'),
			(0, '3', '', '', 'accounts.create', 'ok', '{"input": {"name": "by-demoted"}}'),
			(0, '4', '', '', 'accounts.create', 'ok', '{"input": {"name": "by-deleted"}}')`)
	const pending = `SELECT group_concat(name || ' by ' || coalesce(link_by, '?'), ', ' ORDER BY id) FROM accounts WHERE link_hash IS NOT NULL`
	if got := scalar[string](t, open(t, dir), pending); got != "Kept by 2, unknown by ?" {
		t.Errorf("the pending links are: %s", got)
	}
}

func TestTheDefaultBoundHasRoomForAStoreFromBeforeIt(t *testing.T) {
	t.Parallel()
	const usual, fill = 1 << 20, `CREATE TABLE IF NOT EXISTS bulk (data); INSERT INTO bulk VALUES (zeroblob(3 << 20))`
	boundOf := func(db *DB) int64 {
		t.Helper()
		bound, err := db.DefaultBound(t.Context(), usual)
		if err != nil {
			t.Fatal(err)
		}
		return bound
	}
	if got := boundOf(open(t, t.TempDir())); got != usual {
		t.Errorf("a new store's bound is %d, want %d", got, usual)
	}

	dir := t.TempDir()
	writeOlder(t, dir, 3, fill)
	db := open(t, dir)
	bound := boundOf(db)
	if err := NewBound(db, bound).Keep(t.Context()); err != nil { // with no holders, it fails if it has to delete
		t.Errorf("under a bound of %d: %v", bound, err)
	}
	execute(t, db, fill)
	if later := boundOf(open(t, dir)); later != bound {
		t.Errorf("the bound grew with the store, from %d to %d", bound, later)
	}
}
