package history

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// undoing travels in the context from [Log.Undo], through the workspace, to [Log.Record].
type undoing struct{ id, recorded int64 }

type undoKey struct{}

// Undone is the outcome of an undo.
type Undone struct {
	Path    string `json:"path"`
	Deleted bool   `json:"deleted" jsonschema_description:"The change had created the file, so it is gone again."`
	UndoID  int64  `json:"undoId" jsonschema_description:"The entry of this undo; undo that to redo the change."`
}

// Undo puts a file back as it was before the change id, unless it has changed
// since.
func (l *Log) Undo(ctx context.Context, files *workspace.Workspace, id int64) (Undone, error) {
	var path, action, left string
	before := &workspace.Content{}
	err := l.db.Read.QueryRowContext(ctx,
		`SELECT path, action, after_hash, mode, before FROM file_history WHERE server = ? AND id = ?`, l.server, id,
	).Scan(&path, &action, &left, &before.Mode, &before.Data)
	if errors.Is(err, sql.ErrNoRows) {
		return Undone{}, NotFound(id)
	} else if err != nil {
		return Undone{}, err
	}
	if action == created {
		before = nil
	}
	p, err := files.Resolve("", path)
	if err != nil {
		return Undone{}, err
	}
	undo := &undoing{id: id}
	err = p.Update(context.WithValue(ctx, undoKey{}, undo), func(now *workspace.Content) (*workspace.Content, error) {
		if Version(now) != left {
			return nil, router.Errorf(router.Conflict, "%s has changed since entry %d, so undoing it would lose newer work; undo the later changes first", path, id)
		}
		return before, nil
	})
	return Undone{p.Abs, before == nil, undo.recorded}, err
}

// NotFound is the error for an id that names no entry.
func NotFound(id int64) error {
	return router.Errorf(router.NotFound, "id: this server's history has no entry %d; it may have expired", id)
}
