// Package events is what happens on a game server, as one numbered feed: it
// collects events from the bridge plugin and the error logs, keeps the latest in
// memory and all of them in the store, and lets any number of readers follow.
//
// An event is acknowledged only after the transaction that stores it with the plugin's cursor. It
// is dated by our clock, less the time that it waited in the game. Each reader of a stream goes at
// its own pace, and sees a gap for events that are neither in memory nor stored. After the plugin
// restarts, hooks are made again within 1 s during a wait, and 10 s otherwise; events before that
// are not seen. What a scratch script prints or throws is never stored.
package events

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Gap is the action that stands where events were lost. Its payload is {lost}.
const Gap = "gap"

// The actions of a game that stopped answering or ended, and of its return.
const (
	ServerDown = "server_down"
	ServerUp   = "server_up"
)

// Event is one entry of a feed.
type Event struct {
	// ID counts from 1 on each server, without holes and across restarts.
	ID         int64
	At         time.Time
	ReceivedAt time.Time
	Action     string
	// Payload is a JSON object that holds no secret. Use a [Screen] to show it.
	Payload json.RawMessage

	// unstored is the whole payload of what a scratch script said. It is for
	// admins, and lives in memory only.
	unstored json.RawMessage
	// decoded is set for an event in memory, which every poll and stream shows again.
	decoded func() router.Object
	errors  int // how many this event stands for
}

func gap(lost int64, at time.Time) Event {
	return Event{At: at, ReceivedAt: at, Action: Gap, Payload: fmt.Appendf(nil, `{"lost":%d}`, lost)}
}

// Lost returns how many events a gap stands for, and 0 for any other event.
func (e Event) Lost() int64 {
	var payload struct{ Lost int64 }
	if e.Action != Gap || json.Unmarshal(e.Payload, &payload) != nil {
		return 0
	}
	return payload.Lost
}

// Actions selects events by name. An empty list selects all.
type Actions []string

// Match reports whether e is selected.
func (a Actions) Match(e Event) bool {
	return len(a) == 0 || slices.Contains(a, e.Action) || slices.Contains(a, synonym(e.Action))
}

// names lists every action that is selected, once.
func (a Actions) names() []string {
	var names []string
	for _, action := range a {
		names = append(names, action, synonym(action))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func synonym(action string) string {
	switch action {
	case plugin.EventPlayerSay:
		return plugin.EventPlayerChat
	case plugin.EventPlayerChat:
		return plugin.EventPlayerSay
	}
	return action
}
