package transport

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	mcpPath  = "/api/mcp"
	trpcPath = "/api/trpc"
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
	site, err := newSite(opts.PublicURL)
	if err != nil {
		return nil, err
	}
	agents, err := newMCPDoor(r, site, opts)
	if err != nil {
		return nil, err
	}
	browsers := &trpcDoor{router: r, site: site, auth: opts.Auth, log: opts.Logger}

	e := echo.New()
	e.HTTPErrorHandler = func(err error, c echo.Context) {
		reportRefusal(c, err, site, opts.Refused)
		writeError(c, err, opts.Logger)
	}
	e.Pre(site.protect)
	// These are "not found" routes so that every method reaches the door, which answers in its own way.
	e.RouteNotFound(mcpPath, agents.serve)
	e.RouteNotFound(trpcPath+"/*", browsers.serve)
	e.RouteNotFound("/api/*", func(echo.Context) error { return errNoPage })
	e.RouteNotFound("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.RouteNotFound("/*", pages{opts.Pages}.serve)
	return e, nil
}

// readBody returns a request's body, or refuses one past the limit.
func readBody(c echo.Context) ([]byte, error) {
	req := c.Request()
	if req.ContentLength > maxMessageBytes {
		return nil, errBodyTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, req.Body, maxMessageBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, errBodyTooLarge
	}
	if err != nil {
		return nil, router.Errorf(router.BadRequest, "the request body was cut short")
	}
	return body, nil
}

var (
	errBodyTooLarge  = router.Errorf(router.PayloadTooLarge, "the request body is larger than the limit of %d MiB", maxMessageBytes>>20)
	errBatchTooLarge = router.Errorf(router.PayloadTooLarge, "the batch is larger than the limit of %d calls", maxBatchCalls)
)
