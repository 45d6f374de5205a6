package events

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

// intake is one batch from the plugin on its way into the feed. Nothing of it
// takes effect before it is stored, because a batch that fails comes again.
type intake struct {
	*Collector
	state    State
	events   []Event
	reported []reportedError
}

type reportedError struct {
	errorlog.Report
	announced bool
}

// receive stores a batch. The link acknowledges it to the plugin only after that.
func (c *Collector) receive(ctx context.Context, batch []plugin.Event) error {
	if err := c.load(ctx); err != nil {
		return err
	}
	in := intake{Collector: c, state: c.feed.State(), events: make([]Event, 0, len(batch))}
	for _, e := range batch {
		if in.advance(e) {
			in.add(e)
		}
	}
	err := c.feed.commit(ctx, in.events, func(s *State) { s.boot, s.seq, s.bootHeardAt = in.state.boot, in.state.seq, in.state.bootHeardAt })
	if err != nil {
		return err
	}
	for _, r := range in.reported {
		c.errors.Add(r.Report, r.announced)
	}
	for _, e := range in.events {
		switch e.Action {
		case plugin.EventPrint:
			c.feed.printed.add(e.whole())
		case Hitch:
			c.hitched.raise()
		}
	}
	return nil
}

// advance moves the cursor to e, noting any gap before it. It reports false for a repeat.
func (in *intake) advance(e plugin.Event) bool {
	lost := e.Lost
	if e.Boot != "" && e.Boot == in.state.boot {
		// The plugin counts from its last acknowledgement, which may lag behind what we stored.
		lost = e.Seq - in.state.seq - 1
	}
	if lost < 0 {
		return false
	}
	if lost > 0 {
		in.events = append(in.events, gap(lost, e.At))
	}
	if e.Boot != "" && e.Boot != in.state.boot {
		in.state.bootHeardAt = cmp.Or(e.At, time.Now())
	}
	if e.Boot != "" {
		in.state.boot, in.state.seq = e.Boot, e.Seq
	}
	return true
}

func (in *intake) add(e plugin.Event) {
	var entry errorlog.Entry
	if e.Action != plugin.EventError || json.Unmarshal(e.Payload, &entry) != nil {
		in.events = append(in.events, in.screen.admit(Event{At: e.At, Action: e.Action, Payload: e.Payload}))
		return
	}
	if !in.state.Capturing {
		return
	}
	entry.At = cmp.Or(e.At, time.Now())
	r := reportedError{errorlog.Report{Entry: entry, Count: 1, Reported: true}, in.errors.Allow(entry)}
	if r.announced {
		in.events = append(in.events, in.errorEvent(r.Report))
	}
	in.reported = append(in.reported, r)
}
