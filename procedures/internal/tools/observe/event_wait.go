package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxAwaitedEvents = 50

var eventFieldTypes = []string{"string", "int", "float", "bool", "player"}

const WaitDoc = "Wait until one of the named events happens, and return it. Besides the actions below, name any game event, " +
	"such as player_hurt, with the fields you want; it stays hooked for 10 minutes. " +
	"To miss nothing, call with timeoutMs 0 to set the hook and get a cursor, cause the event, then call again with that cursor. " +
	"Always pass on the last cursor. A timeout is a result, with timedOut true. " + eventsDoc + brief.Advice

type waitForEventInput struct {
	game.Target
	Actions   []string `json:"actions" validate:"required,min=1,max=32,dive,min=1,max=64" jsonschema_description:"The events to wait for."`
	Fields    []string `json:"fields,omitempty" validate:"max=16,dive,min=1,max=80" jsonschema_description:"A game event's fields to read, each NAME or NAME:TYPE, such as damageamount:int. TYPE is string (the default), int, float, bool or player; player (the default for userid) adds NAME_name and NAME_steamid."`
	TimeoutMs int      `json:"timeoutMs,omitempty" default:"10000" validate:"min=0,max=300000" jsonschema_description:"How long to wait. Many clients give up after 60000."`
	Cursor    *int64   `json:"cursor,omitempty" validate:"omitnil,min=0" jsonschema_description:"From an earlier result, or from get_recent_events: events since then count too. Default: from now."`
	brief.Option
}

type AwaitedEvents struct {
	TimedOut bool        `json:"timedOut"`
	Count    int         `json:"count"`
	Events   []GameEvent `json:"events" jsonschema_description:"Those that had happened by the time the first was seen, oldest first; 50 at most."`
	Cursor   int64       `json:"cursor" jsonschema_description:"Pass it to the next call to go on from here."`
	More     bool        `json:"more,omitempty" jsonschema_description:"Further matching events follow the cursor."`
	Lost     int64       `json:"lost,omitempty" jsonschema_description:"How many events of any action were lost since the cursor."`
	Note     string      `json:"note,omitempty" jsonschema_description:"Why an event may never come."`
	brief.Result
}

func (t Tools) Wait(ctx context.Context, in waitForEventInput) (AwaitedEvents, error) {
	fields, err := parseEventFields(in.Fields)
	if err != nil {
		return AwaitedEvents{}, err
	}
	if err := t.collector.CatchUp(ctx); err != nil {
		return AwaitedEvents{}, err
	}
	last := t.feed.State().LastID
	result := AwaitedEvents{Cursor: *cmp.Or(in.Cursor, &last)}
	if result.Cursor > last {
		return AwaitedEvents{}, router.Errorf(router.BadRequest, "cursor: %d is past this server's last event, %d; leave it out to wait from now", result.Cursor, last)
	}
	notes, err := hookEvents(ctx, t, in.Actions, fields)
	if err != nil {
		return AwaitedEvents{}, err
	}
	defer t.collector.Watch()()
	defer t.hooks.Watch()()

	wait := time.Duration(in.TimeoutMs) * time.Millisecond
	deadline := time.Now().Add(wait)
	defer countdown.Start(ctx, wait, "waiting for "+strings.Join(in.Actions, ", "))()
	for result.Count == 0 && t.feed.Wait(ctx, result.Cursor, time.After(time.Until(deadline))) {
		batch, err := t.feed.After(ctx, result.Cursor)
		if err != nil {
			return AwaitedEvents{}, err
		}
		result.take(ctx, t, batch, in.Actions)
		// A steady stream of other events must not keep the wait going.
		if result.Cursor >= last && time.Now().After(deadline) {
			break
		}
	}
	if result.TimedOut = result.Count == 0; result.TimedOut {
		result.Note = t.joinNotes(ctx, slices.Concat(notes, t.errorEventNotes(ctx, in.Actions), []string{t.storeNote(), linkNote(game.Glance(ctx, t.link))}))
	}
	return result, ctx.Err()
}

// take moves the cursor through a batch, keeping the events that are wanted.
func (r *AwaitedEvents) take(ctx context.Context, t Tools, batch []events.Event, wanted events.Actions) {
	for _, e := range batch {
		if wanted.Match(e) {
			if r.More = r.Count == maxAwaitedEvents; r.More {
				return
			}
			r.Events = append(r.Events, t.showEvent(e, access.RoleOf(ctx)))
			r.Count++
		}
		r.Cursor, r.Lost = e.ID, r.Lost+e.Lost()
	}
}

// hookEvents asks the game for the events that it does not send by itself. A
// name that it refuses may be one that a plugin emits, so that is only a note,
// unless fields show that a game event was meant.
func hookEvents(ctx context.Context, t Tools, actions []string, fields map[string]string) (notes []string, _ error) {
	for _, action := range actions {
		if !events.NeedsHook(action, fields) {
			continue
		}
		if !access.CallerIs(ctx, access.Admin) {
			if len(fields) > 0 {
				return nil, router.Errorf(router.Forbidden, "fields: hooking a game event needs the admin role")
			}
			notes = append(notes, fmt.Sprintf("Only an admin can hook a game event, so %q comes only if one has, or if a plugin emits it.", action))
			continue
		}
		refusal, err := t.hooks.Hook(ctx, action, fields)
		switch {
		case err != nil:
			return nil, err
		case refusal != "" && len(fields) > 0:
			return nil, router.Errorf(router.BadRequest, "actions: %q cannot be hooked: %s", action, refusal)
		case refusal != "":
			notes = append(notes, fmt.Sprintf("%q is not hooked (%s), so it comes only if a plugin emits it.", action, refusal))
		}
	}
	return notes, nil
}

func parseEventFields(given []string) (map[string]string, error) {
	fields := map[string]string{}
	for _, field := range given {
		name, kind, _ := strings.Cut(field, ":")
		if name == "userid" {
			kind = cmp.Or(kind, "player")
		}
		if fields[name] = cmp.Or(kind, "string"); name == "" || !slices.Contains(eventFieldTypes, fields[name]) {
			return nil, router.Errorf(router.BadRequest, "fields: %q must be NAME or NAME:TYPE, where TYPE is one of %s", field, strings.Join(eventFieldTypes, ", "))
		}
	}
	return fields, nil
}
