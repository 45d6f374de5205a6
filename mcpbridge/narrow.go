package mcpbridge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type keepKey struct{}

// WithKeep does for one client what [Options.Keep] does for all. Give the
// context to [mcp.Server.Run] or [mcp.Server.Connect].
func WithKeep(ctx context.Context, keep func(*router.Procedure) bool) context.Context {
	return context.WithValue(ctx, keepKey{}, keep)
}

func (all offers[Listing]) narrow(keep func(*router.Procedure) bool) {
	if keep != nil {
		maps.DeleteFunc(all, func(_ string, o offer[Listing]) bool { return !keep(o.procedure) })
	}
}

// dropped reports whether [WithKeep] took the name away from this client.
func (all offers[Listing]) dropped(ctx context.Context, name string) bool {
	o, ours := all[name]
	keep, _ := ctx.Value(keepKey{}).(func(*router.Procedure) bool)
	return ours && keep != nil && !keep(o.procedure)
}

// offering lets a handler that calls other procedures see which of them this client has.
func (all offers[Listing]) offering(ctx context.Context) context.Context {
	return router.WithOffer(ctx, func(p *router.Procedure) bool {
		name := p.ToolName()
		return all[name].procedure == p && !all.dropped(ctx, name)
	})
}

// unlisted reports whether a list leaves the name out. What the application added by itself stays in.
func (all offers[Listing]) unlisted(ctx context.Context, name string) bool {
	o, ours := all[name]
	caller, known := router.CallerFrom(ctx)
	return ours && (!known || o.procedure.Allows(caller) != nil || all.dropped(ctx, name))
}

// forCaller narrows the tools and prompts to those of the client that is asking.
// whole gives the listing for each that the SDK holds without its schemas.
func forCaller(tools offers[*mcp.Tool], prompts offers[*mcp.Prompt], whole map[*mcp.Tool]*mcp.Tool) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			switch params := req.GetParams().(type) {
			case *mcp.CallToolParamsRaw:
				if tools.dropped(ctx, params.Name) {
					return nil, errUnknown("tool", params.Name)
				}
			case *mcp.GetPromptParams:
				if prompts.dropped(ctx, params.Name) {
					return nil, errUnknown("prompt", params.Name)
				}
			}
			result, err := next(ctx, method, req)
			if err != nil {
				return nil, err
			}
			switch list := result.(type) {
			case *mcp.ListToolsResult:
				list.Tools = slices.DeleteFunc(list.Tools, func(t *mcp.Tool) bool { return tools.unlisted(ctx, t.Name) })
				for i, tool := range list.Tools {
					list.Tools[i] = cmp.Or(whole[tool], tool)
				}
			case *mcp.ListPromptsResult:
				list.Prompts = slices.DeleteFunc(list.Prompts, func(p *mcp.Prompt) bool { return prompts.unlisted(ctx, p.Name) })
			}
			return result, nil
		}
	}
}

func errUnknown(kind, name string) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown %s %q", kind, name)}
}
