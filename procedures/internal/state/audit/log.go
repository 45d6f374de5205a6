package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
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
	// JournalFile holds the newest entries of a started log.
	JournalFile string
	Logger      *slog.Logger
}

// A Log is the audit log.
type Log struct {
	db        *store.DB
	directory *access.Directory
	options   Options
	refusals  *budget.Set
	process   string // tells our running calls from those of an earlier process
	journal   journal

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
		journal:   journal{file: ledger.Journal[step]{Path: options.JournalFile}},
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
	end := step{Began: entry.runningID}
	var err error
	if admitted {
		end.Row, err = l.rowOf(ctx, entry)
	}
	if err == nil {
		_, err = l.keep(ctx, end, false)
	}
	l.wakeWatchers()
	if err != nil {
		l.options.Logger.ErrorContext(ctx, "a call is missing from the audit log", "cause", err,
			"account", entry.Account, "device", entry.Device, "procedure", entry.Procedure, "outcome", entry.Outcome)
	}
}

func (l *Log) wakeWatchers() {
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

// Tend records the calls that a killed process left, and deletes the entries past
// the retention period. It is for the process that runs the calls.
func (l *Log) Tend(ctx context.Context) error {
	return errors.Join(l.adoptOrphans(ctx), l.prune(ctx))
}
