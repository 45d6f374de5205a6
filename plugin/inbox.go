package plugin

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/internal/frame"
)

const (
	// maxInboxEvents only binds the older plugin, which does not wait for acks.
	maxInboxEvents = 1 << 16
	maxBatchEvents = 1024
	maxBootBytes   = 32
)

var alphanumeric = regexp.MustCompile(`^[0-9A-Za-z]*$`)

// isBoot keeps a boot id fit for the console line that acknowledges it.
func isBoot(text string) bool { return len(text) <= maxBootBytes && alphanumeric.MatchString(text) }

// The inbox holds events from both carriers, once each, until they are handled.
type inbox struct {
	arrived chan struct{}
	watched chan struct{}
	flushes chan chan<- error

	watchers  atomic.Int64
	followers atomic.Int64
	hasReader atomic.Bool
	handled   frame.Cursor // the reader's own, and kept for the next reader

	mu       sync.Mutex
	events   []Event
	newest   frame.Cursor
	newestAt time.Time
	dropped  int64 // since the last event that was kept
}

func newInbox() *inbox {
	return &inbox{arrived: make(chan struct{}, 1), watched: make(chan struct{}, 1), flushes: make(chan chan<- error)}
}

func (b *inbox) add(m frame.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer nudge(b.arrived) // for a repeat too, which must be acknowledged again

	continues := m.Boot != "" && m.Boot == b.newest.Boot
	if continues && m.Seq <= b.newest.Seq {
		return
	}
	if len(b.events) >= maxInboxEvents || !continues && !isBoot(m.Boot) {
		b.dropped++
		return
	}
	event := Event{Boot: m.Boot, Seq: m.Seq, Lost: m.Lost + b.dropped, At: b.date(m), Action: m.Action, Payload: m.Payload}
	if continues {
		// The plugin counts from the last event that it sent on the same carrier.
		event.Lost = m.Seq - b.newest.Seq - 1
	}
	if cmp.Or(string(m.Payload), "null") == "null" {
		event.Payload = json.RawMessage("{}")
	}
	b.events, b.newest, b.dropped = append(b.events, event), frame.Cursor{Boot: m.Boot, Seq: m.Seq}, 0
}

// date goes by our clock: the game's may be wrong, and sm_time_adjustment shifts
// it. Delays on the way must not put an event before its forerunner.
func (b *inbox) date(m frame.Message) time.Time {
	if at := time.Now().Add(-time.Duration(m.AgeMs) * time.Millisecond); at.After(b.newestAt) {
		b.newestAt = at
	}
	return b.newestAt
}

func (b *inbox) oldest() []Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.events[:min(len(b.events), maxBatchEvents)])
}

func (b *inbox) remove(count int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	clear(b.events[:count])
	b.events = b.events[count:]
}
