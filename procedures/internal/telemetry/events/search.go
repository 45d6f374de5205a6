package events

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"
	"time"
)

// A Page is the newest events that a search selects, oldest first.
type Page struct {
	Events []Event
	// Before is the Query.Before of the next page, or 0 if this is the last.
	Before int64
	// Unfinished means that time ran out among events that are not indexed yet. The
	// page may then be short, and it is not known whether the next has anything.
	Unfinished bool
}

// Search returns the recorded events that both a query and a filter select.
func (f *Feed) Search(ctx context.Context, q Query, filter Filter) (Page, error) {
	if filter.empty() && q.Until.IsZero() {
		found, more, err := f.Log(ctx, q)
		if more {
			return Page{Events: found, Before: found[0].ID}, err
		}
		return Page{Events: found}, err
	}
	within := span{1, cmp.Or(q.Before, math.MaxInt64) - 1}
	if !q.Since.IsZero() {
		var err error
		if within.first, err = firstSince(ctx, f.db, f.server, q.Since); err != nil {
			return Page{}, err
		}
	}
	// In one transaction, no segment is replaced while it is read.
	tx, err := f.db.Read.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return Page{}, err
	}
	defer func() { _ = tx.Rollback() }()

	filter.Text = fold(filter.Text)
	s := &search{feed: f, tx: tx, query: q, filter: filter, needs: needs(q.Actions, filter), until: math.MaxInt64}
	if !q.Until.IsZero() {
		s.until = q.Until.UnixMilli()
	}
	scanTime := f.limits.scanTime
	if end, limited := ctx.Deadline(); limited { // the call may have more searches to make
		scanTime = min(scanTime, time.Until(end)/2)
	}
	s.deadline = time.Now().Add(scanTime)
	if err := s.run(ctx, within); !errors.Is(err, errPageEnded) && err != nil {
		return Page{}, cmp.Or(ctx.Err(), err)
	}
	slices.Reverse(s.page.Events)
	return s.page, nil
}

var errPageEnded = errors.New("the page has ended")

// A search goes through the ids from the newest, until its page ends.
type search struct {
	feed     *Feed
	tx       *sql.Tx
	query    Query
	filter   Filter
	needs    []need
	until    int64
	deadline time.Time

	readTerms, readEvents *sql.Stmt
	spare                 bitmap
	page                  Page
}

func (s *search) run(ctx context.Context, within span) (err error) {
	segments, err := s.feed.readSegments(ctx, s.tx, within)
	if err != nil {
		return err
	}
	if s.readTerms, err = s.tx.PrepareContext(ctx, `SELECT places FROM search_terms WHERE key BETWEEN ? AND ?`); err != nil {
		return err
	}
	s.readEvents, err = s.tx.PrepareContext(ctx, selectEvents+`WHERE server = ? AND id BETWEEN ? AND ? AND at BETWEEN ? AND ? ORDER BY id DESC`)
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // as in Feed.insert
	for _, seg := range segments {
		if err := s.scan(ctx, span{seg.last + 1, within.last}); err != nil {
			return err
		}
		if err := s.lookUp(ctx, seg, within); err != nil {
			return err
		}
		within.last = seg.first - 1
	}
	return s.scan(ctx, within)
}

// scan reads and checks each event of a span. In a long one, it gives up at the deadline.
func (s *search) scan(ctx context.Context, within span) error {
	if within.first > within.last {
		return nil
	}
	rows, err := s.readEvents.QueryContext(ctx, s.feed.server, within.first, within.last, s.query.Since.UnixMilli(), s.until)
	if err != nil {
		return err
	}
	defer rows.Close()
	for read := 1; rows.Next(); read++ {
		e, err := scanEvent(rows)
		if err != nil {
			return err
		}
		if s.query.Actions.Match(e) && s.filter.match(e) {
			if len(s.page.Events) == s.query.Limit {
				s.page.Before = s.page.Events[s.query.Limit-1].ID
				return errPageEnded
			}
			s.page.Events = append(s.page.Events, e)
		}
		if read%blockPlaces == 0 && time.Now().After(s.deadline) {
			s.page.Before, s.page.Unfinished = e.ID, true
			return errPageEnded
		}
	}
	return rows.Err()
}
