package history

import (
	"context"
	"database/sql"
	"time"
)

// Past either bound, which all servers share, the oldest entries go.
const (
	maxEntries    = 10_000
	maxTotalBytes = 256 << 20
)

const expireInterval = time.Hour

// Expire forgets entries as they pass the retention period, until ctx ends.
func (l *Log) Expire(ctx context.Context) {
	for {
		err := l.db.Update(ctx, func(tx *sql.Tx) error { return l.prune(ctx, tx) })
		if err != nil && ctx.Err() == nil {
			l.logger.Warn("pruning the file history", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(expireInterval):
		}
	}
}

func (l *Log) prune(ctx context.Context, tx *sql.Tx) error {
	cutoff := time.Now().AddDate(0, 0, -l.retentionDays).UnixMilli()
	_, err := tx.ExecContext(ctx, `
		DELETE FROM file_history WHERE id IN (
			SELECT id FROM (
				SELECT id, at, count(*) OVER newer AS entries, sum(size) OVER newer AS bytes
				FROM file_history INDEXED BY file_history_sizes WINDOW newer AS (ORDER BY id DESC)
			) WHERE at < ? OR entries > ? OR bytes > ?)`, cutoff, l.maxEntries, l.maxBytes)
	return err
}
