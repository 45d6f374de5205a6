package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const OnServersDoc = "Run one tool on several servers, side by side. ok means that it was ok on each. " +
	"If any needs confirm, it runs on none." + brief.Advice

type onServersInput struct {
	Servers       []string      `json:"servers" validate:"required,min=1,max=256,dive,max=32" jsonschema_description:"Server names; * is all the others."`
	Tool          string        `json:"tool" validate:"required,max=64"`
	Arguments     router.Object `json:"arguments,omitempty" audit:"length" jsonschema_description:"The tool's, without server."`
	StopOnFailure bool          `json:"stopOnFailure,omitempty" jsonschema_description:"Go in order, and skip the rest after a failure: a canary rollout."`
	gate.Confirmation
	brief.Option
}

type Results struct {
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty" jsonschema_description:"Which servers are not ok."`
	gate.Preview
	Results []ServerResult `json:"results"`
	brief.Result
}

type ServerResult struct {
	Server  string      `json:"server"`
	OK      bool        `json:"ok"`
	Skipped bool        `json:"skipped,omitempty" jsonschema_description:"The tool was not called."`
	Error   string      `json:"error,omitempty"`
	Result  router.JSON `json:"result,omitempty" jsonschema_description:"The tool's own."`
}

func (t Tools) OnServers(ctx context.Context, in onServersInput) (Results, error) {
	job, err := t.newFanOut(ctx, in)
	if err != nil {
		return Results{}, err
	}
	audit.NoteArguments(ctx, "arguments", job.tool, job.input())

	// An agent may well put confirm where the tool itself takes it.
	in.Confirmation = in.Or(job.decoded)
	switch {
	case !in.IsSettled(ctx):
		risks, rehearsed := job.rehearse(ctx)
		if i := slices.IndexFunc(rehearsed, func(end ending) bool { return end.err != nil }); i >= 0 && gate.IsRehearsal(ctx) {
			return Results{}, under("on "+job.servers[i]+": ", rehearsed[i].err)
		}
		wish := fmt.Sprintf("run %s on the game servers %s", in.Tool, strings.Join(job.servers, ", "))
		if preview, needed := in.HoldAll(ctx, wish, risks); needed {
			return heldResults(preview, job.servers, rehearsed), nil
		}
		ctx = gate.WithConsent(ctx, gate.ConsentTo(risks))
	case gate.Guards(job.tool):
		job.errand = job.with("confirm", true)
	}
	return resultsOf(job.servers, job.run(ctx)), nil
}

// newFanOut checks all that can be checked before the first server is touched.
func (t Tools) newFanOut(ctx context.Context, in onServersInput) (fanOut, error) {
	e, err := t.newErrand(ctx, in.Tool, in.Arguments)
	if err != nil {
		return fanOut{}, err
	}
	if !game.IsForOneServer(e.tool) {
		return fanOut{}, router.Errorf(router.BadRequest, "tool: %s does not act on one server, so call it by itself", in.Tool)
	}
	servers, err := t.chooseServers(ctx, in.Servers)
	if err != nil {
		return fanOut{}, err
	}
	if len(servers) > 1 && e.hasUserID() {
		return fanOut{}, router.Errorf(router.BadRequest, "arguments.userid: it is another player's on each server; give steamid")
	}
	return fanOut{errand: e, servers: servers, inOrder: in.StopOnFailure}, nil
}

const allOthers = "*"

func (t Tools) chooseServers(ctx context.Context, names []string) (chosen []string, _ error) {
	for i, name := range names {
		switch {
		case name == "":
			return nil, router.Errorf(router.BadRequest, "servers[%d]: is empty", i)
		case slices.Contains(names[:i], name):
			return nil, router.Errorf(router.BadRequest, "servers: %q is there twice", name)
		case name == allOthers:
			for _, s := range t.Servers.Visible(ctx) {
				if !slices.Contains(names, s.Name) {
					chosen = append(chosen, s.Name)
				}
			}
		default:
			if _, err := t.Servers.Pick(ctx, name); err != nil {
				return nil, err
			}
			chosen = append(chosen, name)
		}
	}
	if len(chosen) == 0 {
		return nil, router.Errorf(router.Forbidden, "servers: this key is limited to servers that the config no longer has")
	}
	return chosen, nil
}

func heldResults(preview gate.Preview, servers []string, rehearsed []ending) Results {
	for i, end := range rehearsed {
		if end.verdict != held {
			rehearsed[i] = skip("not run, because another server needs a confirmation")
		}
	}
	results := resultsOf(servers, rehearsed)
	results.Error, results.Preview = "", preview
	return results
}

var verdictPhrases = map[verdict]string{failed: "failed on", held: "not confirmed for", skipped: "skipped", unknown: "no answer from"}

func resultsOf(servers []string, endings []ending) Results {
	var results Results
	byVerdict := map[verdict][]string{}
	for i, end := range endings {
		byVerdict[end.verdict] = append(byVerdict[end.verdict], servers[i])
		results.Results = append(results.Results, ServerResult{
			Server: servers[i], OK: end.verdict == succeeded, Skipped: end.verdict == skipped, Error: end.reason, Result: router.JSON(end.result),
		})
	}
	var faults []string
	for _, v := range []verdict{failed, unknown, held, skipped} {
		if names := byVerdict[v]; names != nil {
			faults = append(faults, verdictPhrases[v]+" "+strings.Join(names, ", "))
		}
	}
	results.OK, results.Error = faults == nil, strings.Join(faults, "; ")
	return results
}
