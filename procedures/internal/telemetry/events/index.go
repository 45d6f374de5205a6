package events

import (
	"context"
	"database/sql"
	"math"
	"slices"
	"time"
)

// The search index is made of segments. Each covers a range of ids, and lists for
// each term which of those events have it. Recording never waits for the index:
// Index makes segments afterwards, and a search reads through what none covers.

const (
	indexInterval = 2 * time.Second
	// indexRetry is long, because a segment is made in full before it turns out that the store cannot take it.
	indexRetry = time.Minute
)

// indexLimits shape the segments.
type indexLimits struct {
	// tail is how many of the newest events are worth a segment.
	tail int
	// events and bytes bound a segment, and so the memory that making one takes.
	events, bytes int
	// scanTime is how long a search may read through events that no segment covers.
	scanTime time.Duration
}

var usualLimits = indexLimits{tail: 64, events: 1 << 17, bytes: 12 << 20, scanTime: 30 * time.Second}

// A span is the ids from first to last.
type span struct{ first, last int64 }

type segment struct {
	span
	id               int64
	events           int
	earliest, latest int64
	filled           bool
}

// readSegments returns the server's segments that reach into a span, newest first.
func (f *Feed) readSegments(ctx context.Context, from querier, within span) ([]segment, error) {
	rows, err := from.QueryContext(ctx, `
		SELECT id, first_id, last_id, events, earliest, latest, filled FROM search_segments
		WHERE server = ? AND last_id >= ? AND first_id <= ? AND ready ORDER BY last_id DESC`, f.server, within.first, within.last)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var segments []segment
	for rows.Next() {
		var s segment
		if err := rows.Scan(&s.id, &s.first, &s.last, &s.events, &s.earliest, &s.latest, &s.filled); err != nil {
			return nil, err
		}
		segments = append(segments, s)
	}
	return segments, rows.Err()
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// keepIndexed waits before it starts, so that a process which serves one call does none of this.
func (c *Collector) keepIndexed(ctx context.Context) {
	for wait := indexInterval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		err := c.feed.Index(ctx, c.screen)
		if err != nil && wait != indexRetry && ctx.Err() == nil {
			c.log.Warn("cannot index the events, so searches are slower", "error", err)
		}
		if wait = indexInterval; err != nil {
			wait = indexRetry
		}
	}
}

// Index brings the search index up to date, and returns when it is. One call may run at a time.
func (f *Feed) Index(ctx context.Context, screen Screen) error {
	for {
		next, found, err := f.nextToIndex(ctx)
		if err != nil || !found {
			return err
		}
		d, err := f.draftSegment(ctx, screen, next)
		if err != nil {
			return err
		}
		if err := f.storeSegment(ctx, d); err != nil {
			return err
		}
	}
}

// nextToIndex finds the newest events that no segment covers. Their span takes in
// the segments before it that are no larger, so that there are always few.
func (f *Feed) nextToIndex(ctx context.Context) (next span, found bool, err error) {
	segments, err := f.readSegments(ctx, f.db.Read, span{0, math.MaxInt64})
	if err != nil {
		return span{}, false, err
	}
	segments = append(segments, segment{filled: true}) // stands before the first id
	next, least := span{last: math.MaxInt64}, f.limits.tail
	for i, older := range segments {
		var count int
		if next.first = older.last + 1; next.first <= next.last {
			if count, err = f.count(ctx, next, f.limits.events); err != nil {
				return span{}, false, err
			}
		}
		if count < least {
			next.last, least = older.first-1, 1
			continue
		}
		for _, s := range segments[i:] {
			if s.filled || s.events > count || s.events+count > f.limits.events {
				break
			}
			next.first, count = s.first, count+s.events
		}
		return next, true, nil
	}
	return span{}, false, nil
}

// count returns how many events a span has, but no more than most.
func (f *Feed) count(ctx context.Context, within span, most int) (count int, err error) {
	err = f.db.Read.QueryRowContext(ctx, countEvents, f.server, within.first, within.last, most).Scan(&count)
	return count, err
}

const countEvents = `SELECT count(*) FROM (SELECT 1 FROM events WHERE server = ? AND id BETWEEN ? AND ? LIMIT ?)`

// termBatch keeps each write short, so that it holds up no event.
const termBatch = 500

// storeSegment puts a draft in the place of the segments that it reaches into.
// Those go first, so that the store never holds both.
func (f *Feed) storeSegment(ctx context.Context, d *draft) error {
	err := f.db.Update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `
			DELETE FROM search_segments WHERE server = ? AND (NOT ready OR last_id >= ? AND first_id <= ?)`, f.server, d.first, d.last)
		if err != nil || d.events == 0 {
			return err
		}
		return tx.QueryRowContext(ctx, `
			INSERT INTO search_segments (server, first_id, last_id, events, earliest, latest, filled) VALUES (?, ?, ?, ?, ?, ?, ?)
			RETURNING id`, f.server, d.first, d.last, d.events, d.earliest, d.latest, d.filled).Scan(&d.id)
	})
	if err != nil || d.events == 0 {
		return err
	}
	for batch := range slices.Chunk(d.terms(), termBatch) {
		if err := f.db.Update(ctx, func(tx *sql.Tx) error { return d.insert(ctx, tx, batch) }); err != nil {
			return err
		}
	}
	return f.db.Update(ctx, func(tx *sql.Tx) error {
		// Some of its events may have been deleted while it was made.
		_, err := tx.ExecContext(ctx, `UPDATE search_segments SET ready = 1, deleted = events - (`+countEvents+`) WHERE id = ?`,
			f.server, d.first, d.last, d.events, d.id)
		if err != nil {
			return err
		}
		return dropStaleSegments(ctx, tx)
	})
}

// unindex tells the index of deleted events, given by server. A segment cannot
// change, so once it has lost a quarter of its events it goes, and is made anew.
func unindex(ctx context.Context, tx *sql.Tx, deleted map[string][]int64) error {
	for server, ids := range deleted {
		_, err := tx.ExecContext(ctx, `
			UPDATE search_segments SET deleted = deleted + (SELECT count(*) FROM json_each(?) WHERE value BETWEEN first_id AND last_id)
			WHERE server = ? AND last_id >= ? AND first_id <= ?`, string(encode(ids)), server, slices.Min(ids), slices.Max(ids))
		if err != nil {
			return err
		}
	}
	return dropStaleSegments(ctx, tx)
}

func dropStaleSegments(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM search_segments WHERE ready AND deleted * 4 >= events`)
	return err
}
