package fleet

import (
	"context"
	"encoding/json"
	"maps"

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
	p := t.toolNamed(name)
	switch {
	case p == nil:
		return errand{}, t.errNoTool(ctx, name)
	case !router.IsOffered(ctx, p):
		return errand{}, router.Errorf(router.Forbidden, "tool: %s is not among your tools; a toolset or the config's tools leaves it out", name)
	}
	if err := p.Allows(access.CallerOf(ctx)); err != nil {
		return errand{}, under("tool: "+name+": ", err)
	}
	if server := arguments["server"]; server != nil && server != "" {
		return errand{}, router.Errorf(router.BadRequest, "arguments.server: leave it out, and name the server beside tool")
	}
	return errand{router: t.Router(), tool: p, arguments: arguments}.checked()
}

// toolNamed returns nil for any other name, also that of a procedure which is no tool.
func (t Tools) toolNamed(name string) *router.Procedure {
	for _, p := range t.Router().Procedures() {
		if p.IsTool() && p.ToolName() == name {
			return p
		}
	}
	return nil
}

func (t Tools) errNoTool(ctx context.Context, name string) error {
	var usable []string
	for _, p := range t.Router().Procedures() {
		if p.IsTool() && p.Allows(access.CallerOf(ctx)) == nil && router.IsOffered(ctx, p) {
			usable = append(usable, p.ToolName())
		}
	}
	if near, ok := spelling.Nearest(name, usable); ok {
		return router.Errorf(router.NotFound, "tool: there is none named %q; did you mean %s?", name, near)
	}
	return router.Errorf(router.NotFound, "tool: there is none named %q", name)
}

// under puts a prefix before an error's message, and keeps its code.
func under(prefix string, err error) error {
	return router.Errorf(router.AsError(err).Code, "%s%w", prefix, err)
}

// hasUserID reports whether a player is named by a number that means someone else on another server, or after a restart.
func (e errand) hasUserID() bool { return e.arguments["userid"] != nil }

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

func (e errand) run(ctx context.Context) ending {
	result, err := e.router.Call(ctx, e.tool.Path(), e.input())
	if err != nil {
		return judgeError(err, e.tool.Kind())
	}
	return judge(result)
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
		return nil, failure(router.Errorf(router.PreconditionFailed, "%s", end.reason))
	case !reached:
		return nil, failure(end.err)
	case len(risks) == 0:
		return nil, ending{}
	}
	return risks, end
}
