package history

import (
	"context"
	"database/sql"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

// rowOverhead is about what an entry takes besides its contents.
const rowOverhead = 300

// Holders is a [store.Census]. The history of all servers is one holder, which
// never gives up its newest entry.
func Holders(ctx context.Context, db *store.DB) ([]store.Holder, error) {
	all := store.Holder{DropOldest: func(ctx context.Context) (freed int64, err error) {
		err = db.Update(ctx, func(tx *sql.Tx) error {
			var oldest int64
			err := tx.QueryRowContext(ctx, `
				WITH oldest AS (SELECT min(id) AS id FROM file_history)
				SELECT coalesce(min(id), 0), coalesce(sum(size + ?), 0) FROM file_history
				WHERE (id IN oldest OR part_of IN oldest) AND (SELECT id FROM oldest) < (SELECT max(id) FROM file_history WHERE part_of IS NULL)`,
				rowOverhead).Scan(&oldest, &freed)
			if err == nil {
				_, err = tx.ExecContext(ctx, `DELETE FROM file_history WHERE id = ?`, oldest)
			}
			return err
		})
		return freed, err
	}}
	err := db.Read.QueryRowContext(ctx, `SELECT coalesce(sum(size + ?), 0) FROM file_history INDEXED BY file_history_sizes`, rowOverhead).Scan(&all.Bytes)
	return []store.Holder{all}, err
}
