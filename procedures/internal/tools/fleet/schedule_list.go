package fleet

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/schedules"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const ListSchedulesDoc = "List your schedules, or everyone's for an admin, with the next run and the last outcome." + brief.Advice

type listSchedulesInput struct{ brief.Option }

type ScheduleList struct {
	Schedules []Schedule `json:"schedules"`
	Note      string     `json:"note"`
	brief.Result
}

type Schedule struct {
	Name          string         `json:"name"`
	NextRun       time.Time      `json:"nextRun"`
	LastRun       *schedules.Run `json:"lastRun,omitempty"`
	Missed        int            `json:"missed,omitempty" jsonschema_description:"How many runs were missed since it was set."`
	LastMissed    time.Time      `json:"lastMissed,omitzero"`
	Cron          string         `json:"cron"`
	Timezone      string         `json:"timezone,omitempty"`
	Tool          string         `json:"tool"`
	Arguments     router.JSON    `json:"arguments"`
	Server        string         `json:"server,omitempty"`
	OnlyWhenEmpty bool           `json:"onlyWhenEmpty,omitempty"`
	Account       string         `json:"account" jsonschema_description:"Whose role it runs with."`
	Key           string         `json:"key,omitempty" jsonschema_description:"The key that made it, with which it ends."`
}

func (t Tools) ListSchedules(ctx context.Context, _ listSchedulesInput) (ScheduleList, error) {
	all, err := t.Schedules.List(ctx, access.CallerOf(ctx))
	list := ScheduleList{Note: needsProcess}
	if !access.CallerIs(ctx, access.Admin) {
		list.Note = "These are only your own. " + list.Note
	}
	for _, s := range all {
		list.Schedules = append(list.Schedules, Schedule{
			Name: s.Name, NextRun: s.NextRun, LastRun: s.LastRun, Missed: s.Missed, LastMissed: s.LastMissed,
			Cron: s.Cron, Timezone: s.Timezone, Tool: s.Call.Tool, Arguments: router.JSON(s.Call.Arguments),
			Server: s.Call.Server, OnlyWhenEmpty: s.Call.OnlyWhenEmpty, Account: s.Account, Key: s.KeyName,
		})
	}
	return list, err
}

type runsInput struct {
	Name string `json:"name" validate:"required,max=64"`
}

type RunList struct {
	Runs []schedules.Run `json:"runs" jsonschema_description:"The latest, newest first."`
}

func (t Tools) ListRuns(ctx context.Context, in runsInput) (RunList, error) {
	runs, err := t.Schedules.Runs(ctx, access.CallerOf(ctx), in.Name)
	return RunList{Runs: runs}, err
}

type timesInput struct {
	Cron     string `json:"cron" validate:"required,max=200"`
	Timezone string `json:"timezone,omitempty" validate:"max=64"`
}

type Times struct {
	Next [3]time.Time `json:"next"`
}

// NextTimes lets a person see what a cron expression means before they save it.
func (Tools) NextTimes(_ context.Context, in timesInput) (times Times, _ error) {
	timetable, err := schedules.ParseTimetable(in.Cron, in.Timezone)
	if err != nil {
		return times, err
	}
	at := time.Now()
	for i := range times.Next {
		at = timetable.Next(at)
		times.Next[i] = at
	}
	return times, nil
}
