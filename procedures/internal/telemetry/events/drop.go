package events

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

const (
	// pruneBatch keeps each delete short, so that it holds up no event.
	pruneBatch = 2000
	// rowOverhead is about what an event takes besides its payload, with its indexes.
	rowOverhead = 100
)

// Prune deletes the events and trends from before a time, and the pauses and bans
// that ended before it, also those of servers that have left the config.
func Prune(ctx context.Context, db *store.DB, before time.Time) error {
	for full := true; full; {
		batch, err := drop(ctx, db, store.Expired, `
			INDEXED BY events_by_time WHERE server IN (SELECT server FROM feeds) AND received_at < ?`, before.UnixMilli())
		if err != nil {
			return err
		}
		full = batch.count == pruneBatch
	}
	_, err := db.Write.ExecContext(ctx, `
		DELETE FROM trends WHERE minute < ?1 / 60000;
		DELETE FROM pauses WHERE to_at < ?1;
		DELETE FROM bans WHERE minutes > 0 AND at + minutes * 60000 < ?1`, before.UnixMilli())
	return err
}

// A pile is one server's stored events of one kind.
type pile struct {
	server, kind string
	actions      []string
	bytes        int64
	firstID      int64
}

// Holders is a [store.Census]. Each server has a holder for each kind of event.
func Holders(ctx context.Context, db *store.DB) ([]store.Holder, error) {
	piles, err := measure(ctx, db)
	var holders []store.Holder
	for _, p := range piles {
		holders = append(holders, store.Holder{
			Bytes: p.bytes, Noisy: p.kind != peopleKind,
			DropOldest: func(ctx context.Context) (int64, error) {
				// The + keeps SQLite on the order of ids, where it can stop after one batch.
				batch, err := drop(ctx, db, store.Crowded, `
					WHERE server = ? AND id >= ? AND +action IN (SELECT value FROM json_each(?)) ORDER BY id`,
					p.server, p.firstID, string(encode(p.actions)))
				p.firstID = max(p.firstID, batch.lastID)
				return batch.bytes, err
			},
		})
	}
	return holders, err
}

func measure(ctx context.Context, db *store.DB) ([]pile, error) {
	rows, err := db.Read.QueryContext(ctx, `
		SELECT server, action, sum(octet_length(payload) + ?), min(id) FROM events GROUP BY server, action`, rowOverhead)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var piles []pile
	for rows.Next() {
		var (
			server, action string
			bytes, firstID int64
		)
		if err := rows.Scan(&server, &action, &bytes, &firstID); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(piles, func(p pile) bool { return p.server == server && p.kind == kindOf(action) })
		if i < 0 {
			i, piles = len(piles), append(piles, pile{server: server, kind: kindOf(action), firstID: firstID})
		}
		p := &piles[i]
		p.actions, p.bytes, p.firstID = append(p.actions, action), p.bytes+bytes, min(p.firstID, firstID)
	}
	return piles, rows.Err()
}

type droppedBatch struct{ count, bytes, lastID int64 }

// drop deletes a batch of the events that a clause selects, and records that they are missing.
func drop(ctx context.Context, db *store.DB, cause store.Cause, clause string, args ...any) (batch droppedBatch, err error) {
	err = db.Update(ctx, func(tx *sql.Tx) error {
		rows, err := tx.QueryContext(ctx, `
			DELETE FROM events WHERE (server, id) IN (SELECT server, id FROM events `+clause+` LIMIT ?)
			RETURNING server, id, at, action, octet_length(payload)`, append(args, pruneBatch)...)
		if err != nil {
			return err
		}
		defer rows.Close()
		lost, deleted := losses{cause: cause}, map[string][]int64{}
		for rows.Next() {
			var (
				server, action string
				id, at, size   int64
			)
			if err := rows.Scan(&server, &id, &at, &action, &size); err != nil {
				return err
			}
			lost.add(server, action, time.UnixMilli(at))
			deleted[server] = append(deleted[server], id)
			batch = droppedBatch{batch.count + 1, batch.bytes + size + rowOverhead, max(batch.lastID, id)}
		}
		if err := rows.Err(); err != nil {
			return err
		}
		if err := unindex(ctx, tx, deleted); err != nil {
			return err
		}
		return lost.record(ctx, tx)
	})
	return batch, err
}

// losses adds up, by server and kind, events that the store will lack for one cause.
type losses struct {
	cause store.Cause
	all   []store.Loss
}

func (l *losses) add(server, action string, at time.Time) {
	kind := kindOf(action)
	i := slices.IndexFunc(l.all, func(loss store.Loss) bool { return loss.Server == server && loss.Kind == kind })
	if i < 0 {
		i, l.all = len(l.all), append(l.all, store.Loss{Server: server, Kind: kind, Cause: l.cause})
	}
	l.all[i].Add(at)
}

func (l *losses) record(ctx context.Context, tx *sql.Tx) error {
	for _, loss := range l.all {
		if err := loss.Record(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// Missing returns what the store lacks of the events that a query could match.
func (f *Feed) Missing(ctx context.Context, q Query) ([]store.Loss, error) {
	all, err := f.db.Losses(ctx, f.server)
	return slices.DeleteFunc(all, func(loss store.Loss) bool {
		return !q.Actions.touch(loss.Kind) || !loss.Overlaps(q.Since, q.Until)
	}), err
}
