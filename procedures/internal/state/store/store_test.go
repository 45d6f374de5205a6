package store

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func open(t testing.TB, dir string) *DB {
	t.Helper()
	db, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func scalar[T any](t testing.TB, db *DB, query string) T {
	t.Helper()
	var value T
	if err := db.Read.QueryRowContext(t.Context(), query).Scan(&value); err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return value
}

func execute(t testing.TB, db *DB, statement string) {
	t.Helper()
	if _, err := db.Write.ExecContext(t.Context(), statement); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

const insertTrend = `INSERT INTO trends (server, minute) VALUES ('default', 1)`

func TestOpenMakesAPrivateWALDatabase(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "données #1 50%25")
	db := open(t, dir)
	execute(t, db, insertTrend)
	for _, name := range []string{".", FileName, FileName + "-wal", FileName + "-shm"} {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v, want it private", name, info.Mode())
		}
	}
}

func TestReadRefusesWrites(t *testing.T) {
	t.Parallel()
	if _, err := open(t, t.TempDir()).Read.ExecContext(t.Context(), insertTrend); err == nil {
		t.Error("the read pool wrote a row")
	}
}

func TestUpdateRollsBackOnError(t *testing.T) {
	t.Parallel()
	db := open(t, t.TempDir())
	failure := errors.New("changed my mind")
	err := db.Update(t.Context(), func(tx *sql.Tx) error {
		_, err := tx.ExecContext(t.Context(), insertTrend)
		return errors.Join(err, failure)
	})
	if rows := scalar[int](t, db, `SELECT count(*) FROM trends`); !errors.Is(err, failure) || rows != 0 {
		t.Errorf("Update = %v with %d rows, want the failure and none", err, rows)
	}
}

func TestNewerDatabaseIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	db := open(t, dir)
	execute(t, db, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	before := readDatabase(t, dir)

	if _, err := Open(t.Context(), dir); !errors.Is(err, ErrNewer) {
		t.Errorf("Open = %v, want ErrNewer", err)
	}
	if !bytes.Equal(before, readDatabase(t, dir)) {
		t.Error("the refused database was changed")
	}
}

func TestOtherFileIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	content := bytes.Repeat([]byte("not a database\n"), 100)
	if err := os.WriteFile(filepath.Join(dir, FileName), content, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), FileName) {
		t.Errorf("Open = %v, want an error that names the file", err)
	}
	if !bytes.Equal(content, readDatabase(t, dir)) {
		t.Error("the refused file was changed")
	}
}

func readDatabase(t *testing.T, dir string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, FileName))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func BenchmarkOpenUpToDate(b *testing.B) {
	dir := b.TempDir()
	if err := open(b, dir).Close(); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		db, err := Open(b.Context(), dir)
		if err != nil {
			b.Fatal(err)
		}
		_ = db.Close()
	}
}
