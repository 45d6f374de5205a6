package audit

import (
	"context"
	"database/sql"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var errCutShort = router.Errorf(router.Timeout, "the process that ran this call was killed before it ended")

// WriteAhead stores a mutation before it runs, so that it is on record even if
// it kills the process. It belongs inside [Log.Middleware] and any rate limit.
func (l *Log) WriteAhead(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		if call.Procedure.Kind() == router.KindMutation && call.Caller.ID != "" && call.Procedure.Allows(call.Caller) == nil {
			// If the store cannot be written, the call's entry will fail too, and say so.
			if id, err := l.begin(ctx, call); err == nil {
				note(ctx, func(n *notes) { n.runningID = id })
			}
		}
		return next(ctx, call)
	}
}

func (l *Log) begin(ctx context.Context, call *router.Call) (id int64, err error) {
	ctx, cancel := patiently(ctx)
	defer cancel()
	entry := l.describe(call, &notes{caller: call.Caller}, nil, errCutShort)
	entry.KeyName = l.directory.KeyName(ctx, entry.Device)
	row, err := entry.row()
	if err != nil {
		return 0, err
	}
	err = l.db.Write.QueryRowContext(ctx, `INSERT INTO running_calls (`+columns+`, process) VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		append(row, l.process)...).Scan(&id)
	return id, err
}

// adoptOrphans moves into the log the calls that other processes never ended.
// Only one process runs calls at a time, so those processes are gone.
func (l *Log) adoptOrphans(ctx context.Context) error {
	return l.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO audit (`+columns+`) SELECT `+columns+` FROM running_calls WHERE process != ? ORDER BY id`, l.process)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM running_calls WHERE process != ?`, l.process)
		return err
	})
}
