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
	_, err := tx.ExecContext(ctx, `
		DELETE FROM file_history WHERE id IN (
			SELECT id FROM (
				SELECT id, count(*) OVER newer AS entries, sum(size) OVER newer AS bytes
				FROM file_history INDEXED BY file_history_sizes WINDOW newer AS (ORDER BY id DESC)
			) WHERE entries > ? OR bytes > ?)`, l.maxEntries, l.maxBytes)
	return err
}
