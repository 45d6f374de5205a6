package audit

import (
	"context"
	"database/sql"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
)

// saveDelay is how long steps gather in the journal, unless someone reads the log first.
const saveDelay = 100 * time.Millisecond

// A step is the beginning or the end of a call.
type step struct {
	Serial int64 `json:"serial"`
	// Began is the Serial of the call's beginning, if it had one. In that step the two are equal.
	Began   int64  `json:"began,omitempty"`
	Process string `json:"process,omitempty"`
	// Row is nil for a call that is to leave no entry.
	Row *row `json:"row,omitempty"`
}

func (s step) isBeginning() bool { return s.Began == s.Serial }

// A journal holds the steps that are not in the database yet. Appending to it is as
// safe from a crash as a commit, and a mutation would wait for two of those.
type journal struct {
	file ledger.Journal[step]

	mu      sync.Mutex
	serial  int64
	inUse   bool        // this process runs the calls, and so has the file to itself
	unsaved bool        // the file may hold steps
	failing bool        // the last save failed
	saving  *time.Timer // set while a save is due
}

// Start is for the one process that runs the calls. It takes over the journal, with what a killed process left in it.
func (l *Log) Start() {
	l.journal.mu.Lock()
	defer l.journal.mu.Unlock()
	l.journal.inUse, l.journal.unsaved = true, true
}

// Stop empties the journal and leaves it to the next process. Later calls are stored at once.
func (l *Log) Stop() {
	l.journal.mu.Lock()
	defer l.journal.mu.Unlock()
	l.saveOrComplain()
	l.journal.inUse, l.journal.unsaved = false, false
}

// keep stores a step, and returns its serial number.
func (l *Log) keep(ctx context.Context, s step, begins bool) (serial int64, err error) {
	ctx, cancel := patiently(ctx) // from now, so that calls do not queue for ever
	defer cancel()
	j := &l.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	j.serial = max(j.serial+1, time.Now().UnixNano())
	if s.Serial = j.serial; begins {
		s.Began, s.Process = s.Serial, l.process
	}
	if j.inUse && !j.failing && j.file.Append(s) == nil {
		if j.unsaved = true; j.saving == nil {
			j.saving = time.AfterFunc(saveDelay, l.catchUp)
		}
		return s.Serial, nil
	}
	if err := l.save(ctx); err != nil {
		return 0, err
	}
	return s.Serial, l.db.Update(ctx, func(tx *sql.Tx) error { return apply(ctx, tx, []step{s}) })
}

// catchUp brings the database up to date. A store that has just failed is not waited for again.
func (l *Log) catchUp() {
	l.journal.mu.Lock()
	defer l.journal.mu.Unlock()
	if !l.journal.failing {
		l.saveOrComplain()
	}
}

func (l *Log) saveOrComplain() {
	ctx, cancel := patiently(context.Background())
	defer cancel()
	if err := l.save(ctx); err != nil {
		l.options.Logger.Error("the latest calls are not in the audit log until it can be written", "cause", err)
	}
}

// save moves the journal's steps into the database. The caller holds the journal's lock.
func (l *Log) save(ctx context.Context) (err error) {
	j := &l.journal
	if j.saving != nil {
		j.saving.Stop()
		j.saving = nil
	}
	j.file.Close()
	if !j.unsaved {
		return nil
	}
	steps, err := j.file.Read()
	if err == nil && len(steps) > 0 {
		if err = l.db.Update(ctx, func(tx *sql.Tx) error { return applyOnce(ctx, tx, steps) }); err == nil {
			err = j.file.Clear()
		}
	}
	j.unsaved, j.failing = err != nil, err != nil
	return err
}

// applyOnce passes over the steps that were saved just before a crash, and so are still in the journal.
func applyOnce(ctx context.Context, tx *sql.Tx, steps []step) error {
	var saved int64
	if err := tx.QueryRowContext(ctx, `SELECT last_saved FROM audit_journal`).Scan(&saved); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE audit_journal SET last_saved = ?`, steps[len(steps)-1].Serial); err != nil {
		return err
	}
	repeated := slices.IndexFunc(steps, func(s step) bool { return s.Serial == saved }) + 1
	return apply(ctx, tx, steps[repeated:])
}

func apply(ctx context.Context, tx *sql.Tx, steps []step) error {
	ctx = context.WithoutCancel(ctx) // the driver would start a goroutine for each statement
	running := map[int64]step{}
	for _, s := range steps {
		if s.isBeginning() {
			running[s.Began] = s
			continue
		}
		if _, begunHere := running[s.Began]; begunHere {
			delete(running, s.Began)
		} else if _, err := tx.ExecContext(ctx, `DELETE FROM running_calls WHERE id = ?`, s.Began); err != nil {
			return err
		}
		if err := s.Row.insert(ctx, tx); err != nil {
			return err
		}
	}
	for id, s := range running {
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO running_calls (`+columns+`, id, process) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			append(s.Row.values(), id, s.Process)...)
		if err != nil {
			return err
		}
	}
	return nil
}
