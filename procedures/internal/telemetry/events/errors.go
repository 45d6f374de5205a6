package events

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

const (
	// Each read catches up first, so the logs are polled quickly only while someone waits.
	watchedLogInterval = 250 * time.Millisecond
	idleLogInterval    = 2 * time.Second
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
		case <-time.After(c.watchers.interval(watchedLogInterval, idleLogInterval)):
		}
	}
}

// recallReported brings back today's errors from MCP_ReportError, which only the store has.
func (c *Collector) recallReported(ctx context.Context) error {
	stored, _, err := c.feed.Log(ctx, Query{Since: errorlog.Midnight(time.Now()), Actions: Actions{plugin.EventError}, Limit: BufferSize})
	for _, e := range stored {
		var report errorlog.Report
		if json.Unmarshal(e.Payload, &report) == nil && report.Reported {
			report.At = e.At
			c.errors.Add(report, true)
		}
	}
	return err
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
