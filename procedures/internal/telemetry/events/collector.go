package events

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// catchUpTime bounds how long a frozen game, or a locked store, delays a read.
	catchUpTime = 2 * time.Second
	// logCatchUpTime is for the error logs, which may be large, or on another machine.
	logCatchUpTime = 10 * time.Second
)

// A Collector fills a feed from one server's link and error logs.
type Collector struct {
	// IdleLogInterval is how often the logs are read while nobody waits. It may be changed before Run.
	IdleLogInterval time.Duration

	feed   *Feed
	errors *errorlog.Tracker
	link   *plugin.Link
	screen Screen
	log    *slog.Logger

	announcing *semaphore.Weighted
	backfill   signal
	hitched    signal
	watchers   watchers

	mu     sync.Mutex
	loaded bool
}

// NewCollector returns a collector that has not started.
func NewCollector(feed *Feed, tracker *errorlog.Tracker, link *plugin.Link, screen Screen, log *slog.Logger) *Collector {
	return &Collector{
		IdleLogInterval: idleLogInterval,
		feed:            feed, errors: tracker, link: link, screen: screen, log: log,
		announcing: semaphore.NewWeighted(1), backfill: newSignal(), hitched: newSignal(), watchers: watchers{wake: newSignal()},
	}
}

// Run collects until ctx ends.
func (c *Collector) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { c.followLogs(ctx) })
	running.Go(func() { c.keepIndexed(ctx) })
	running.Go(func() { c.backfillWhenAsked(ctx) })
	running.Go(func() { c.noteFramesAtHitches(ctx) })
	if err := c.link.Events(ctx, c.receive); err != nil {
		c.log.Error("cannot follow the game's events", "error", err)
	}
	running.Wait()

	// Another process may write the feed before this one runs again.
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loaded = false
}

// CatchUp takes in what waits in the game and in the logs, so that a read
// which follows it is fresh. It fails only if the feed cannot be loaded: a
// source that is away just now leaves what was collected before.
func (c *Collector) CatchUp(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	within := func(limit time.Duration, source func(context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		_ = source(ctx) // Run's loops meet the same faults, and log them
	}
	within(catchUpTime, c.link.Flush)
	within(logCatchUpTime, c.errors.Read)
	within(catchUpTime, c.announceErrors)
	return nil
}

// Watch has the game and the logs polled quickly, until stop is called.
func (c *Collector) Watch() (stop func()) { return c.watchLogsUntil(c.link.Watch()) }

// Follow is Watch for a stream, which stays open for hours and so polls RCON less often.
func (c *Collector) Follow() (stop func()) { return c.watchLogsUntil(c.link.Follow()) }

func (c *Collector) watchLogsUntil(stopLink func()) (stop func()) {
	stopLogs := c.watchers.add()
	return func() {
		stopLink()
		stopLogs()
	}
}

// Emit adds an event of our own to the feed.
func (c *Collector) Emit(ctx context.Context, at time.Time, action string, payload any) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	return c.feed.commit(ctx, []Event{c.screen.admit(Event{At: at, Action: action, Payload: encode(payload)})}, func(*State) {})
}

// SetRecording decides whether events are stored from now on.
func (c *Collector) SetRecording(ctx context.Context, on bool) error {
	if err := c.CatchUp(ctx); err != nil {
		return switchUnchanged(err)
	}
	return switchUnchanged(c.feed.commit(ctx, nil, func(s *State) { s.Recording = on }))
}

// SetCapturing decides whether errors are kept from now on.
func (c *Collector) SetCapturing(ctx context.Context, on bool) error {
	if err := c.CatchUp(ctx); err != nil {
		return switchUnchanged(err)
	}
	err := c.feed.commit(ctx, nil, func(s *State) { s.Capturing = on })
	c.errors.SetCapturing(c.feed.State().Capturing)
	return switchUnchanged(err)
}

func switchUnchanged(err error) error {
	if err == nil {
		return nil
	}
	return router.Errorf(router.ServiceUnavailable, "the switch is unchanged, because the store in dataDir cannot be written: %w", err)
}

func (c *Collector) load(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loaded {
		return nil
	}
	if err := c.feed.load(ctx); err != nil {
		return err
	}
	state := c.feed.State()
	if err := c.errors.Resume(ctx, state.errorLogs); err != nil {
		return err
	}
	c.errors.SetCapturing(state.Capturing)
	err := c.recallReported(ctx)
	c.loaded = err == nil
	return err
}

// CountPlayers notes for the trend how many people are playing now.
func (c *Collector) CountPlayers(ctx context.Context) error {
	// A game that cannot be reached leaves a hole in the chart; bridge_status says why.
	if state, err := c.link.State(ctx); err == nil {
		return c.feed.countPlayers(ctx, state.Humans)
	}
	return nil
}
