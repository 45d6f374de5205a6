package observe

import (
	"context"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

// quietSpell is how long there can be no event before the link is suspected.
const quietSpell = 10 * time.Second

const RecentEventsDoc = "Read what has just happened in the game, oldest first, from the last 1,000 events and the last 1,000 of chat and joins. " +
	"It works while recording is off. Use get_event_log to look further back, and wait_for_event instead of calling this in a loop. " + eventsDoc + brief.Advice

type getRecentEventsInput struct {
	game.Target
	Actions []string `json:"actions,omitempty" validate:"max=32,dive,max=64" jsonschema_description:"Only events with one of these actions."`
	Limit   int      `json:"limit,omitempty" default:"50" validate:"min=1,max=500" jsonschema_description:"How many of the newest to return."`
	brief.Option
}

type RecentEvents struct {
	Count    int         `json:"count"`
	Buffered int         `json:"buffered" jsonschema_description:"How many events of any action are in the buffer."`
	Events   []GameEvent `json:"events" brief:"newest"`
	More     bool        `json:"more" jsonschema_description:"Older events in the buffer match too."`
	Cursor   int64       `json:"cursor" jsonschema_description:"Give it to wait_for_event to get what follows."`
	Note     string      `json:"note,omitempty"`
	brief.Result
}

func (t Tools) RecentEvents(ctx context.Context, in getRecentEventsInput) (RecentEvents, error) {
	if err := t.collector.CatchUp(ctx); err != nil {
		return RecentEvents{}, err
	}
	recent := t.feed.Recent()
	stale := len(recent.Events) > 0 && time.Since(recent.Events[len(recent.Events)-1].ReceivedAt) > quietSpell
	out := RecentEvents{Buffered: len(recent.Events), Cursor: recent.LastID}
	found, more := newest(slices.DeleteFunc(recent.Events, func(e events.Event) bool { return !events.Actions(in.Actions).Match(e) }), in.Limit)
	out.Count, out.Events, out.More = len(found), t.showEvents(ctx, found), more

	notes := []string{t.storeNote()}
	if since := recent.WholeSince(in.Actions); !more && !since.IsZero() {
		notes = append(notes, "Memory holds these actions only from "+since.UTC().Format(time.RFC3339)+"; get_event_log has the earlier ones.")
	}
	if len(found) == 0 {
		notes = append(notes, t.silenceNotes(ctx, game.Glance(ctx, t.link), in.Actions)...)
	} else if stale {
		notes = append(notes, linkNote(game.Glance(ctx, t.link)))
	}
	out.Note = t.joinNotes(ctx, notes)
	return out, nil
}

const EventLogDoc = "Search the recorded events, which survive restarts. It returns the newest that match, oldest first; " +
	"when more is true, pass the result's before to get the page that precedes them. " + eventsDoc + brief.Advice

type getEventLogInput struct {
	game.Target
	period
	Actions []string `json:"actions,omitempty" validate:"max=32,dive,max=64" jsonschema_description:"Only events with one of these actions."`
	Player  string   `json:"player,omitempty" validate:"max=200" jsonschema_description:"A SteamID in any form, or part of a name."`
	Text    string   `json:"text,omitempty" validate:"max=200" jsonschema_description:"Part of a chat line or other text, in any case."`
	Limit   int      `json:"limit,omitempty" default:"50" validate:"min=1,max=1000" jsonschema_description:"How many of the newest to return."`
	Before  int64    `json:"before,omitempty" validate:"min=0" jsonschema_description:"Only events with a lower id than this."`
	brief.Option
}

type EventLog struct {
	Count     int            `json:"count"`
	Recording bool           `json:"recording"`
	Entries   []GameEvent    `json:"entries" brief:"newest"`
	More      bool           `json:"more" jsonschema_description:"Older events match too."`
	Before    int64          `json:"before,omitempty" jsonschema_description:"Pass it to get the older ones."`
	Pauses    []events.Pause `json:"pauses,omitempty" jsonschema_description:"When recording was off, in the time that this page covers."`
	Note      string         `json:"note,omitempty"`
	brief.Result
}

func (t Tools) EventLog(ctx context.Context, in getEventLogInput) (EventLog, error) {
	if err := in.check(); err != nil {
		return EventLog{}, err
	}
	player, err := events.ParseWho("player", in.Player)
	if err != nil {
		return EventLog{}, err
	}
	if err := t.collector.CatchUp(ctx); err != nil {
		return EventLog{}, err
	}
	query := events.Query{Since: in.Since.At, Until: in.Until.End(), Before: in.Before, Actions: in.Actions, Limit: in.Limit}
	found, err := t.feed.Search(ctx, query, events.Filter{Player: player, Text: in.Text, Role: access.RoleOf(ctx), Screen: t.screen})
	if err != nil {
		return EventLog{}, err
	}
	page := EventLog{
		Count: len(found.Events), Recording: t.feed.State().Recording, Entries: t.showEvents(ctx, found.Events),
		More: found.Before != 0, Before: found.Before,
	}
	if page.More && page.Count > 0 {
		query.Since = found.Events[0].At // what is missing before that is for the next page to tell
	}
	if page.Pauses, err = t.feed.RecordingPauses(ctx, query.Since, query.Until); err != nil {
		return EventLog{}, err
	}
	unheard, err := t.feed.UnheardNote(ctx, query.Since, query.Until)
	if err != nil {
		return EventLog{}, err
	}
	missing, err := t.feed.Missing(ctx, query)
	notes := []string{t.storeNote(), futureNote(in.Since.At), unheard}
	if found.Unfinished {
		notes = append(notes, "This search is not finished, because older events are still being indexed; pass before to go on.")
	}
	if in.Player != "" {
		notes = append(notes, t.namelessNote(ctx, in.Actions))
	}
	for _, loss := range missing {
		notes = append(notes, loss.String())
	}
	if !page.Recording {
		notes = append(notes, "Recording is off; get_recent_events still has the latest, and set_recording turns it on.")
	}
	if page.Count == 0 {
		status := game.Glance(ctx, t.link)
		notes = append(notes, player.Misreading(), t.nameAsTextNote(ctx, query, in), t.reachNote(ctx, query), t.feed.RestartNote(status))
		notes = append(notes, t.silenceNotes(ctx, status, in.Actions)...)
	}
	page.Note = t.joinNotes(ctx, notes)
	return page, err
}
