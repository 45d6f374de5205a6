package events

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/errorlog"
)

const (
	logInterval    = 250 * time.Millisecond
	playerInterval = time.Minute
	// catchUpTime bounds how long a frozen game or a locked store delays a read.
	catchUpTime = 2 * time.Second
)

// A Collector fills a feed from one server's link and error logs.
type Collector struct {
	feed   *Feed
	errors *errorlog.Tracker
	link   *plugin.Link
	screen Screen
	log    *slog.Logger

	announcing *semaphore.Weighted
	backfill   chan struct{}

	mu     sync.Mutex
	loaded bool
}

// NewCollector returns a collector that has not started.
func NewCollector(feed *Feed, tracker *errorlog.Tracker, link *plugin.Link, screen Screen, log *slog.Logger) *Collector {
	return &Collector{
		feed: feed, errors: tracker, link: link, screen: screen, log: log,
		announcing: semaphore.NewWeighted(1), backfill: make(chan struct{}, 1),
	}
}

// Run collects until ctx ends.
func (c *Collector) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { c.repeat(ctx, logInterval, "follow the error logs", c.readLogs) })
	running.Go(func() { c.repeat(ctx, playerInterval, "note the player count", c.countPlayers) })
	running.Go(func() { c.backfillWhenAsked(ctx) })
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
	ctx, cancel := context.WithTimeout(ctx, catchUpTime)
	defer cancel()
	// Run's loops meet the same faults, and log them.
	_ = c.link.Flush(ctx)
	_ = c.readLogs(ctx)
	return nil
}

// Backfill has the skipped part of a very large error log read in the background.
func (c *Collector) Backfill() {
	select {
	case c.backfill <- struct{}{}:
	default:
	}
}

// SetRecording decides whether events are stored from now on.
func (c *Collector) SetRecording(ctx context.Context, on bool) error {
	if err := c.CatchUp(ctx); err != nil {
		return err
	}
	return c.feed.commit(ctx, nil, func(s *State) { s.Recording = on })
}

// SetCapturing decides whether errors are kept from now on.
func (c *Collector) SetCapturing(ctx context.Context, on bool) error {
	if err := c.CatchUp(ctx); err != nil {
		return err
	}
	err := c.feed.commit(ctx, nil, func(s *State) { s.Capturing = on })
	c.errors.SetCapturing(c.feed.State().Capturing)
	return err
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
	if err := c.errors.Resume(state.errorLogs); err != nil {
		return err
	}
	c.errors.SetCapturing(state.Capturing)
	err := c.recallReported(ctx)
	c.loaded = err == nil
	return err
}

// recallReported brings back today's errors from MCP_ReportError, which only the store has.
func (c *Collector) recallReported(ctx context.Context) error {
	stored, _, err := c.feed.Log(ctx, Query{Since: errorlog.Midnight(time.Now()), Actions: Actions{errorAction}, Limit: BufferSize})
	for _, e := range stored {
		var report errorlog.Report
		if json.Unmarshal(e.Payload, &report) == nil && report.Reported {
			report.At = e.At
			c.errors.Add(report, true)
		}
	}
	return err
}

// repeat runs step now and then at each interval. It logs a fault once, not each time.
func (c *Collector) repeat(ctx context.Context, interval time.Duration, what string, step func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		err := step(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("cannot "+what, "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (c *Collector) readLogs(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	readErr := c.errors.Read()
	if err := c.announcing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.announcing.Release(1)
	return errors.Join(readErr, c.errors.Announce(func(reports []errorlog.Report, cursor string) error {
		events := make([]Event, len(reports))
		for i, report := range reports {
			events[i] = c.errorEvent(report)
		}
		return c.feed.commit(ctx, events, func(s *State) { s.errorLogs = cursor })
	}))
}

func (c *Collector) errorEvent(report errorlog.Report) Event {
	return c.screen.admit(Event{At: report.At, Action: errorAction, Payload: encode(report), errors: report.Count})
}

func (c *Collector) backfillWhenAsked(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.backfill:
		}
		if err := c.errors.Backfill(ctx); err != nil && ctx.Err() == nil {
			c.log.Warn("cannot read the older part of an error log", "error", err)
		}
	}
}

func (c *Collector) countPlayers(ctx context.Context) error {
	// A game that cannot be reached leaves a hole in the chart; bridge_status says why.
	if state, err := c.link.State(ctx); err == nil {
		return c.feed.CountPlayers(ctx, state.Humans)
	}
	return nil
}
