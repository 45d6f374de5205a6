package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// A Cause is why the store lacks some rows.
type Cause string

// The causes. Their values are stored.
const (
	Expired     Cause = "expired"
	Crowded     Cause = "crowded"
	NotRecorded Cause = "not recorded"
)

var explanations = map[Cause]string{
	Expired:     "deleted as older than retentionDays",
	Crowded:     "deleted to keep the store within maxStoreMB",
	NotRecorded: "left out while recording was off",
}

// A Loss is all the rows of one kind that the store lacks for one cause.
type Loss struct {
	Server string
	// Kind is stored, and shown as what was lost, such as "audit entries".
	Kind        string
	Cause       Cause
	Count       int64
	First, Last time.Time
}

// Add counts one more row, which was of the given time.
func (l *Loss) Add(at time.Time) {
	if l.Count == 0 || at.Before(l.First) {
		l.First = at
	}
	if at.After(l.Last) {
		l.Last = at
	}
	l.Count++
}

// Overlaps reports whether a read between two times may have missed a row. A zero time is no bound.
func (l Loss) Overlaps(since, until time.Time) bool {
	return !l.Last.Before(since) && (until.IsZero() || !l.First.After(until))
}

// String is a sentence for the reader who misses the rows.
func (l Loss) String() string {
	return fmt.Sprintf("Missing: %s from %s to %s, %d in all, %s.",
		l.Kind, l.First.UTC().Format(time.RFC3339), l.Last.UTC().Format(time.RFC3339), l.Count, explanations[l.Cause])
}

// Record adds the loss to those before it, in the transaction that causes it.
func (l Loss) Record(ctx context.Context, tx *sql.Tx) error {
	if l.Count == 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO dropped (server, kind, cause, count, first_at, last_at) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET
			count = count + excluded.count, first_at = min(first_at, excluded.first_at), last_at = max(last_at, excluded.last_at)`,
		l.Server, l.Kind, l.Cause, l.Count, l.First.UnixMilli(), l.Last.UnixMilli())
	return err
}

// Losses returns what the store lacks of a server's rows, or with no server of the audit log's.
func (db *DB) Losses(ctx context.Context, server string) ([]Loss, error) {
	rows, err := db.Read.QueryContext(ctx, `SELECT kind, cause, count, first_at, last_at FROM dropped WHERE server = ?`, server)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var losses []Loss
	for rows.Next() {
		var first, last int64
		loss := Loss{Server: server}
		if err := rows.Scan(&loss.Kind, &loss.Cause, &loss.Count, &first, &last); err != nil {
			return nil, err
		}
		loss.First, loss.Last = time.UnixMilli(first), time.UnixMilli(last)
		losses = append(losses, loss)
	}
	return losses, rows.Err()
}
