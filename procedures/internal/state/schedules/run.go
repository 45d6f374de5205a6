package schedules

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

const (
	// lookInterval divides a minute, so a look falls on every time that cron can name.
	// One long timer would not do, since it stands still while the machine sleeps.
	lookInterval = 15 * time.Second
	// usualPatience is how late a run may begin. Later than that it is missed: a
	// restart that was meant for the night must not come when a laptop is opened.
	usualPatience = time.Minute
	// takeoverPatience is for the runs that fell due while this process waited for
	// the lock, which a short-lived process or one that was leaving may have held.
	takeoverPatience = 10 * time.Minute
	// retireGrace is how long a process that leaves lets its runs go on.
	retireGrace = 30 * time.Second
	// recordPatience bounds the wait for a locked store, once a run has ended.
	recordPatience = 15 * time.Second
)

// Run makes the calls as they fall due, until ctx ends. It is for the process that holds the lock.
func (b *Book) Run(ctx context.Context) {
	if b.options.Perform == nil {
		return
	}
	runs, cutRuns := context.WithCancel(ctx)
	defer cutRuns()
	b.locked(func() { b.patience, b.cutRuns = takeoverPatience, cutRuns })
	defer b.runs.Wait()

	for failing := false; ctx.Err() == nil; {
		// Taken first, so that a slow look does not step over the next.
		nextLook := b.now().Truncate(lookInterval).Add(lookInterval)
		err := b.beginDueRuns(runs)
		if err != nil && !failing && ctx.Err() == nil {
			b.options.Logger.Warn("cannot run the schedules", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(min(nextLook.Sub(b.now()), lookInterval)):
		}
	}
}

// Retire leaves all further runs to other processes, and gives those that have begun time to end.
func (b *Book) Retire() {
	var cutRuns func()
	b.locked(func() { b.retired, cutRuns = true, b.cutRuns })
	defer time.AfterFunc(retireGrace, cutRuns).Stop()
	b.runs.Wait()
}

func (b *Book) locked(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// earliestRun returns the time before which a run that has not begun counts as missed.
func (b *Book) earliestRun() time.Time {
	if earliest := b.now().Add(-b.patience); earliest.After(b.opened) {
		return earliest
	}
	return b.opened
}

// passMissed moves NextRun past the runs that will not be made, and returns one
// record for them all. Of several that are due, only the last can be made.
func (s *Schedule) passMissed(now, earliest time.Time) (_ Run, found bool) {
	first, count := s.NextRun, 0
	for !s.NextRun.IsZero() && !s.NextRun.After(now) {
		following := s.timetable.Next(s.NextRun)
		if following.After(now) && !s.NextRun.Before(earliest) {
			break
		}
		s.LastMissed, s.NextRun = s.NextRun, following
		count++
	}
	s.Missed += count
	reason := "no process that runs schedules was up, or its machine was asleep"
	if count > 1 {
		reason = fmt.Sprintf("%d runs from %s on: %s", count, first.Format("2006-01-02 15:04"), reason)
	}
	return Run{At: s.LastMissed, Outcome: Missed, Reason: reason}, count > 0
}

// beginDueRuns stores each run as of unknown outcome, and its schedule as not due,
// before it begins any. So whenever the process dies, no run is made twice.
func (b *Book) beginDueRuns(ctx context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.retired {
		return nil
	}
	// Mostly nothing is due, and then the store is not locked for writing.
	due, err := findDue(ctx, b.db.Read, b.now())
	claimed := map[int64]Schedule{}
	if len(due) > 0 {
		err = b.db.Update(ctx, func(tx *sql.Tx) error { return b.claimDueRuns(ctx, tx, claimed) })
	}
	if err != nil {
		return err
	}
	b.patience = usualPatience
	for id, s := range claimed {
		b.running[id] = s.Name
		b.runs.Go(func() { b.perform(ctx, id, s) })
	}
	return nil
}

func findDue(ctx context.Context, db querier, now time.Time) ([]Schedule, error) {
	return find(ctx, db, now, `s.next_at <= ?`, now.UnixMilli())
}

func (b *Book) claimDueRuns(ctx context.Context, tx *sql.Tx, claimed map[int64]Schedule) error {
	now := b.now()
	due, err := findDue(ctx, tx, now)
	if err != nil {
		return err
	}
	for _, s := range due {
		if missed, found := s.passMissed(now, b.earliestRun()); found {
			if _, err := s.addRun(ctx, tx, missed); err != nil {
				return err
			}
		}
		if !s.NextRun.After(now) {
			run := Run{At: s.NextRun, Outcome: Unknown, Reason: "the process ended during this run, or could not store its outcome; it is not repeated"}
			if b.isRunning(s.Name) {
				run.Outcome, run.Reason = Skipped, "the run before it had not ended"
			}
			id, err := s.addRun(ctx, tx, run)
			if err != nil {
				return err
			}
			if s.NextRun = s.timetable.Next(s.NextRun); run.Outcome != Skipped {
				claimed[id] = s
			}
		}
		if err := s.saveTimes(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// isRunning goes by the name, so that replacing a schedule does not let its runs overlap.
func (b *Book) isRunning(name string) bool {
	for _, other := range b.running {
		if strings.EqualFold(other, name) {
			return true
		}
	}
	return false
}

func (b *Book) perform(ctx context.Context, id int64, s Schedule) {
	outcome, reason := b.options.Perform(ctx, s)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordPatience)
	defer cancel()
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.running, id)
	if _, err := b.db.Write.ExecContext(ctx, `UPDATE schedule_runs SET outcome = ?, reason = ? WHERE id = ?`, outcome, reason, id); err != nil {
		b.options.Logger.Error("the outcome of a scheduled run could not be stored", "cause", err, "schedule", s.Name, "outcome", outcome)
	}
}
