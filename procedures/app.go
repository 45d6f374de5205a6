// Package procedures is every operation of sourcemod-mcp, as one router.
//
// [LoadConfig] reads a config, [Open] builds the [App], and doors pass calls to
// its [App.Router]. The tree of procedures is in routes.go.
package procedures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/fleet"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Options configures an [App]. The zero value works.
type Options struct {
	// Version is this program's, as bridge_status reports it.
	Version string
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Middleware runs outside the app's own limits and audit.
	Middleware []router.Middleware
	// Diagnosing is for a process that only runs doctor. If the database is damaged, the
	// app opens all the same, on an empty temporary one, and doctor reports the damage.
	Diagnosing bool
	// ShortLived is for a process that does one thing and exits. It runs no schedules,
	// since it could not see a run through, and leaves them as they are.
	ShortLived bool
}

// An App is the procedures for one config. Any number of processes may open
// the same config, but only one at a time may [App.Start] it.
type App struct {
	config  Config
	version string
	opened  time.Time
	log     *slog.Logger
	store   *store.DB
	standIn *standIn
	servers *game.Fleet
	router  *router.Router
	jobs    game.Jobs
	rests   brief.Shelf
	relay   fleet.Tools

	inToolsets func(*router.Procedure) bool // of the config

	directory *access.Directory
	audit     *audit.Log
	mask      secret.Mask
}

// Open opens the store and builds the router. It reaches no game server.
func Open(ctx context.Context, config Config, opts Options) (*App, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	a, err := open(ctx, config, opts, config.DataDir)
	switch {
	case !store.IsDamaged(err):
		return a, err
	case opts.Diagnosing:
		return openOnStandIn(ctx, config, opts, err)
	}
	return nil, fmt.Errorf("the database is damaged: %w. %s", err, store.SetAsideAdvice(config.DataDir))
}

func open(ctx context.Context, config Config, opts Options, storeDir string) (*App, error) {
	db, err := store.Open(ctx, storeDir)
	if err != nil {
		return nil, fmt.Errorf("opening dataDir: %w", err)
	}
	a := &App{
		config:  config,
		version: cmp.Or(opts.Version, "dev"),
		opened:  time.Now(),
		log:     cmp.Or(opts.Logger, slog.Default()),
		store:   db,
		mask:    secret.NewMask(config.secrets()...),
	}
	if err := a.build(ctx, storeDir, opts); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return a, nil
}

func (a *App) build(ctx context.Context, storeDir string, opts Options) (err error) {
	if a.directory, err = access.NewDirectory(ctx, a.store); err != nil {
		return err
	}
	a.audit = audit.New(a.store, a.directory, audit.Options{
		Servers:       a.config.serverNames(),
		Mask:          a.mask,
		RetentionDays: a.config.RetentionDays,
		JournalFile:   filepath.Join(storeDir, "audit.journal"),
		Logger:        a.log,
	})
	a.jobs.Every(pruneInterval, a.log, "tend the audit log", a.audit.Tend)
	a.jobs.Every(pruneInterval, a.log, "delete old events", a.pruneEvents)
	a.jobs.Every(pruneInterval, a.log, "delete old versions of files", a.pruneHistory)
	bound, err := a.storeBound(ctx)
	if err != nil {
		return err
	}
	a.jobs.Every(boundInterval, a.log, "keep the store within maxStoreMB", bound.Keep)

	var servers []game.Settings
	for _, name := range a.config.serverNames() {
		servers = append(servers, a.config.settings(name))
	}
	a.servers, err = game.NewFleet(ctx, game.Options{
		Store: a.store, DataDir: a.config.DataDir, Private: a.config.privatePaths(), Checkouts: a.config.Workspaces,
		Mask: a.mask, Jobs: &a.jobs, Log: a.log,
	}, servers)
	if err != nil {
		return err
	}
	if a.config.Notify.URL != "" {
		a.servers.Notify(a.config.Notify.URL, a.config.Notify.On)
	}
	a.openSchedules(opts.ShortLived)

	inner := []router.Middleware{
		secret.MaskErrors, a.rests.Middleware,
		gate.UnlessRehearsing(a.audit.Middleware), gate.UnlessRehearsing(accountBudget(a.config.Limits.CallsPerMinute)),
		withinInputLimit, gate.UnlessRehearsing(a.audit.WriteAhead), withinTimeLimit, unlessUnreached,
	}
	if a.config.Approval == approvalByPerson {
		inner = append(inner, gate.AskPerson(a.config.PanelURL()))
	}
	a.router, err = router.New(a.routes(), &router.Options{Middleware: slices.Concat(opts.Middleware, inner), Logger: a.log})
	if err != nil {
		return err
	}
	return a.chooseTools()
}

// Router returns the procedures.
func (a *App) Router() *router.Router { return a.router }

// Start brings up the links to the game servers and follows their events and
// logs, and runs the schedules, until [App.Stop]. The end of ctx does not stop them.
func (a *App) Start(ctx context.Context) error {
	a.audit.Start()
	a.jobs.Start(context.WithoutCancel(ctx))
	return nil
}

// Sweep ends every scratch script: its files go at once, and it is unloaded as
// soon as its game server can be reached. It is for a started app that no other
// process shares.
func (a *App) Sweep() { a.jobs.Sweep() }

// Stop undoes [App.Start], after a short grace for the unloads of [App.Sweep].
func (a *App) Stop() {
	a.jobs.Stop()
	a.servers.Disconnect()
	a.audit.Stop()
}

// Close stops the app and closes its store.
func (a *App) Close() error {
	a.Stop()
	return errors.Join(a.store.Close(), a.standIn.remove())
}
