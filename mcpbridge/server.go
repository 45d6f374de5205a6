package mcpbridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Options configures a server. The zero value works.
type Options struct {
	// Name and Version identify the application to clients.
	Name, Version string
	// Instructions tell an agent how the tools work together.
	Instructions string
	// Keep, if set, narrows the tools and prompts. One that it drops can be neither listed nor called.
	Keep func(*router.Procedure) bool
	// Configure and Extend, if set, add whatever else the SDK offers. Configure
	// edits the SDK's options, to set a completion handler for instance. Extend
	// gets the finished server, to add resources or middleware. What they add
	// passes no guard of the router; [router.CallerFrom] says who is asking.
	Configure func(*mcp.ServerOptions)
	Extend    func(*mcp.Server)
}

// NewServer returns a server with a tool or prompt for each procedure that opted
// in. opts may be nil. It fails if two paths give one name, or if a tool has a
// name, description or schema that well-known clients refuse.
//
// The caller comes from the context given to [mcp.Server.Run] or
// [mcp.Server.Connect]. One server serves any number of callers, and lists for
// each only what its guards allow.
func NewServer(r *router.Router, opts *Options) (*mcp.Server, error) {
	opts = cmp.Or(opts, &Options{})
	tools, toolErr := collect(r, "tool", (*router.Procedure).IsTool, describeTool)
	prompts, promptErr := collect(r, "prompt", isPrompt, describePrompt)
	if err := errors.Join(toolErr, promptErr); err != nil {
		return nil, err
	}
	tools.narrow(opts.Keep)
	prompts.narrow(opts.Keep)

	implementation := &mcp.Implementation{Name: cmp.Or(opts.Name, "mcpbridge"), Version: cmp.Or(opts.Version, "0.0.0")}
	server := mcp.NewServer(implementation, sdkOptions(opts, len(prompts) > 0))
	open, whole := new(openQuestions), map[*mcp.Tool]*mcp.Tool{}
	for _, tool := range tools {
		bare := withoutSchemas(tool.listing)
		whole[bare] = tool.listing
		server.AddTool(bare, toolHandler(r, tool.procedure, tools, open))
	}
	for _, prompt := range prompts {
		server.AddPrompt(prompt.listing, promptHandler(r, prompt))
	}
	server.AddReceivingMiddleware(forCaller(tools, prompts, whole))
	if opts.Extend != nil {
		opts.Extend(server)
	}
	return server, nil
}

func sdkOptions(opts *Options, hasPrompts bool) *mcp.ServerOptions {
	sdk := &mcp.ServerOptions{
		Instructions: opts.Instructions,
		// The lists never change, and saying so keeps clients from holding a stream open.
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	}
	if hasPrompts {
		sdk.Capabilities.Prompts = &mcp.PromptCapabilities{}
	}
	if opts.Configure != nil {
		opts.Configure(sdk)
	}
	return sdk
}

// An offer is a procedure, and how clients see it listed as a tool or a prompt.
type offer[Listing any] struct {
	procedure *router.Procedure
	listing   Listing
}

// offers holds the tools, or the prompts, by name.
type offers[Listing any] map[string]offer[Listing]

// collect describes the procedures that opted in, and reports every fault with its path.
func collect[Listing any](
	r *router.Router, kind string, optedIn func(*router.Procedure) bool, describe func(*router.Procedure) (Listing, error),
) (offers[Listing], error) {
	procedures := slices.DeleteFunc(r.Procedures(), func(p *router.Procedure) bool { return !optedIn(p) })
	listings, faults := make([]Listing, len(procedures)), make([]error, len(procedures))
	// Making the schemas is most of a program's start-up.
	var describing errgroup.Group
	describing.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range procedures {
		describing.Go(func() error {
			listings[i], faults[i] = describe(p)
			return nil
		})
	}
	_ = describing.Wait()

	all := offers[Listing]{}
	var errs []error
	for i, p := range procedures {
		name, listing, err := p.ToolName(), listings[i], faults[i]
		if other, taken := all[name]; taken {
			errs = append(errs, fmt.Errorf("%s and %s both give the %s name %s", other.procedure.Path(), p.Path(), kind, name))
		} else if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", p.Path(), err))
		}
		all[name] = offer[Listing]{p, listing}
	}
	return all, errors.Join(errs...)
}
