package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

// joinNotes makes one text of the reasons why an answer may be incomplete. An empty one does not apply.
func (t Tools) joinNotes(ctx context.Context, notes []string) string {
	return t.screen.Text(strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " "), access.RoleOf(ctx))
}

func (t Tools) storeNote() string {
	if err := t.feed.Fault(); err != nil {
		return "The store in dataDir cannot be written (" + err.Error() + "), so new events wait in the game until it can."
	}
	return ""
}

// silenceNotes explain why a read may have found no events although things happen in the game.
func (t Tools) silenceNotes(ctx context.Context, status plugin.Status, actions []string) []string {
	notes := append(t.errorEventNotes(ctx, actions), linkNote(status))
	for _, action := range actions {
		if events.NeedsHook(action, nil) {
			notes = append(notes, fmt.Sprintf(
				"%q is not a built-in action: it comes only while wait_for_event has it hooked, or if a plugin emits it.", action))
		}
	}
	return notes
}

func linkNote(status plugin.Status) string {
	if status.Responsive {
		return ""
	}
	return "The bridge plugin does not answer just now, so the game's events cannot arrive; see bridge_status."
}

// errorEventNotes explain why no sm_error may come, if that is among the actions.
func (t Tools) errorEventNotes(ctx context.Context, actions []string) []string {
	switch {
	case !slices.Contains(actions, plugin.EventError):
		return nil
	case !t.feed.State().Capturing:
		return []string{"Capture is off, so new errors are passed over; set_capture turns it on."}
	}
	return []string{t.logFaultNote(t.errors.List(errorlog.Filter{}).Fault), t.loggingNote(ctx)}
}

// namelessNote explains why a search by player can miss chat.
func (t Tools) namelessNote(ctx context.Context, actions events.Actions) string {
	if !actions.Match(events.Event{Action: plugin.EventPlayerChat}) || !t.feed.HasNamelessChat(ctx) {
		return ""
	}
	return "The older bridge plugin names nobody in its chat (player_chat) and deaths, so player does not find those; they have the userid of the player's player_connect."
}

// nameAsTextNote is for a search that found nothing, because text passes over names and SteamIDs.
func (t Tools) nameAsTextNote(ctx context.Context, query events.Query, in getEventLogInput) string {
	who, err := events.ParseWho("text", in.Text)
	if err != nil || in.Text == "" || in.Player != "" {
		return ""
	}
	query.Limit = 1
	if found, _ := t.feed.Search(ctx, query, events.Filter{Player: who, Role: access.RoleOf(ctx), Screen: t.screen}); len(found.Events) == 0 {
		return ""
	}
	return "text does not search names or SteamIDs; give it as player, which does find events."
}

// reachNote is for a search that found nothing in a time of which there may be no record.
func (t Tools) reachNote(ctx context.Context, query events.Query) string {
	asked := cmp.Or(query.Since, query.Until)
	if asked.IsZero() {
		return ""
	}
	if first, _ := t.feed.RecordedSince(ctx); asked.Before(first) {
		return "The record goes back only to " + first.Format(time.RFC3339) + "."
	}
	return ""
}

// futureNote catches a time without a zone that was meant in another one.
func futureNote(since time.Time) string {
	if now := time.Now(); since.After(now) {
		return "since is in the future: it is now " + now.Format(time.RFC3339) + "."
	}
	return ""
}
