package fleet

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/gate"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/spelling"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// An errand is a call that is made for a caller: a tool that they have, and its arguments.
type errand struct {
	router    *router.Router
	tool      *router.Procedure
	arguments router.Object
	// decoded is the input that the tool makes of the arguments.
	decoded any
}

// newErrand refuses a tool that the caller could not call by itself, through the door that it came by.
func (t Tools) newErrand(ctx context.Context, name string, arguments router.Object) (errand, error) {
	caller := access.CallerOf(ctx)
	var usable []string
	for _, p := range t.Router().Procedures() {
		switch {
		case !p.IsTool():
		case p.ToolName() != name:
			if p.Allows(caller) == nil && router.IsOffered(ctx, p) {
				usable = append(usable, p.ToolName())
			}
		case !router.IsOffered(ctx, p):
			return errand{}, router.Errorf(router.Forbidden, "tool: %s is not among your tools; a toolset or the config's tools leaves it out", name)
		case p.Allows(caller) != nil:
			return errand{}, under("tool: "+name+": ", p.Allows(caller))
		case arguments["server"] != nil && arguments["server"] != "":
			return errand{}, router.Errorf(router.BadRequest, "arguments.server: leave it out, and name the server beside tool")
		default:
			return errand{router: t.Router(), tool: p, arguments: arguments}.checked()
		}
	}
	if near, ok := spelling.Nearest(name, usable); ok {
		return errand{}, router.Errorf(router.NotFound, "tool: there is none named %q; did you mean %s?", name, near)
	}
	return errand{}, router.Errorf(router.NotFound, "tool: there is none named %q", name)
}

// under puts a prefix before an error's message, and keeps its code.
func under(prefix string, err error) error {
	return router.Errorf(router.AsError(err).Code, "%s%w", prefix, err)
}

// with returns the errand with one more argument.
func (e errand) with(name string, value any) errand {
	arguments := router.Object{}
	maps.Copy(arguments, e.arguments)
	arguments[name] = value
	e.arguments = arguments
	return e
}

func (e errand) input() json.RawMessage {
	if e.arguments == nil {
		return json.RawMessage("{}")
	}
	input, _ := json.Marshal(e.arguments) // they were decoded from JSON
	return input
}

func (e errand) checked() (_ errand, err error) {
	if e.decoded, err = e.tool.Decode(e.input()); err != nil {
		return errand{}, under("arguments.", err)
	}
	return e, nil
}

// A verdict is how a call ended.
type verdict int

const (
	succeeded verdict = iota
	failed
	held    // the gate ran nothing
	skipped // it was not made
	unknown // it was cut short, and may have taken effect
)

// An ending is what came of an errand.
type ending struct {
	verdict verdict
	reason  string
	result  json.RawMessage
	err     error
}

func skip(reason string) ending { return ending{verdict: skipped, reason: reason} }

const unknownPrefix = "outcome unknown"

func (e errand) run(ctx context.Context) ending {
	result, err := e.router.Call(ctx, e.tool.Path(), e.input())
	if err == nil {
		return judge(result)
	}
	failure := router.AsError(err)
	cutShort := failure.Code == router.Timeout || failure.Code == router.ClientClosedRequest
	switch {
	case strings.HasPrefix(failure.Message, unknownPrefix):
		return ending{verdict: unknown, reason: failure.Message, err: err}
	case cutShort && e.tool.Kind() == router.KindMutation:
		return ending{verdict: unknown, reason: unknownPrefix + ": " + failure.Message, err: err}
	}
	return ending{verdict: failed, reason: failure.Message, err: err}
}

// judge reads a result by the fields that all results share. One with no ok is an answer, and so a success.
func judge(result json.RawMessage) ending {
	shared := struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
		gate.Preview
	}{OK: true}
	_ = json.Unmarshal(result, &shared) // text has none of them
	switch {
	case shared.RequiresConfirmation:
		return ending{verdict: held, reason: "not run, because it needs a confirmation: " + shared.Reason, result: result}
	case shared.OK:
		return ending{verdict: succeeded, result: result}
	case shared.Error == "":
		shared.Error = "its result says ok: false"
	}
	return ending{verdict: failed, reason: shared.Error, result: result}
}

// rehearse returns what the errand needs confirmed, and runs nothing. Its ending
// is held if there is anything, and failed if the call did not get as far as the gate.
func (e errand) rehearse(ctx context.Context) (risks []gate.Risk, end ending) {
	if !gate.Guards(e.tool) {
		return nil, ending{}
	}
	risks, reached := gate.Rehearse(ctx, func(ctx context.Context) { end = e.run(ctx) })
	switch {
	case !reached && end.err == nil:
		return nil, ending{verdict: failed, err: router.Errorf(router.PreconditionFailed, "%s", end.reason)}
	case !reached:
		return nil, ending{verdict: failed, err: end.err}
	case len(risks) == 0:
		return nil, ending{}
	}
	return risks, end
}
