package events

import (
	"context"
	"iter"
	"slices"
	"time"
)

// followBatch bounds what a reader that has fallen behind takes from the store at once.
const followBatch = 500

// Follow yields the events after an id until ctx ends. Each reader goes at its
// own pace, so none delays the writer or another.
func (f *Feed) Follow(ctx context.Context, after int64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for f.Wait(ctx, after, nil) {
			batch, err := f.After(ctx, after)
			if err != nil {
				if ctx.Err() == nil {
					yield(Event{}, err)
				}
				return
			}
			for _, e := range batch {
				if after = e.ID; !yield(e, nil) {
					return
				}
			}
		}
	}
}

// Wait reports true once there is an event after an id. It gives up when ctx
// ends, or when timeout fires and there is none.
func (f *Feed) Wait(ctx context.Context, after int64, timeout <-chan time.Time) bool {
	f.mu.Lock()
	last, grown := f.state.LastID, f.grown
	f.mu.Unlock()
	if after < last {
		return ctx.Err() == nil
	}
	select {
	case <-grown:
		return true
	case <-timeout:
	case <-ctx.Done():
	}
	return false
}

// After returns the next events after an id, from memory or else from the
// store. Those that are in neither show as a [Gap].
func (f *Feed) After(ctx context.Context, after int64) ([]Event, error) {
	buffer, last := f.Buffer()
	if len(buffer) > 0 && buffer[0].ID <= after+1 {
		from, _ := slices.BinarySearchFunc(buffer, after+1, byID)
		return withGaps(buffer[from:], after, last), nil
	}
	if len(buffer) > 0 {
		last = buffer[0].ID - 1
	}
	stored, err := f.query(ctx, `WHERE server = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?`, f.server, after, last, followBatch)
	if err != nil {
		return nil, err
	}
	if len(stored) == followBatch {
		last = stored[followBatch-1].ID
	}
	return withGaps(stored, after, last), nil
}

// withGaps fills the holes among the ids above after and up to last. A gap takes its hole's last id.
func withGaps(events []Event, after, last int64) []Event {
	if int64(len(events)) == last-after {
		return events
	}
	var filled []Event
	fill := func(upTo int64, at time.Time) {
		if upTo > after {
			hole := gap(upTo-after, at)
			hole.ID = upTo
			filled = append(filled, hole)
		}
	}
	for _, e := range events {
		fill(e.ID-1, e.ReceivedAt)
		filled, after = append(filled, e), e.ID
	}
	fill(last, time.Now())
	return filled
}

// Latest returns the id of the last event in memory that has the action, or 0.
func (f *Feed) Latest(action string) int64 {
	for _, e := range slices.Backward(f.Recent().Events) {
		if e.Action == action {
			return e.ID
		}
	}
	return 0
}
