package events

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

const (
	// Each read catches up first, so the logs are polled quickly only while someone waits.
	watchedLogInterval = 250 * time.Millisecond
	idleLogInterval    = 2 * time.Second

	// maxRecalled is how many of the newest stored errors from MCP_ReportError one read takes.
	maxRecalled = 20_000
)

// followLogs turns new errors into events until ctx ends. It logs a fault once, not each time.
func (c *Collector) followLogs(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		err := c.readLogs(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			c.log.Warn("cannot follow the error logs", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-c.watchers.wake:
		case <-time.After(c.watchers.interval(watchedLogInterval, c.IdleLogInterval)):
		}
	}
}

// Errors returns the errors that pass a filter, from the logs and from MCP_ReportError.
func (c *Collector) Errors(ctx context.Context, filter errorlog.Filter) (listing errorlog.Listing, err error) {
	var reported []errorlog.Report
	if horizon := c.errors.Horizon(); !filter.Until.IsZero() {
		reported, err = c.feed.reported(ctx, filter.Since, filter.Until)
	} else if !filter.Since.IsZero() && filter.Since.Before(horizon) {
		reported, err = c.feed.reported(ctx, filter.Since, horizon.Add(-time.Millisecond))
	}
	if err != nil {
		return listing, err
	}
	if listing = c.errors.Search(ctx, filter, reported); listing.Unread > 0 {
		c.backfill.raise()
	}
	return listing, ctx.Err()
}

// recallReported brings back the recent errors from MCP_ReportError.
func (c *Collector) recallReported(ctx context.Context) error {
	reports, err := c.feed.reported(ctx, c.errors.Horizon(), time.Now())
	for _, report := range reports {
		c.errors.Add(report, true)
	}
	return err
}

// reported returns the errors of a period from MCP_ReportError, which only the store has.
func (f *Feed) reported(ctx context.Context, since, until time.Time) (reports []errorlog.Report, _ error) {
	first, err := firstSince(ctx, f.db, f.server, since)
	if err != nil {
		return nil, err
	}
	stored, err := f.query(ctx, `
		INDEXED BY events_by_action WHERE server = ? AND action = ? AND id >= ? AND at BETWEEN ? AND ? AND payload ->> 'reported'
		ORDER BY id DESC LIMIT ?`, f.server, plugin.EventError, first, since.UnixMilli(), until.UnixMilli(), maxRecalled)
	for _, e := range slices.Backward(stored) {
		var report errorlog.Report
		if json.Unmarshal(e.Payload, &report) == nil {
			report.At = e.At
			reports = append(reports, report)
		}
	}
	return reports, err
}

func (c *Collector) readLogs(ctx context.Context) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	return errors.Join(c.errors.Read(ctx), c.announceErrors(ctx))
}

func (c *Collector) announceErrors(ctx context.Context) error {
	if err := c.announcing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.announcing.Release(1)
	return c.errors.Announce(ctx, func(reports []errorlog.Report, cursor string) error {
		events := make([]Event, len(reports))
		for i, report := range reports {
			events[i] = c.errorEvent(report)
		}
		return c.feed.commit(ctx, events, func(s *State) { s.errorLogs = cursor })
	})
}

func (c *Collector) errorEvent(report errorlog.Report) Event {
	return c.screen.admit(Event{At: report.At, Action: plugin.EventError, Payload: encode(report), errors: report.Count})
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
