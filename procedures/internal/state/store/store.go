// Package store opens the SQLite database that all processes on one config
// share. The packages that keep rows in it hold their own queries.
//
// Migrations are applied in a transaction, under a file lock. Unless the config sets a bound, a
// database from a version that had none gets twice the size that it had then, if that is more
// than the default.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// FileName is the database's name in the data folder.
const FileName = "sourcemod-mcp.db"

const (
	maxReaders = 4

	readOptions = "_busy_timeout=10000&_query_only=1"
	// An immediate transaction waits for the write lock where a deferred one
	// would fail. NORMAL loses no commit when the process is killed.
	writeOptions = "_busy_timeout=10000&_txlock=immediate&_foreign_keys=1&_synchronous=NORMAL" +
		"&_pragma=journal_size_limit(4194304)" // else the journal stays as large as it ever was
)

// DB is an open database. Readers never wait for the writer.
type DB struct {
	// Read refuses writes.
	Read *sql.DB
	// Write has one connection, so code inside a transaction must use that
	// transaction and not Write.
	Write *sql.DB
}

// Open opens the database in dir, creating or migrating it as needed. Any
// number of processes may do so at once.
func Open(ctx context.Context, dir string) (*DB, error) {
	path := filepath.Join(dir, FileName)
	db, err := connect(path)
	if err != nil {
		return nil, fmt.Errorf("open the database %s: %w", path, err)
	}
	if err := db.migrate(ctx, path+".lock"); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database %s: %w", path, err), db.Close())
	}
	return db, nil
}

// Close closes both pools.
func (db *DB) Close() error {
	return errors.Join(db.Read.Close(), db.Write.Close())
}

// Update runs change in a transaction, which it commits unless change fails.
func (db *DB) Update(ctx context.Context, change func(*sql.Tx) error) error {
	tx, err := db.Write.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func connect(path string) (*DB, error) {
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	name := "file:" + url.PathEscape(path) + "?"
	read, write := sql.OpenDB(connector(name+readOptions)), sql.OpenDB(connector(name+writeOptions))
	read.SetMaxOpenConns(maxReaders)
	read.SetMaxIdleConns(maxReaders)
	write.SetMaxOpenConns(1)
	return &DB{Read: read, Write: write}, nil
}

// createPrivate makes the file before SQLite can, because SQLite would let
// everyone read it. The journal files inherit its mode. An existing file is not
// opened: closing it would drop the POSIX locks that this process holds on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}
