package events

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

// Query selects recorded events.
type Query struct {
	Since   time.Time // inclusive; zero for any
	Until   time.Time // inclusive; zero for any
	Before  int64     // an id, exclusive; zero for any
	Actions Actions
	Limit   int
}

// Log returns the newest recorded events that match, oldest first, and whether
// older ones match too. Each part of it walks an index backwards from the
// newest match, so its time grows only with the events after Until; that of [Feed.Search] does not.
func (f *Feed) Log(ctx context.Context, q Query) (found []Event, more bool, err error) {
	var first int64
	if !q.Since.IsZero() {
		if first, err = firstSince(ctx, f.db, f.server, q.Since); err != nil {
			return nil, false, err
		}
	}
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = q.Until.UnixMilli()
	}
	const newest = ` server = ? AND id >= ? AND id < ? AND at BETWEEN ? AND ? ORDER BY id DESC LIMIT ?`
	bounds := []any{f.server, first, cmp.Or(q.Before, math.MaxInt64), q.Since.UnixMilli(), until, q.Limit + 1}
	if len(q.Actions) == 0 {
		if found, err = f.query(ctx, `WHERE`+newest, bounds...); err != nil {
			return nil, false, err
		}
	}
	for _, action := range q.Actions.names() {
		part, err := f.query(ctx, `INDEXED BY events_by_action WHERE action = ? AND`+newest, append([]any{action}, bounds...)...)
		if err != nil {
			return nil, false, err
		}
		found = append(found, part...)
	}
	slices.SortFunc(found, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
	return found[max(0, len(found)-q.Limit):], len(found) > q.Limit, nil
}

// firstSince returns the id of the first event received at or after a time, or one above all if there is none.
func firstSince(ctx context.Context, db *store.DB, server string, since time.Time) (id int64, err error) {
	err = db.Read.QueryRowContext(ctx, `
		SELECT id FROM events WHERE server = ? AND received_at >= ? ORDER BY received_at, id LIMIT 1`,
		server, since.UnixMilli()).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return math.MaxInt64, nil
	}
	return id, err
}

const selectEvents = `SELECT id, received_at, at, action, payload FROM events `

func scanEvent(rows *sql.Rows) (e Event, err error) {
	var receivedAt, at int64
	err = rows.Scan(&e.ID, &receivedAt, &at, &e.Action, (*[]byte)(&e.Payload))
	e.ReceivedAt, e.At = time.UnixMilli(receivedAt), time.UnixMilli(at)
	return e, err
}

func (f *Feed) query(ctx context.Context, clause string, args ...any) ([]Event, error) {
	rows, err := f.db.Read.QueryContext(ctx, selectEvents+clause, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var events []Event
	for rows.Next() {
		e, err := scanEvent(rows)
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, rows.Err()
}

// HasNamelessChat reports whether any recorded chat is the older plugin's, which gives only a user id.
func (f *Feed) HasNamelessChat(ctx context.Context) bool {
	found, _ := f.query(ctx, `INDEXED BY events_by_action WHERE server = ? AND action = ? LIMIT 1`, f.server, plugin.EventPlayerChat)
	return len(found) > 0
}
