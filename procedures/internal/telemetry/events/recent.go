package events

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Recent is the events that are in memory.
type Recent struct {
	// Events are the latest of any kind, after the latest of chat, joins and
	// maps that those have pushed out. They are oldest first.
	Events []Event
	// LastID is the last id given out.
	LastID int64

	buffer, people []Event
}

// Recent returns the events that are in memory. A flood of other events does not push out chat and joins.
func (f *Feed) Recent() Recent {
	f.mu.Lock()
	r := Recent{LastID: f.state.LastID, buffer: f.buffer, people: f.people}
	f.mu.Unlock()
	pushedOut := len(r.people)
	if len(r.buffer) > 0 {
		pushedOut, _ = slices.BinarySearchFunc(r.people, r.buffer[0].ID, byID)
	}
	r.Events = slices.Concat(r.people[:pushedOut], r.buffer)
	return r
}

// WholeSince returns the time from which Events has all that the actions
// select. It is zero if there have been none before those.
func (r Recent) WholeSince(actions Actions) time.Time {
	kept := r.buffer
	if len(actions) > 0 && !slices.ContainsFunc(actions, func(action string) bool { return kindOf(action) != peopleKind }) {
		if kept = r.people; len(kept) < BufferSize {
			return time.Time{}
		}
	}
	if len(kept) == 0 || kept[0].ID == 1 {
		return time.Time{}
	}
	return kept[0].ReceivedAt
}

// remember adds events to those in memory. f.mu must be held.
func (f *Feed) remember(events []Event) {
	for _, e := range events {
		e.decoded = decodingOnce(e.whole())
		f.buffer = append(f.buffer, e)
		if kindOf(e.Action) == peopleKind {
			f.people = append(f.people, e)
		}
	}
	f.buffer = f.buffer[max(0, len(f.buffer)-BufferSize):]
	f.people = f.people[max(0, len(f.people)-BufferSize):]
}

func decodingOnce(payload []byte) func() router.Object {
	return sync.OnceValue(func() router.Object { return decode(payload) })
}

func byID(e Event, id int64) int { return cmp.Compare(e.ID, id) }
