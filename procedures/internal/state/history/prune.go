package history

import (
	"context"
	"database/sql"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

// Past any bound, which all servers share, the oldest entries go.
const (
	maxEntries    = 10_000
	maxTotalBytes = 256 << 20
	// maxSpooledBytes bounds the earlier files of packages, which are not in the database.
	maxSpooledBytes = 2 << 30
)

// Prune forgets every server's changes from before cutoff.
func Prune(ctx context.Context, db *store.DB, cutoff time.Time) error {
	_, err := db.Write.ExecContext(ctx, `DELETE FROM file_history INDEXED BY file_history_sizes WHERE at < ?`, cutoff.UnixMilli())
	return err
}

// trim forgets the oldest changes until the rest are within bounds.
func (l *Log) trim(ctx context.Context, tx *sql.Tx) error {
	var entries, bytes int
	err := tx.QueryRowContext(ctx, `SELECT count(*), coalesce(sum(size), 0) FROM file_history INDEXED BY file_history_sizes`).Scan(&entries, &bytes)
	if err != nil || entries <= l.maxEntries && bytes <= l.maxBytes {
		return err
	}
	// From the old end, so that the search stops at the last entry that must go.
	_, err = tx.ExecContext(ctx, `
		DELETE FROM file_history WHERE id <= (
			SELECT id FROM (
				SELECT id, count(*) OVER older AS entries, sum(size) OVER older AS bytes
				FROM file_history INDEXED BY file_history_sizes WINDOW older AS (ORDER BY id ROWS UNBOUNDED PRECEDING)
			) WHERE entries >= ? AND bytes >= ? LIMIT 1)`, entries-l.maxEntries, bytes-l.maxBytes)
	return err
}
