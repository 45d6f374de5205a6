package events

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

// BufferSize is how many of a server's latest events are kept in memory.
const BufferSize = 1000

// State is what a feed remembers besides its events. The two are stored in one
// transaction, so no crash can leave an event without the cursor that covers it.
type State struct {
	LastID    int64
	Recording bool
	Capturing bool

	receivedAt int64 // of the last event, in Unix milliseconds
	boot       string
	seq        int64
	errorLogs  string
	// bootHeardAt is when the first event of boot happened, if this process got it.
	bootHeardAt time.Time
}

// Feed is one server's events. One process writes to it at a time.
type Feed struct {
	db      *store.DB
	server  string
	limits  indexLimits
	writing *semaphore.Weighted

	mu     sync.Mutex
	state  State
	buffer []Event // only ever appended to or resliced, so readers share it
	people []Event // the same, of chat, joins and maps alone
	grown  chan struct{}
	fault  error

	printed printed
}

// NewFeed returns the feed of the named server. Its Collector loads it.
func NewFeed(db *store.DB, server string) *Feed {
	return &Feed{db: db, server: server, limits: usualLimits, writing: semaphore.NewWeighted(1), grown: make(chan struct{})}
}

// load takes up where the last process to write the feed left off.
func (f *Feed) load(ctx context.Context) error {
	s := State{Recording: true, Capturing: true}
	err := f.db.Read.QueryRowContext(ctx, `
		SELECT last_id, received_at, boot, seq, error_logs, recording, capturing FROM feeds WHERE server = ?`, f.server,
	).Scan(&s.LastID, &s.receivedAt, &s.boot, &s.seq, &s.errorLogs, &s.Recording, &s.Capturing)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	latest, err := f.query(ctx, `WHERE server = ? AND id > ? ORDER BY id`, f.server, s.LastID-BufferSize)
	if err != nil {
		return err
	}
	people, _, err := f.Log(ctx, Query{Actions: peopleActions, Limit: BufferSize})
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.state, f.buffer, f.people = s, latest, people
	return nil
}

// State returns the feed's state as it was last stored.
func (f *Feed) State() State {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

// Fault returns why the last write failed, or nil if it did not.
func (f *Feed) Fault() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.fault
}

// Buffer returns the latest events, oldest first, and the last id given out. The slice must not be changed.
func (f *Feed) Buffer() (latest []Event, lastID int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.buffer, f.state.LastID
}

// commit numbers and stores events together with a change of state, and only
// then shows them to readers. If it fails, nothing has happened.
func (f *Feed) commit(ctx context.Context, events []Event, change func(*State)) error {
	if err := f.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.writing.Release(1)

	state := f.State()
	change(&state)
	state.number(events)
	err := f.db.Update(ctx, func(tx *sql.Tx) error { return f.write(ctx, tx, events, state) })

	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		if ctx.Err() == nil { // a caller who gave up says nothing of the store
			f.fault = err
		}
		return err
	}
	f.state, f.fault = state, nil
	if len(events) > 0 {
		f.remember(events)
		close(f.grown)
		f.grown = make(chan struct{})
	}
	return nil
}

// number gives events their ids and times. Receipt never goes backwards and
// never precedes the event, which lets a search by time become one by id.
func (s *State) number(events []Event) {
	if len(events) > 0 {
		s.receivedAt = max(s.receivedAt, time.Now().UnixMilli())
	}
	for i := range events {
		e := &events[i]
		s.LastID++
		e.ID, e.ReceivedAt = s.LastID, time.UnixMilli(s.receivedAt)
		// The game tells whole seconds. Take the latest moment that fits, so that
		// a search from a time before the event cannot miss it.
		if latest := e.At.Truncate(time.Second).Add(time.Second - time.Millisecond); e.At.IsZero() || latest.After(e.ReceivedAt) {
			e.At = e.ReceivedAt
		} else {
			e.At = latest
		}
	}
}

func (f *Feed) write(ctx context.Context, tx *sql.Tx, events []Event, s State) error {
	keep := f.insert
	if !s.Recording {
		keep = f.passOver
	}
	if err := keep(ctx, tx, events); err != nil {
		return err
	}
	if err := f.noteBans(ctx, tx, events); err != nil {
		return err
	}
	if err := f.notePauses(ctx, tx, f.State(), s); err != nil {
		return err
	}
	if err := f.noteUnheard(ctx, tx, f.State(), s); err != nil {
		return err
	}
	if err := f.countErrors(ctx, tx, events); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `
		REPLACE INTO feeds (server, last_id, received_at, boot, seq, error_logs, recording, capturing)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		f.server, s.LastID, s.receivedAt, s.boot, s.seq, s.errorLogs, s.Recording, s.Capturing)
	return err
}

// passOver records only that events were left out.
func (f *Feed) passOver(ctx context.Context, tx *sql.Tx, events []Event) error {
	lost := losses{cause: store.NotRecorded}
	for _, e := range events {
		lost.add(f.server, e.Action, e.At)
	}
	return lost.record(ctx, tx)
}

const insertEvent = `INSERT INTO events (server, id, received_at, at, action, payload) VALUES (?, ?, ?, ?, ?, ?)`

func (f *Feed) insert(ctx context.Context, tx *sql.Tx, events []Event) error {
	statement, err := tx.PrepareContext(ctx, insertEvent)
	if err != nil {
		return err
	}
	defer statement.Close()
	// The driver watches a context that can end with a goroutine for each row,
	// and the transaction already ends with ctx.
	ctx = context.WithoutCancel(ctx)
	for _, e := range events {
		_, err := statement.ExecContext(ctx, f.server, e.ID, e.ReceivedAt.UnixMilli(), e.At.UnixMilli(), e.Action, string(e.Payload))
		if err != nil {
			return err
		}
	}
	return nil
}
