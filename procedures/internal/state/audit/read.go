package audit

import (
	"context"
	"encoding/json"
	"iter"
	"strings"
	"time"
)

const (
	watchBatch = 200
	// pollInterval finds the entries that other processes write, which wake no one here.
	pollInterval = 2 * time.Second
)

// A Reader is whom entries are shown to.
type Reader struct {
	AccountID string
	// An admin sees every entry. Others see their own, and what anyone was
	// allowed to do on a game server with one of Procedures.
	Admin      bool
	Procedures []string
}

// view returns what the reader may see of an entry.
func (r Reader) view(entry Entry) Entry {
	if r.Admin {
		return entry
	}
	if entry.accountID != r.AccountID {
		entry.Address = ""
	}
	// Anyone can have any text recorded, and would learn from its mask that they had guessed a secret.
	if entry.Outcome == Refused {
		entry.Input = nil
	} else if entry.Outcome == Errored || entry.Server == "" {
		entry.Input, entry.Reason = nil, ""
	}
	return entry
}

// A Filter narrows a list. An empty field matches all.
type Filter struct {
	Account, Server, Procedure string
	Outcome                    Outcome
}

// A Page is a part of the log, newest first.
type Page struct {
	Entries []Entry
	More    bool
	// Latest is where to start [Log.Watch] so as to miss nothing after this page.
	Latest int64
}

// List returns up to limit entries older than the id before, or the newest if that is 0.
func (l *Log) List(ctx context.Context, reader Reader, filter Filter, before int64, limit int) (Page, error) {
	latest, err := l.Latest(ctx)
	if err != nil {
		return Page{}, err
	}
	if before == 0 {
		before = latest + 1
	}
	entries, err := l.query(ctx, reader, `
		id < ? AND ? COLLATE NOCASE IN ('', account) AND ? IN ('', server) AND ? IN ('', procedure) AND ? IN ('', outcome)
		ORDER BY id DESC LIMIT ?`, before, filter.Account, filter.Server, filter.Procedure, filter.Outcome, limit+1)
	return Page{Entries: entries[:min(len(entries), limit)], More: len(entries) > limit, Latest: latest}, err
}

// Latest returns the id of the newest entry.
func (l *Log) Latest(ctx context.Context) (id int64, err error) {
	l.catchUp()
	err = l.db.Read.QueryRowContext(ctx, `SELECT coalesce(max(id), 0) FROM audit`).Scan(&id)
	return id, err
}

// Watch yields the entries that follow the id after, in order, until ctx ends.
// It reads them from the store at its own pace, so a slow reader misses
// nothing and delays no one.
func (l *Log) Watch(ctx context.Context, reader Reader, after int64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for ctx.Err() == nil {
			grown := l.nextGrowth()
			entries, next, err := l.following(ctx, reader, after)
			if err != nil {
				if ctx.Err() == nil {
					yield(Entry{}, err)
				}
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if after = next; len(entries) == watchBatch {
				continue
			}
			select {
			case <-ctx.Done():
			case <-grown:
			case <-time.After(pollInterval):
			}
		}
	}
}

func (l *Log) nextGrowth() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.grown
}

// following returns a batch of entries, and the id to go on from, which also
// passes over those that the reader may not see.
func (l *Log) following(ctx context.Context, reader Reader, after int64) (_ []Entry, next int64, _ error) {
	latest, err := l.Latest(ctx)
	if err != nil || latest <= after {
		return nil, latest, err
	}
	entries, err := l.query(ctx, reader, `id > ? AND id <= ? ORDER BY id LIMIT ?`, after, latest, watchBatch)
	if len(entries) == watchBatch {
		latest = entries[watchBatch-1].ID
	}
	return entries, latest, err
}

func (l *Log) query(ctx context.Context, reader Reader, clause string, args ...any) ([]Entry, error) {
	visible := []any{reader.Admin, reader.AccountID, Refused, "," + strings.Join(reader.Procedures, ",") + ","}
	rows, err := l.db.Read.QueryContext(ctx, `
		SELECT id, account_id, entry FROM audit
		WHERE (? OR account_id = ? OR server != '' AND outcome != ? AND instr(?, ',' || procedure || ','))
		AND `+clause, append(visible, args...)...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var entries []Entry
	for rows.Next() {
		var (
			entry   Entry
			id      int64
			encoded []byte
		)
		if err := rows.Scan(&id, &entry.accountID, &encoded); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(encoded, &entry); err != nil {
			return nil, err
		}
		entry.ID = id
		entries = append(entries, reader.view(entry))
	}
	return entries, rows.Err()
}
