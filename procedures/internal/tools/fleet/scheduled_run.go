package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/schedules"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxReasonLength = 1000

var outcomes = map[verdict]schedules.Outcome{
	succeeded: schedules.OK, failed: schedules.Failed, held: schedules.Refused, skipped: schedules.Skipped, unknown: schedules.Unknown,
}

// Perform makes a schedule's call as its creator, with the role that they have now.
func (t Tools) Perform(ctx context.Context, s schedules.Schedule) (_ schedules.Outcome, reason string) {
	caller, err := t.Directory.CallerNow(ctx, s.AccountID, s.Device)
	if err != nil {
		return schedules.Refused, router.AsError(err).Message
	}
	ctx = audit.BySchedule(router.WithCaller(ctx, caller), s.Name)
	if s.Call.ByAgent {
		ctx = router.WithOffer(ctx, t.Offers)
		// The config may have come to need a person since the agent confirmed by itself.
		if t.NeedsPerson && !s.Call.Approved {
			s.Call.Consent = nil
		}
	}
	end := t.perform(gate.WithConsent(ctx, s.Call.Consent), s.Call)
	outcome := outcomes[end.verdict]
	if end.err != nil && router.AsError(end.err).Code == router.Forbidden {
		outcome = schedules.Refused
	}
	if end.verdict == held {
		end.reason += ". Set the schedule again to confirm that"
	}
	firstLine, _, _ := strings.Cut(end.reason, "\n")
	return outcome, fmt.Sprintf("%.*s", maxReasonLength, t.maskFor(ctx).Prose(firstLine))
}

func (t Tools) perform(ctx context.Context, call schedules.Call) ending {
	var arguments router.Object
	if err := json.Unmarshal(call.Arguments, &arguments); err != nil {
		return failure(err)
	}
	e, err := t.newErrand(ctx, call.Tool, arguments)
	if err != nil {
		if p := t.toolNamed(call.Tool); p != nil {
			caller, _ := router.CallerFrom(ctx)
			t.Audit.Refused(ctx, caller, p.Path(), err)
		}
		return failure(err)
	}
	run := &scheduledRun{servers: t.Servers, call: call}
	if call.Server != "" {
		return run.on(ctx, call.Server, e)
	}
	end := e.run(context.WithValue(ctx, scheduledRunKey{}, run))
	if run.overall != nil {
		return *run.overall
	}
	return end
}

// A scheduledRun is a call that nobody watches, so it looks at each server before and after.
type scheduledRun struct {
	servers *game.Fleet
	call    schedules.Call
	// overall is set by a call on several servers, whose result does not tell a skipped run from a failed one.
	overall *ending
}

type scheduledRunKey struct{}

// scheduledRunOf returns nil for a call that a person or an agent makes.
func scheduledRunOf(ctx context.Context) *scheduledRun {
	run, _ := ctx.Value(scheduledRunKey{}).(*scheduledRun)
	return run
}

// on runs an errand on one server.
func (r *scheduledRun) on(ctx context.Context, name string, e errand) ending {
	s, err := r.servers.Pick(ctx, name)
	if err != nil {
		return failure(err)
	}
	e = e.with("server", name)
	var risks []gate.Risk
	if r.call.Consent[name] != "" {
		risks, _ = e.rehearse(ctx)
	}
	if r.call.OnlyWhenEmpty {
		if reason := whyNotEmpty(ctx, s); reason != "" {
			return skip(reason)
		}
	}
	if slices.ContainsFunc(risks, gate.Risk.EndsProcess) {
		return watchRestart(ctx, s.Link, e.run)
	}
	return e.run(ctx)
}

// whyNotEmpty returns "" only if the server is known to have no human on it.
func whyNotEmpty(ctx context.Context, s *game.Server) string {
	const unsure = "not run, because it cannot be told whether anyone is playing: "
	switch state, err := s.Link.State(ctx); {
	case err != nil:
		return unsure + router.AsError(game.Explain(err)).Message
	case state.Doubt != "":
		return unsure + state.Doubt
	case state.Humans == 1:
		return "not run, because 1 player was on"
	case state.Humans > 1:
		return fmt.Sprintf("not run, because %d players were on", state.Humans)
	}
	return ""
}

// sumUp gives the run the worst ending of its servers, and the reasons of all.
func (r *scheduledRun) sumUp(servers []string, endings []ending) {
	r.overall = &ending{}
	for _, worse := range []verdict{skipped, held, unknown, failed} {
		if slices.ContainsFunc(endings, func(end ending) bool { return end.verdict == worse }) {
			r.overall.verdict = worse
		}
	}
	var fine, reasons []string
	for i, end := range endings {
		if firstLine, _, _ := strings.Cut(end.reason, "\n"); firstLine != "" {
			reasons = append(reasons, servers[i]+": "+firstLine)
		} else {
			fine = append(fine, servers[i])
		}
	}
	if reasons != nil && fine != nil {
		reasons = slices.Insert(reasons, 0, "ok on "+strings.Join(fine, ", "))
	}
	r.overall.reason = strings.Join(reasons, "; ")
}
