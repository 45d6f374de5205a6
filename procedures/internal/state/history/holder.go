package history

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

// rowOverhead is about what an entry takes besides its contents.
const rowOverhead = 300

// Holders is a [store.Census]. The history of all servers is one holder, which
// never gives up its newest entry.
func Holders(ctx context.Context, db *store.DB) ([]store.Holder, error) {
	all := store.Holder{DropOldest: func(ctx context.Context) (freed int64, err error) {
		err = db.Write.QueryRowContext(ctx, `
			DELETE FROM file_history WHERE id = (SELECT min(id) FROM file_history) AND id < (SELECT max(id) FROM file_history)
			RETURNING size + ?`, rowOverhead).Scan(&freed)
		if errors.Is(err, sql.ErrNoRows) {
			return 0, nil
		}
		return freed, err
	}}
	err := db.Read.QueryRowContext(ctx, `SELECT coalesce(sum(size + ?), 0) FROM file_history INDEXED BY file_history_sizes`, rowOverhead).Scan(&all.Bytes)
	return []store.Holder{all}, err
}
