package schedules

import (
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxPerAccount = 100

// Options is what a [Book] must know of the application.
type Options struct {
	// Perform makes a schedule's call. It is nil in a process that is to run none.
	Perform func(context.Context, Schedule) (_ Outcome, reason string)
	Logger  *slog.Logger
}

// A Book holds the schedules of a store.
type Book struct {
	db      *store.DB
	options Options
	now     func() time.Time // tests put the machine to sleep
	opened  time.Time

	// mu is held while runs are begun, ended or listed, so that the store and these fields agree.
	mu sync.Mutex
	// patience is how late a run may begin. It is zero in a process that begins none.
	patience time.Duration
	retired  bool
	running  map[int64]string // the names of schedules, by the id of their run
	runs     sync.WaitGroup
	cutRuns  context.CancelFunc
}

// New returns the book kept in db.
func New(db *store.DB, options Options) *Book {
	b := &Book{db: db, options: options, now: time.Now, running: map[int64]string{}, cutRuns: func() {}}
	// Without its monotonic reading, which stands still while the machine sleeps.
	b.opened = b.now().Round(0)
	if options.Perform != nil {
		b.patience = takeoverPatience
	}
	return b
}

// Put stores a schedule as the caller's, in place of any of theirs with that name.
func (b *Book) Put(ctx context.Context, by router.Caller, s Schedule) (nextRun time.Time, replaced bool, err error) {
	if s.timetable, err = ParseTimetable(s.Cron, s.Timezone); err != nil {
		return time.Time{}, false, err
	}
	err = b.update(ctx, func(tx *sql.Tx) error {
		now := b.now()
		if _, err := tx.ExecContext(ctx, deleteExpired, now.UnixMilli()); err != nil {
			return err
		}
		switch old, found, err := named(ctx, tx, now, s.Name); {
		case err != nil:
			return err
		case found && old.isMadeBy(by):
			replaced = true
			if err := old.delete(ctx, tx); err != nil {
				return err
			}
		case found && old.isShownTo(by):
			return router.Errorf(router.Conflict, "name: %s has a schedule of that name; delete it first, or choose another name", old.Account)
		case found:
			return router.Errorf(router.Conflict, "name: someone else has a schedule of that name; choose another")
		}
		var held int
		if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM schedules WHERE account_id = ?`, by.ID).Scan(&held); err != nil {
			return err
		}
		if held >= maxPerAccount {
			return router.Errorf(router.PreconditionFailed, "an account holds at most %d schedules; delete one first", maxPerAccount)
		}
		s.NextRun = s.timetable.Next(now)
		return s.insert(ctx, tx, by)
	})
	return s.NextRun, replaced, err
}

// errNoSchedule is also the answer for one that is someone else's.
var errNoSchedule = router.Errorf(router.NotFound, "name: you have no schedule of that name; schedule_list shows yours")

// Delete removes one of the caller's schedules, or anyone's for an admin. A run that has begun goes on.
func (b *Book) Delete(ctx context.Context, by router.Caller, name string) error {
	return b.update(ctx, func(tx *sql.Tx) error {
		switch s, found, err := named(ctx, tx, b.now(), name); {
		case err != nil:
			return err
		case !found || !s.isShownTo(by):
			return errNoSchedule
		default:
			return s.delete(ctx, tx)
		}
	})
}

// List returns the caller's schedules, or everyone's for an admin, by name.
func (b *Book) List(ctx context.Context, by router.Caller) ([]Schedule, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	all, err := find(ctx, b.db.Read, b.now(), `TRUE`)
	all = slices.DeleteFunc(all, func(s Schedule) bool { return !s.isShownTo(by) })
	for i := range all {
		runs, err := b.runsOf(ctx, &all[i], 1)
		if err != nil {
			return nil, err
		}
		if len(runs) > 0 {
			all[i].LastRun = &runs[0]
		}
	}
	return all, err
}

// Runs returns the latest runs of a schedule that [Book.List] shows the caller, newest first.
func (b *Book) Runs(ctx context.Context, by router.Caller, name string) ([]Run, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch s, found, err := named(ctx, b.db.Read, b.now(), name); {
	case err != nil:
		return nil, err
	case !found || !s.isShownTo(by):
		return nil, errNoSchedule
	default:
		return b.runsOf(ctx, &s, keptRuns)
	}
}

// runsOf adds what the store does not know: which run is still going on, and
// which were missed since a process last looked. It counts those into s too.
func (b *Book) runsOf(ctx context.Context, s *Schedule, limit int) ([]Run, error) {
	runs, err := s.storedRuns(ctx, b.db.Read, limit)
	for i, run := range runs {
		if _, goesOn := b.running[run.id]; goesOn {
			runs[i].Outcome, runs[i].Reason = Running, ""
		}
	}
	if missed, found := s.passMissed(b.now(), b.earliestRun()); found {
		runs = slices.Insert(runs, 0, missed)
	}
	return runs, err
}

// update makes a change in one transaction, and says so if it is the store that fails.
func (b *Book) update(ctx context.Context, change func(*sql.Tx) error) error {
	err := b.db.Update(ctx, change)
	if err != nil && router.AsError(err).Code == router.Internal {
		return router.Errorf(router.ServiceUnavailable, "nothing was changed, because the store in dataDir cannot be written: %w", err)
	}
	return err
}
