package store

import (
	"context"
	"errors"
	"fmt"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var errFailsCheck = errors.New("it fails SQLite's check")

// Check reads the whole database, and returns the first fault in its structure.
func (db *DB) Check(ctx context.Context) error {
	var verdict string
	if err := db.Read.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("%w: %q", errFailsCheck, verdict)
	}
	return nil
}

// IsDamaged reports whether err means that the file is no longer a sound database.
func IsDamaged(err error) bool {
	if fault, ok := errors.AsType[*sqlite.Error](err); ok {
		primary := fault.Code() & 0xff
		return primary == sqlite3.SQLITE_CORRUPT || primary == sqlite3.SQLITE_NOTADB
	}
	return errors.Is(err, errFailsCheck)
}

// SetAsideAdvice says how to go on without the damaged database in dir.
func SetAsideAdvice(dir string) string {
	return fmt.Sprintf("To set it aside, stop every process on this config, and move %s and its -wal and -shm files out of %s. "+
		"The next start makes an empty one, without the accounts, keys, events, audit log and file history.", FileName, dir)
}
