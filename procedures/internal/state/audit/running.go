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
		noted, audited := ctx.Value(notesKey{}).(*notes)
		if audited && isRecorded(call.Procedure) && call.Caller.ID != "" && call.Procedure.Allows(call.Caller) == nil {
			// If the store cannot be written, the call's entry will fail too, and say so.
			if id, err := l.begin(ctx, call, noted); err == nil {
				note(ctx, func(n *notes) { n.runningID = id })
			}
		}
		return next(ctx, call)
	}
}

func (l *Log) begin(ctx context.Context, call *router.Call, noted *notes) (id int64, err error) {
	entry, _ := l.describeInput(call, noted)
	entry.judge(nil, errCutShort)
	row, err := l.rowOf(ctx, entry)
	if err != nil {
		return 0, err
	}
	return l.keep(ctx, step{Row: row}, true)
}

// adoptOrphans moves into the log the calls that other processes never ended.
// Only one process runs calls at a time, so those processes are gone.
func (l *Log) adoptOrphans(ctx context.Context) error {
	l.journal.mu.Lock()
	defer l.journal.mu.Unlock()
	defer l.wakeWatchers()
	if err := l.save(ctx); err != nil {
		return err
	}
	return l.db.Update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO audit (`+columns+`) SELECT `+columns+` FROM running_calls WHERE process != ? ORDER BY id`, l.process)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM running_calls WHERE process != ?`, l.process)
		return err
	})
}
