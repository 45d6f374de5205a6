package audit

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router/budget"
)

// Refusals cost their caller nothing, so they must not be able to fill the
// disk. Everyone who is not signed in counts as one caller.
const (
	maxRefusalsPerMinute = 120
	maxAnonymousEntries  = 10_000
)

// writePatience bounds the wait for a store that is locked, so that calls do not queue for ever.
const writePatience = 15 * time.Second

// patiently returns the context for storing an entry, which its caller cannot cancel.
func patiently(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), writePatience)
}

// Options is what a [Log] must know of the application.
type Options struct {
	// Servers names the game servers, the default one first.
	Servers       []string
	Mask          secret.Mask
	RetentionDays int
	Logger        *slog.Logger
}

// A Log is the audit log.
type Log struct {
	db        *store.DB
	directory *access.Directory
	options   Options
	refusals  *budget.Set
	process   string // tells our running calls from those of an earlier process

	mu      sync.Mutex
	skipped map[string]int // by account id
	grown   chan struct{}  // closed and replaced at each new entry
}

// New returns the log kept in db.
func New(db *store.DB, directory *access.Directory, options Options) *Log {
	return &Log{
		db:        db,
		directory: directory,
		options:   options,
		refusals:  budget.New(maxRefusalsPerMinute),
		process:   rand.Text(),
		skipped:   map[string]int{},
		grown:     make(chan struct{}),
	}
}

// record never fails the call: what it did has been done, and its caller must learn so.
func (l *Log) record(ctx context.Context, entry Entry) {
	admitted := l.admit(&entry)
	if !admitted && entry.runningID == 0 {
		return
	}
	ctx, cancel := patiently(ctx)
	defer cancel()
	entry.KeyName = l.directory.KeyName(ctx, entry.Device)
	err := l.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM running_calls WHERE id = ?`, entry.runningID); err != nil || !admitted {
			return err
		}
		return insert(ctx, tx, entry)
	})
	if err != nil {
		l.options.Logger.ErrorContext(ctx, "a call is missing from the audit log", "cause", err,
			"account", entry.Account, "device", entry.Device, "procedure", entry.Procedure, "outcome", entry.Outcome)
	}
}

// write commits a change, and then wakes the watchers.
func (l *Log) write(ctx context.Context, change func(*sql.Tx) error) error {
	if err := l.db.Update(ctx, change); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.grown)
	l.grown = make(chan struct{})
	return nil
}

// admit reports whether entry is to be stored, and has it count those that were not.
func (l *Log) admit(entry *Entry) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if (entry.accountID == "" || entry.turnedDown()) && !l.refusals.Spend(entry.accountID) {
		l.skipped[entry.accountID]++
		return false
	}
	entry.Skipped = l.skipped[entry.accountID]
	delete(l.skipped, entry.accountID)
	return true
}

const columns = `at, account_id, account, server, procedure, outcome, entry`

// row returns the values of columns.
func (e *Entry) row() ([]any, error) {
	encoded, err := json.Marshal(e)
	return []any{e.At.UnixMilli(), e.accountID, e.Account, e.Server, e.Procedure, e.Outcome, string(encoded)}, err
}

func insert(ctx context.Context, tx *sql.Tx, e Entry) error {
	row, err := e.row()
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO audit (`+columns+`) VALUES (?, ?, ?, ?, ?, ?, ?)`, row...)
	if err != nil || e.accountID != "" {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM audit WHERE account_id = '' AND id <= (
			SELECT id FROM audit WHERE account_id = '' ORDER BY id DESC LIMIT 1 OFFSET ?)`, maxAnonymousEntries)
	return err
}

// Tend records the calls that a killed process left, and deletes the entries past
// the retention period. It is for the process that runs the calls.
func (l *Log) Tend(ctx context.Context) error {
	return errors.Join(l.adoptOrphans(ctx), l.prune(ctx))
}
