package observe

import (
	"context"
	"slices"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/incidents"
)

// How many of the latest of each an incident's evidence has.
const (
	evidenceChanges = 20
	evidenceErrors  = 5
	evidenceEvents  = 20
	evidenceHitches = 5
)

// Evidence is what came shortly before an incident.
type Evidence struct {
	LastSeenAt time.Time             `json:"lastSeenAt" jsonschema_description:"The game was still up then."`
	Changes    []EarlierChange       `json:"changes,omitempty" jsonschema_description:"Made through us, newest first. For admins."`
	NewPlugins []incidents.DatedFile `json:"newPlugins,omitempty" jsonschema_description:"The 10 newest files of the day before, whoever wrote them."`
	Errors     []errorlog.Group      `json:"errors,omitempty" brief:"newest"`
	Hitches    []GameEvent           `json:"hitches,omitempty" brief:"newest"`
	Events     []GameEvent           `json:"events,omitempty" brief:"newest"`
	Logs       []incidents.LogEnd    `json:"logs,omitempty" jsonschema_description:"For admins."`
	Dumps      []incidents.DatedFile `json:"dumps,omitempty" jsonschema_description:"For admins."`
}

type EarlierChange struct {
	UndoID    int64     `json:"undoId" jsonschema_description:"The id for history_undo."`
	At        time.Time `json:"at"`
	Procedure string    `json:"procedure"`
	Who       string    `json:"who"`
	Paths     []string  `json:"paths"`
	CanUndo   bool      `json:"canUndo"`
}

// evidence also returns notes on what it lacks.
func (t Tools) evidence(ctx context.Context, i incidents.Incident) (_ *Evidence, notes []string, err error) {
	if err := t.collector.CatchUp(ctx); err != nil {
		return nil, nil, err
	}
	e := &Evidence{LastSeenAt: i.LastSeenAt.UTC().Truncate(time.Millisecond), NewPlugins: i.Traces.NewPlugins}
	if i.Traces.Incomplete {
		notes = append(notes, "Some of the game's files could not be read at the time, so new plugins and logs may be missing.")
	}
	for _, add := range []func(context.Context, incidents.Incident, *Evidence) ([]string, error){t.addErrors, t.addEvents, t.addAdminEvidence} {
		more, err := add(ctx, i, e)
		if err != nil {
			return nil, nil, err
		}
		notes = append(notes, more...)
	}
	return e, notes, nil
}

func (t Tools) addErrors(ctx context.Context, i incidents.Incident, e *Evidence) (notes []string, _ error) {
	listing, err := t.collector.Errors(ctx, errorlog.Filter{Since: i.From(), Until: i.At})
	e.Errors, _ = newest(listing.Groups, evidenceErrors)
	for n, group := range e.Errors {
		e.Errors[n].Entry = t.screen.Error(group.Entry, access.RoleOf(ctx))
	}
	return []string{t.logFaultNote(listing.Fault)}, err
}

func (t Tools) addEvents(ctx context.Context, i incidents.Incident, e *Evidence) (notes []string, _ error) {
	const searched = 500
	query := events.Query{Since: i.From(), Until: i.At.Add(time.Second), Limit: searched} // an event's time is rounded up to a second
	all, _, err := t.feed.Log(ctx, query)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(event events.Event) bool {
		return events.Actions{events.Hitch, plugin.EventError, events.ServerDown, events.ServerUp}.Match(event) || i.MayBeOfNextRun(event.At)
	})
	last, _ := newest(all, evidenceEvents)
	e.Events = t.showEvents(ctx, last)

	missing, err := t.feed.Missing(ctx, query)
	if err != nil {
		return nil, err
	}
	for _, loss := range missing {
		notes = append(notes, loss.String())
	}
	query.Actions, query.Limit = events.Actions{events.Hitch}, evidenceHitches
	last, _, err = t.feed.Log(ctx, query)
	e.Hitches = t.showEvents(ctx, last)
	return notes, err
}

func (t Tools) addAdminEvidence(ctx context.Context, i incidents.Incident, e *Evidence) (notes []string, _ error) {
	if !access.CallerIs(ctx, access.Admin) {
		return []string{"Changes, logs and dumps are shown only to admins."}, nil
	}
	changes, more, err := t.files.History(ctx, history.Filter{Since: i.From(), Until: i.At, Limit: evidenceChanges})
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		change := EarlierChange{UndoID: c.ID, At: c.At, Procedure: c.Procedure, Who: c.Who, Paths: []string{c.Path}, CanUndo: c.CanUndo}
		for _, other := range c.Others {
			change.Paths = append(change.Paths, other.Path)
		}
		e.Changes = append(e.Changes, change)
	}
	if more {
		notes = append(notes, "history_list has further changes.")
	}

	folders := t.incidents.Folders()
	if e.Logs = folders.LogEnds(ctx, i, t.screen.Mask.Prose); folders.Game == "" {
		notes = append(notes, "No logs or dumps were looked for, because paths.gameRoot is not set.")
	} else if len(e.Logs) == 0 {
		notes = append(notes, "There was no sourcemod_fatal.log, console.log or debug.log; the game's -condebug and -debug options make the last two.")
	}
	if e.Dumps, err = folders.Dumps(ctx, i); err != nil {
		notes = append(notes, "Not every folder could be searched for dumps: "+err.Error()+".")
	}
	return notes, nil
}
