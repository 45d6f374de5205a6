package transport

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/trpc"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

// An Authenticator says who holds a secret. It is asked on every request, and
// returns a [router.Unauthorized] error for a secret that is unknown, expired
// or revoked. The door fills in the caller's Address.
type Authenticator interface {
	// KeyCaller identifies the Bearer key of a request to /api/mcp. The
	// caller's Device must be particular to the key: budgets are kept by it.
	KeyCaller(ctx context.Context, key string) (router.Caller, error)
	// SessionCaller identifies a token that a handler gave to [router.SetSession].
	SessionCaller(ctx context.Context, token string) (router.Caller, error)
}

// HTTPOptions configures [NewHandler]. Only Auth is required.
type HTTPOptions struct {
	Auth Authenticator
	MCP  *mcpbridge.Options
	// Narrow, if set, lets a client of /api/mcp choose fewer tools and prompts by
	// the query of its URL. It returns which to keep, or nil for all; an error
	// refuses the request.
	Narrow func(query url.Values) (keep func(*router.Procedure) bool, err error)
	// Pages are served at every path outside /api. A path with no file
	// extension that names no file gets index.html.
	Pages fs.FS
	// PublicURL is the origin that a reverse proxy serves, such as
	// https://admin.example.com. Setting it allows that host name, and trusts
	// the X-Forwarded-For of a proxy on loopback.
	PublicURL string
	// CallsPerMinute is each key's budget on /api/mcp. Zero sets no limit.
	CallsPerMinute int
	// Refused, if set, hears of the requests to either API that are turned away
	// for their host, origin, key or budget, which the router never sees.
	Refused func(ctx context.Context, caller router.Caller, path string, err error)
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// NewHandler returns the HTTP doors to r: MCP at /api/mcp for holders of a
// key, tRPC v11 at /api/trpc for browsers, /healthz, and the pages.
func NewHandler(r *router.Router, opts HTTPOptions) (http.Handler, error) {
	if opts.Auth == nil {
		return nil, errors.New("transport: HTTPOptions.Auth is required")
	}
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	site, err := web.NewSite(opts.PublicURL)
	if err != nil {
		return nil, err
	}
	agents, err := web.NewMCP(r, site, web.MCPOptions{
		KeyCaller: opts.Auth.KeyCaller, Bridge: opts.MCP, Narrow: opts.Narrow, CallsPerMinute: opts.CallsPerMinute,
	})
	if err != nil {
		return nil, err
	}
	browsers := trpc.New(r, site, trpc.Options{SessionCaller: opts.Auth.SessionCaller, Logger: opts.Logger})
	return web.NewHandler(site, web.Options{APIs: []web.API{agents, browsers}, Pages: opts.Pages, Refused: opts.Refused, Logger: opts.Logger}), nil
}

// Serve serves handler on listener, with timeouts, until ctx ends. It then
// ends the open streams, gives the calls in flight some seconds to finish,
// and returns nil.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	return web.Serve(ctx, listener, handler)
}
