// Package history keeps the earlier version of each file that a workspace
// changes, with who changed it and a diff, and restores it on request.
package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"log/slog"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// What a change did to its file.
const (
	created = "created"
	updated = "updated"
	deleted = "deleted"
)

// A Log is the file history of one game server.
type Log struct {
	db     *store.DB
	server string
	logger *slog.Logger

	maxEntries, maxBytes int
}

// New returns the history of the named server.
func New(db *store.DB, server string, logger *slog.Logger) *Log {
	return &Log{db, server, logger, maxEntries, maxTotalBytes}
}

// Version stamps the content of a file. It is empty if there is no file.
func Version(content *workspace.Content) string {
	if content == nil {
		return ""
	}
	sum := sha256.Sum256(content.Data)
	return hex.EncodeToString(sum[:16])
}

// Record is a [workspace.Journal].
func (l *Log) Record(ctx context.Context, change workspace.Change) (retract func(), err error) {
	// A rollback must go through after its caller has hung up.
	ctx = context.WithoutCancel(ctx)
	entry := describe(ctx, change)
	before := cmp.Or(change.Before, &workspace.Content{})
	err = l.db.Update(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `
			INSERT INTO file_history (server, at, path, action, procedure, who, device, undoes,
				after_hash, size, binary, diff_cut, diff, mode, before)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
			l.server, entry.At.UnixMilli(), entry.Path, entry.Action, entry.Procedure, entry.Who, entry.Device, entry.Undoes,
			Version(change.After), len(entry.Diff)+len(before.Data), entry.Binary, entry.DiffTruncated, entry.Diff, before.Mode, before.Data,
		).Scan(&entry.ID)
		if err != nil {
			return err
		}
		return l.trim(ctx, tx)
	})
	if err != nil {
		l.logger.Error("recording a file change", "path", entry.Path, "error", err)
		return nil, &router.Error{Code: router.ServiceUnavailable, Cause: err,
			Message: entry.Path + " was not changed, because its history cannot be written: check that dataDir is writable and has space"}
	}
	if undo, ok := ctx.Value(undoKey{}).(*undoing); ok {
		undo.recorded = entry.ID
	}
	audit.NoteFileChange(ctx, entry.ID, entry.Path)
	return func() {
		if _, err := l.db.Write.ExecContext(ctx, `DELETE FROM file_history WHERE id = ?`, entry.ID); err != nil {
			l.logger.Error("retracting a file change", "path", entry.Path, "error", err)
		}
	}, nil
}

func describe(ctx context.Context, change workspace.Change) Entry {
	caller, _ := router.CallerFrom(ctx)
	entry := Entry{At: time.Now(), Path: change.Path.Abs, Action: updated, Who: caller.Name, Device: caller.Device}
	if procedure := router.ProcedureFrom(ctx); procedure != nil {
		entry.Procedure = procedure.Path()
	}
	if undo, ok := ctx.Value(undoKey{}).(*undoing); ok {
		entry.Undoes = undo.id
	}
	if change.Before == nil {
		entry.Action = created
	} else if change.After == nil {
		entry.Action = deleted
	}
	before, after := change.Before.Bytes(), change.After.Bytes()
	entry.Binary = textfile.Check(before) != nil || textfile.Check(after) != nil
	if !entry.Binary && !change.NoDiff {
		entry.Diff, entry.DiffTruncated = textfile.Clip(textfile.Diff(change.Path.Rel(), string(before), string(after)), textfile.MaxDiffBytes)
	}
	if cfgfile.HasExtension(entry.Path) { // the store keeps earlier versions, but not a password just set
		entry.Diff = secret.Mask{}.CfgDiff(entry.Diff)
	}
	return entry
}
