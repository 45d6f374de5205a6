package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Refusals cost their caller nothing, so they must not be able to fill the
// disk. Everyone who is not signed in counts as one caller.
const (
	maxRefusalsPerMinute = 120
	maxAnonymousEntries  = 10_000
)

const pruneInterval = time.Hour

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
	refusals  *access.Budgets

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
		refusals:  access.NewBudgets(maxRefusalsPerMinute),
		skipped:   map[string]int{},
		grown:     make(chan struct{}),
	}
}

// record never fails the call: what it did has been done, and its caller must learn so.
func (l *Log) record(ctx context.Context, entry Entry) {
	if !l.admit(&entry) {
		return
	}
	ctx = context.WithoutCancel(ctx)
	entry.KeyName = l.directory.KeyName(ctx, router.Caller{Device: entry.Device})
	if err := l.db.Update(ctx, func(tx *sql.Tx) error { return insert(ctx, tx, entry) }); err != nil {
		l.options.Logger.ErrorContext(ctx, "a call is missing from the audit log", "cause", err,
			"account", entry.Account, "device", entry.Device, "procedure", entry.Procedure, "outcome", entry.Outcome)
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.grown)
	l.grown = make(chan struct{})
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

func insert(ctx context.Context, tx *sql.Tx, e Entry) error {
	encoded, err := json.Marshal(e)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		INSERT INTO audit (at, account_id, account, server, procedure, outcome, entry) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		e.At.UnixMilli(), e.accountID, e.Account, e.Server, e.Procedure, e.Outcome, string(encoded))
	if err != nil || e.accountID != "" {
		return err
	}
	_, err = tx.ExecContext(ctx, `
		DELETE FROM audit WHERE account_id = '' AND id <= (
			SELECT id FROM audit WHERE account_id = '' ORDER BY id DESC LIMIT 1 OFFSET ?)`, maxAnonymousEntries)
	return err
}

// Prune deletes entries as they pass the retention period, until ctx ends.
func (l *Log) Prune(ctx context.Context) {
	for {
		_, err := l.db.Write.ExecContext(ctx, `DELETE FROM audit WHERE at < ?`, time.Now().AddDate(0, 0, -l.options.RetentionDays).UnixMilli())
		if err != nil && ctx.Err() == nil {
			l.options.Logger.WarnContext(ctx, "cannot prune the audit log", "cause", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pruneInterval):
		}
	}
}
