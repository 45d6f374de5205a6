package audit

import (
	"context"
	"database/sql"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

const (
	// dropBatch keeps each delete short, so that it holds up no call.
	dropBatch = 500
	// rowOverhead is about what an entry takes besides its JSON, with its indexes.
	rowOverhead = 100
)

func (l *Log) prune(ctx context.Context) error {
	cutoff := time.Now().AddDate(0, 0, -l.options.RetentionDays)
	for {
		if freed, err := drop(ctx, l.db, store.Expired, `WHERE at < ?`, cutoff.UnixMilli()); freed == 0 || err != nil {
			return err
		}
	}
}

// Holders is a [store.Census]. The whole log is one holder.
func Holders(ctx context.Context, db *store.DB) ([]store.Holder, error) {
	log := store.Holder{DropOldest: func(ctx context.Context) (int64, error) { return drop(ctx, db, store.Crowded, `ORDER BY id`) }}
	err := db.Read.QueryRowContext(ctx, `SELECT coalesce(sum(octet_length(entry) + ?), 0) FROM audit`, rowOverhead).Scan(&log.Bytes)
	return []store.Holder{log}, err
}

// drop deletes a batch of the entries that a clause selects, and records that they are missing.
func drop(ctx context.Context, db *store.DB, cause store.Cause, clause string, args ...any) (freed int64, err error) {
	err = db.Update(ctx, func(tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx, `
			DELETE FROM audit WHERE id IN (SELECT id FROM audit `+clause+` LIMIT ?) RETURNING at, octet_length(entry)`, append(args, dropBatch)...)
		if err != nil {
			return err
		}
		defer rows.Close()
		loss := store.Loss{Kind: "audit entries", Cause: cause}
		for rows.Next() {
			var at, size int64
			if err := rows.Scan(&at, &size); err != nil {
				return err
			}
			loss.Add(time.UnixMilli(at))
			freed += size + rowOverhead
		}
		if err := rows.Err(); err != nil {
			return err
		}
		return loss.Record(ctx, tx)
	})
	return freed, err
}

// Missing returns what has been deleted from the old end of the log.
func (l *Log) Missing(ctx context.Context) ([]store.Loss, error) { return l.db.Losses(ctx, "") }
