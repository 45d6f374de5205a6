// Package history stores each change that is made to a server's files: who made
// it, a diff, and the earlier version of each file.
package history

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// What a change did to a file.
const (
	Created = "created"
	Updated = "updated"
	Deleted = "deleted"
)

const largeFileBytes = 8 << 20

// A Log is the file history of one game server.
type Log struct {
	db     *store.DB
	server string
	logger *slog.Logger

	maxEntries, maxBytes int
	maxSpooled           int64
}

// New returns the history of the named server.
func New(db *store.DB, server string, logger *slog.Logger) *Log {
	return &Log{db, server, logger, maxEntries, maxTotalBytes, maxSpooledBytes}
}

// A Change is a set of files that are changed together.
type Change struct {
	Token  string // unique; [Log.Retract] takes it
	Undoes int64
	Files  []File

	// Only a package's change has these. Spooled is the size of its earlier files, which its caller keeps.
	Receipt *Receipt
	Spooled int64
}

// A File is what is stored of one file of a change.
type File struct {
	Path   string
	Action string
	Before []byte
	// Spooled is the earlier version's stamp, in place of Before, in a package's change.
	Spooled string
	Mode    fs.FileMode // of the earlier version
	Left    string      // the version that the change leaves; empty for no file
	Diff
}

// Record stores a change that is about to be made, and returns its id.
func (l *Log) Record(ctx context.Context, change Change) (id int64, err error) {
	err = l.db.Update(ctx, func(tx *sql.Tx) error {
		if id, err = l.insert(ctx, tx, change); err != nil {
			return err
		}
		if err := l.insertReceipt(ctx, tx, id, change); err != nil {
			return err
		}
		if err := l.trim(ctx, tx); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `SELECT id FROM file_history WHERE id = ?`, id).Scan(&id)
	})
	first := change.Files[0].Path
	switch {
	case errors.Is(err, ErrReceiptChanged):
		return 0, err
	case errors.Is(err, sql.ErrNoRows):
		return 0, router.Errorf(router.PayloadTooLarge, "nothing was changed, because the change could not be undone: the history holds at most %d files and %d MiB",
			l.maxEntries, l.maxBytes>>20)
	case err != nil:
		l.logger.Error("recording a file change", "path", first, "error", err)
		return 0, &router.Error{Code: router.ServiceUnavailable, Cause: err,
			Message: first + " was not changed, because its history cannot be written: check that dataDir is writable and has space"}
	}
	return id, nil
}

func (l *Log) insert(ctx context.Context, tx *sql.Tx, change Change) (id int64, err error) {
	caller, _ := router.CallerFrom(ctx)
	var procedure string
	if p := router.ProcedureFrom(ctx); p != nil {
		procedure = p.Path()
	}
	at := time.Now().UnixMilli()
	for _, file := range change.Files {
		if len(file.Before) > largeFileBytes {
			debug.FreeOSMemory() // SQLite copies it twice, and cannot reuse what Go's heap has finished with
		}
		var row int64
		err := tx.QueryRowContext(ctx, `
			INSERT INTO file_history (part_of, token, server, at, path, action, procedure, who, device, undoes,
				after_hash, size, binary, diff_cut, diff, mode, before, before_hash)
			VALUES (nullif(?1, 0), iif(?1 = 0, ?2, NULL), ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18) RETURNING id`,
			id, change.Token, l.server, at, file.Path, file.Action, procedure, caller.Name, caller.Device, change.Undoes,
			file.Left, len(file.Text)+len(file.Before), file.Binary, file.Truncated, file.Text, file.Mode, file.Before, file.Spooled,
		).Scan(&row)
		if err != nil {
			return 0, err
		}
		if id == 0 {
			id = row
		}
	}
	return id, nil
}

// Retract forgets a change that was not made after all. If that fails, the
// entry stays, and is listed as one that cannot be undone.
func (l *Log) Retract(ctx context.Context, token string) {
	if _, err := l.db.Write.ExecContext(ctx, `DELETE FROM file_history WHERE token = ?`, token); err != nil {
		l.logger.Error("retracting a file change", "error", err)
	}
}
