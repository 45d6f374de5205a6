// Package mcpbridge serves the procedures of a [router.Router] that opted in
// with [router.MCP] as Model Context Protocol tools.
//
// It names no procedure and holds no logic of its own: arguments go to the
// router as they came, so guards, validation and middleware are the same for
// an agent as for any other caller.
package mcpbridge

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Options configures a server. The zero value works.
type Options struct {
	// Name and Version identify the application to clients.
	Name, Version string
	// Instructions tell an agent how the tools work together.
	Instructions string
	// Keep, if set, narrows the tools. One that it drops can be neither listed nor called.
	Keep func(*router.Procedure) bool
}

// NewServer returns a server with a tool for each procedure that opted in.
// opts may be nil. It fails if two paths give one tool name, or if a tool has
// a name, description or schema that well-known clients refuse.
//
// The caller comes from the context given to [mcp.Server.Run] or
// [mcp.Server.Connect]. One server serves any number of callers, and lists for
// each only the tools that its guards allow.
func NewServer(r *router.Router, opts *Options) (*mcp.Server, error) {
	opts = cmp.Or(opts, &Options{})
	tools, err := walk(r)
	if err != nil {
		return nil, err
	}
	server := mcp.NewServer(
		&mcp.Implementation{Name: cmp.Or(opts.Name, "mcpbridge"), Version: cmp.Or(opts.Version, "0.0.0")},
		&mcp.ServerOptions{
			Instructions: opts.Instructions,
			// The list never changes, and saying so keeps clients from holding a stream open.
			Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
			SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
		})
	for name, t := range tools {
		if opts.Keep == nil || opts.Keep(t.procedure) {
			// The SDK parses a schema several times over, at start-up and on each HTTP
			// call, and validates nothing with it. It gets the real one only to list it.
			server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}, t.handler(r))
		}
	}
	server.AddReceivingMiddleware(listForCaller(tools))
	return server, nil
}

// listForCaller completes the SDK's list of tools, and narrows it to the caller's.
func listForCaller(tools map[string]tool) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
				list.Tools = allowed(ctx, list.Tools, tools)
			}
			return result, err
		}
	}
}

func allowed(ctx context.Context, listed []*mcp.Tool, tools map[string]tool) []*mcp.Tool {
	caller, known := router.CallerFrom(ctx)
	kept := make([]*mcp.Tool, 0, len(listed))
	for _, entry := range listed {
		switch t, ours := tools[entry.Name]; {
		case !ours:
			kept = append(kept, entry)
		case known && t.procedure.Allows(caller) == nil:
			kept = append(kept, t.listing)
		}
	}
	return kept
}
