package errorlog

import (
	"context"
	"encoding/json"
	"slices"
	"time"
)

const (
	// RepeatBurst is how many errors from one place become events at once.
	RepeatBurst = 10
	// repeatInterval is how often one event then stands for all further ones.
	repeatInterval = 10 * time.Second

	maxOutbox = 1000
)

// Report is an error that should become an event.
type Report struct {
	Entry
	Count int `json:"count"` // the errors that it stands for
	// Reported marks an error that a plugin handed to the bridge, and that no log holds.
	Reported bool `json:"reported,omitempty"`
}

// Announce hands publish the errors that are due to become events, with the
// cursor that Resume takes. If publish fails they are offered again. Only one
// call may run at a time; other methods do not wait for publish.
func (t *Tracker) Announce(ctx context.Context, publish func(reports []Report, cursor string) error) error {
	// During a read, the cursor does not yet cover all that is due.
	if err := t.reading.Acquire(ctx, 1); err != nil {
		return err
	}
	reports, cursor, news := t.due()
	t.reading.Release(1)
	if !news {
		return nil
	}
	if err := publish(reports, cursor); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outbox, t.cursor = slices.Clone(t.outbox[len(reports):]), cursor
	return nil
}

func (t *Tracker) due() (reports []Report, cursor string, news bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.groups.sites {
		if s.held.Count > 0 && len(t.outbox) < maxOutbox && s.budget.Allow() {
			t.outbox, s.held = append(t.outbox, s.held), Report{}
		}
	}
	cursor = t.cursor
	if t.tails != nil {
		positions := map[string]position{}
		for name, followed := range t.tails {
			positions[name] = followed.read
		}
		encoded, _ := json.Marshal(positions) // names and numbers
		cursor = string(encoded)
	}
	return t.outbox, cursor, len(t.outbox) > 0 || cursor != t.cursor
}

// Allow reports whether an error that is in no log may become an event now.
// Follow it with Add, once the answer has been acted on.
func (t *Tracker) Allow(e Entry) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.groups.siteOf(e).budget.Allow()
}

// Add counts an error that is in no log. If it was not announced, a later event stands for it.
func (t *Tracker) Add(r Report, announced bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := t.groups.add(r.Entry, r.Count, time.Now()); !announced {
		s.hold(r)
	}
}

// take counts an error from the log and queues its event.
func (t *Tracker) take(e sighting, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var s *site
	switch {
	case e.fromTest():
		return
	case e.fresh && !t.capturing:
		t.status.PassedOver++
		return
	case e.listed:
		s = t.groups.add(e.Entry, 1, now)
	case e.fresh:
		s = t.groups.siteOf(e.Entry)
	}
	if !e.fresh {
		return
	}
	if len(t.outbox) < maxOutbox && s.held.Count == 0 && s.budget.AllowN(now, 1) {
		t.outbox = append(t.outbox, Report{Entry: e.detached(), Count: 1})
		return
	}
	s.hold(Report{Entry: e.Entry, Count: 1})
}

func (s *site) hold(r Report) {
	if s.held.Count == 0 || s.held.Message != r.Message {
		s.held.Entry = r.detached()
	}
	s.held.At, s.held.Reported = r.At, r.Reported
	s.held.Count += r.Count
}
