package observe

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moment"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

const RecentEventsDoc = "Read what has just happened in the game, oldest first, from the last 1,000 events. " +
	"It works while recording is off. Use get_event_log to look further back, and wait_for_event instead of calling this in a loop. " + eventsDoc

type getRecentEventsInput struct {
	game.Target
	Actions []string `json:"actions,omitempty" validate:"max=32,dive,max=64" jsonschema_description:"Only events with one of these actions."`
	Limit   int      `json:"limit,omitempty" default:"50" validate:"min=1,max=500" jsonschema_description:"How many of the newest to return."`
}

type RecentEvents struct {
	Count    int         `json:"count"`
	Buffered int         `json:"buffered" jsonschema_description:"How many events of any action are in the buffer."`
	Events   []GameEvent `json:"events"`
	More     bool        `json:"more" jsonschema_description:"Older events in the buffer match too."`
	Cursor   int64       `json:"cursor" jsonschema_description:"Give it to wait_for_event to get what follows."`
	Note     string      `json:"note,omitempty"`
}

func (t Tools) RecentEvents(ctx context.Context, in getRecentEventsInput) (RecentEvents, error) {
	if err := t.collector.CatchUp(ctx); err != nil {
		return RecentEvents{}, err
	}
	buffer, cursor := t.feed.Buffer()
	matching := slices.DeleteFunc(slices.Clone(buffer), func(e events.Event) bool { return !events.Actions(in.Actions).Match(e) })
	found, more := newest(matching, in.Limit)
	note := t.storeNote()
	if len(found) == 0 {
		note = t.silenceNote(ctx)
	}
	return RecentEvents{Count: len(found), Buffered: len(buffer), Events: t.showEvents(ctx, found), More: more, Cursor: cursor, Note: note}, nil
}

const EventLogDoc = "Search the recorded events, which survive restarts. It returns the newest that match, oldest first; " +
	"when more is true, pass the result's before to get the page that precedes them. " + eventsDoc

type getEventLogInput struct {
	game.Target
	Since   moment.Time `json:"since,omitzero" jsonschema_description:"An age such as 10m, 2h or 3d, or an ISO 8601 time."`
	Actions []string    `json:"actions,omitempty" validate:"max=32,dive,max=64" jsonschema_description:"Only events with one of these actions."`
	Limit   int         `json:"limit,omitempty" default:"50" validate:"min=1,max=1000" jsonschema_description:"How many of the newest to return."`
	Before  int64       `json:"before,omitempty" validate:"min=0" jsonschema_description:"Only events with a lower id than this."`
}

type EventLog struct {
	Count     int         `json:"count"`
	Recording bool        `json:"recording"`
	Entries   []GameEvent `json:"entries"`
	More      bool        `json:"more" jsonschema_description:"Older events match too."`
	Before    int64       `json:"before,omitempty" jsonschema_description:"Pass it to get the older ones."`
	Note      string      `json:"note,omitempty"`
}

func (t Tools) EventLog(ctx context.Context, in getEventLogInput) (EventLog, error) {
	if err := t.collector.CatchUp(ctx); err != nil {
		return EventLog{}, err
	}
	found, more, err := t.feed.Log(ctx, events.Query{
		Since: in.Since.At, Before: in.Before, Actions: in.Actions, Limit: in.Limit,
	})
	if err != nil {
		return EventLog{}, err
	}
	page := EventLog{Count: len(found), Recording: t.feed.State().Recording, Entries: t.showEvents(ctx, found), More: more, Note: t.storeNote()}
	if more {
		page.Before = found[0].ID
	}
	return page, nil
}
