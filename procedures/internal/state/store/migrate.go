package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var embedded embed.FS

// ErrNewer refuses a database that a later version has migrated.
var ErrNewer = errors.New("it was written by a newer version of sourcemod-mcp; upgrade, or set another dataDir")

const lockRetry = 10 * time.Millisecond

// migrate brings the schema up to date. The usual case costs one read and takes no lock.
func (db *DB) migrate(ctx context.Context, lockPath string) error {
	migrations, err := fs.Sub(embedded, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.Write, migrations, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	latest := sources[len(sources)-1].Version
	if current, err := db.isAt(ctx, latest); current || err != nil {
		return err
	}

	lock := flock.New(lockPath)
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("wait for another process to migrate it: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	if current, err := db.isAt(ctx, latest); current || err != nil {
		return err
	}
	if _, err := db.Write.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// isAt reports whether the schema has the given version. It does not ask goose,
// which would write its table into a database that we may have to refuse.
func (db *DB) isAt(ctx context.Context, latest int64) (bool, error) {
	var versioned bool
	err := db.Read.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version'`).Scan(&versioned)
	if err != nil || !versioned {
		return false, err
	}
	var version int64
	err = db.Read.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&version)
	if err != nil {
		return false, err
	}
	if version > latest {
		return false, fmt.Errorf("%w (its schema is %d, ours is %d)", ErrNewer, version, latest)
	}
	return version == latest, nil
}
