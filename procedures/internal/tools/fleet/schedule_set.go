package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/schedules"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const SetScheduleDoc = "Run a tool at set times, as you, or replace or delete such a schedule. What needs confirm is confirmed now. " +
	"For several servers, schedule on_servers."

type setScheduleInput struct {
	Name          string        `json:"name" validate:"required,max=64"`
	Cron          string        `json:"cron,omitempty" validate:"max=200" jsonschema_description:"Five fields: 30 4 * * * is 04:30 daily."`
	Tool          string        `json:"tool,omitempty" validate:"max=64"`
	Arguments     router.Object `json:"arguments,omitempty" audit:"length"`
	Server        string        `json:"server,omitempty" validate:"max=32"`
	Timezone      string        `json:"timezone,omitempty" validate:"max=64" jsonschema_description:"Such as Europe/Berlin. Default: this machine's."`
	OnlyWhenEmpty bool          `json:"onlyWhenEmpty,omitempty" jsonschema_description:"Skip a run unless no human is on."`
	Delete        bool          `json:"delete,omitempty"`
	gate.Confirmation
}

type ScheduleChange struct {
	OK       bool      `json:"ok"`
	NextRun  time.Time `json:"nextRun,omitzero"`
	Replaced bool      `json:"replaced,omitempty" jsonschema_description:"You had a schedule of this name."`
	Deleted  bool      `json:"deleted,omitempty"`
	Note     string    `json:"note,omitempty"`
	gate.Preview
}

const needsProcess = "A sourcemod-mcp process must be running when a run is due: serve, or one that an MCP client keeps open. " +
	"Otherwise the run is missed, and is not made up."

func (t Tools) SetSchedule(ctx context.Context, in setScheduleInput) (ScheduleChange, error) {
	caller, name := access.CallerOf(ctx), strings.TrimSpace(in.Name)
	var d draft
	if !in.Delete {
		var err error
		if d, err = t.prepare(ctx, name, in); err != nil {
			return ScheduleChange{}, err
		}
	}
	wish := fmt.Sprintf("make the schedule %q, which runs %s at the cron times %q (%s) and does not ask again", name, in.Tool, in.Cron, cmp.Or(in.Timezone, "local time"))
	if preview, needed := in.HoldAll(ctx, wish, d.risks); needed {
		preview.Reason += "." + d.caution
		return ScheduleChange{Preview: preview}, nil
	}
	if in.Delete {
		return ScheduleChange{OK: true, Deleted: true}, t.Schedules.Delete(ctx, caller, name)
	}
	next, replaced, err := t.Schedules.Put(ctx, caller, d.schedule)
	return ScheduleChange{OK: true, NextRun: next, Replaced: replaced, Note: needsProcess + d.caution}, err
}

// A draft is a schedule that is not stored yet, and what the rehearsal of its call has shown.
type draft struct {
	schedule schedules.Schedule
	risks    []gate.Risk
	caution  string
}

// prepare checks all that can be checked today.
func (t Tools) prepare(ctx context.Context, name string, in setScheduleInput) (draft, error) {
	mask := t.maskFor(ctx)
	switch {
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) || mask.Text(name) != name:
		return draft{}, router.Errorf(router.BadRequest, "name: must be one line of visible text, with no key or password in it")
	case in.Cron == "":
		return draft{}, router.Errorf(router.BadRequest, "cron: is required, except with delete")
	case in.Tool == "":
		return draft{}, router.Errorf(router.BadRequest, "tool: is required, except with delete")
	}
	if _, err := schedules.ParseTimetable(in.Cron, in.Timezone); err != nil {
		return draft{}, err
	}
	if server, named := in.Arguments["server"].(string); named && (in.Server == "" || in.Server == server) {
		in.Server, in.Arguments = server, maps.Clone(in.Arguments)
		delete(in.Arguments, "server")
	}
	e, err := t.newErrand(ctx, in.Tool, in.Arguments)
	if err != nil {
		return draft{}, err
	}
	audit.NoteArguments(ctx, "arguments", e.tool, e.input())
	call := schedules.Call{
		Tool: in.Tool, Arguments: e.input(), OnlyWhenEmpty: in.OnlyWhenEmpty, ByAgent: router.HasAsker(ctx), Approved: gate.NeedsPerson(ctx),
	}
	if call.Server, err = t.serverFor(ctx, e, in); err != nil {
		return draft{}, err
	}
	if err := t.checkStorable(ctx, e); err != nil {
		return draft{}, err
	}
	if call.Server != "" {
		e = e.with("server", call.Server)
	}
	risks, rehearsed := e.rehearse(ctx)
	if rehearsed.err != nil {
		return draft{}, under("nothing was scheduled, because the call would fail now: ", rehearsed.err)
	}
	call.Consent = gate.ConsentTo(risks)
	s := schedules.Schedule{Name: name, Cron: strings.TrimSpace(in.Cron), Timezone: in.Timezone, Call: call}
	return draft{s, risks, rehearsed.caution}, nil
}

// serverFor names the server even where there is only one, as the config may gain another.
func (t Tools) serverFor(ctx context.Context, e errand, in setScheduleInput) (string, error) {
	_, isFanOut := e.decoded.(onServersInput)
	_, isSchedule := e.decoded.(setScheduleInput)
	switch {
	case game.IsForOneServer(e.tool):
		s, err := t.Servers.Pick(ctx, in.Server)
		if err != nil {
			return "", err
		}
		return s.Name, nil
	case isSchedule:
		return "", router.Errorf(router.BadRequest, "tool: a schedule cannot make or delete schedules")
	case in.Server != "":
		return "", router.Errorf(router.BadRequest, "server: leave it out, as %s does not take one", in.Tool)
	case in.OnlyWhenEmpty && !isFanOut:
		return "", router.Errorf(router.BadRequest, "onlyWhenEmpty: %s acts on no server", in.Tool)
	}
	return "", nil
}
