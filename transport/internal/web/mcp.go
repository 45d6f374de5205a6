package web

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/router/budget"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// MCPPath is the address of the door for MCP clients.
const MCPPath = "/api/mcp"

// MCPOptions configures [NewMCP].
type MCPOptions struct {
	// KeyCaller says who holds a Bearer key.
	KeyCaller      func(ctx context.Context, key string) (router.Caller, error)
	Bridge         *mcpbridge.Options
	Narrow         func(url.Values) (keep func(*router.Procedure) bool, err error)
	CallsPerMinute int
}

// An mcpDoor serves Streamable HTTP to the holders of keys. It keeps nothing between calls.
type mcpDoor struct {
	site    *Site
	opts    MCPOptions
	budgets *budget.Set
	// plain answers with JSON, and streaming with events, which progress needs.
	plain, streaming http.Handler
	sessions         sessions
}

// NewMCP returns the door at [MCPPath].
func NewMCP(r *router.Router, site *Site, opts MCPOptions) (API, error) {
	server, err := mcpbridge.NewServer(r, opts.Bridge)
	if err != nil {
		return nil, err
	}
	server.AddReceivingMiddleware(door.Bounding(WithCallTimeout))
	sdk := func(plain bool) http.Handler {
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
			Stateless:                    true,
			JSONResponse:                 plain,
			PropagateRequestCancellation: true,
			// The site checks the Host, and knows the public one; ReadBody bounds the body.
			DisableLocalhostProtection: true,
			MaxRequestBodyBytes:        -1,
		})
	}
	return &mcpDoor{
		site: site, opts: opts, budgets: budget.New(opts.CallsPerMinute),
		plain: sdk(true), streaming: sdk(false), sessions: sessions{server: server},
	}, nil
}

func (*mcpDoor) Path() string { return MCPPath }

func (*mcpDoor) Serves(path string) bool { return strings.TrimSuffix(path, "/") == MCPPath }

func (*mcpDoor) Refuse(c echo.Context, failure *router.Error) { writeText(c, failure) }

func (d *mcpDoor) Serve(c echo.Context) error {
	req := c.Request()
	if _, fromPage := req.Header[echo.HeaderOrigin]; fromPage {
		return router.Errorf(router.Forbidden, "%s is not for web pages: a request with an Origin header is refused", MCPPath)
	}
	if req.Method != http.MethodPost {
		return WrongMethod(c, http.MethodPost)
	}
	caller, err := d.identify(c)
	if err != nil {
		return err
	}
	Recognize(req)
	body, err := ReadBody(c)
	if err != nil {
		return err
	}
	if err := d.charge(c, caller, body); err != nil {
		return err
	}
	ctx := router.WithCaller(req.Context(), caller)
	if d.opts.Narrow != nil {
		keep, err := d.opts.Narrow(c.QueryParams())
		if err != nil {
			return err
		}
		ctx = mcpbridge.WithKeep(ctx, keep)
	}
	if served, err := d.sessions.serve(ctx, c, body); served {
		return err
	}
	d.serveStateless(ctx, c, body)
	return nil
}

const eventStream = "text/event-stream"

func acceptsEvents(req *http.Request) bool {
	return strings.Contains(strings.Join(req.Header.Values(echo.HeaderAccept), ","), eventStream)
}

func (d *mcpDoor) serveStateless(ctx context.Context, c echo.Context, body []byte) {
	req, sdk := c.Request().Clone(ctx), d.plain
	if acceptsEvents(req) && bytes.Contains(body, []byte(`"progressToken"`)) {
		sdk = d.streaming
	}
	// The SDK refuses a client that does not accept both, whichever it would answer with.
	req.Header.Set(echo.HeaderAccept, echo.MIMEApplicationJSON+", "+eventStream)
	req.Body = io.NopCloser(bytes.NewReader(body))
	sdk.ServeHTTP(c.Response(), req)
}

// BearerKey returns the API key that a request carries, or "".
func BearerKey(req *http.Request) string {
	scheme, key, _ := strings.Cut(req.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(key)
}

var errNoKey = router.Errorf(router.Unauthorized, "send an API key in the header Authorization: Bearer KEY")

func (d *mcpDoor) identify(c echo.Context) (router.Caller, error) {
	req := c.Request()
	caller, challenge, err := router.Caller{}, "Bearer", errNoKey
	if key := BearerKey(req); key != "" {
		caller, err = d.opts.KeyCaller(req.Context(), key)
		challenge = `Bearer error="invalid_token"`
	}
	caller.Address = d.site.ClientAddress(req)
	if err != nil && router.AsError(err).Code == router.Unauthorized {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, challenge)
	}
	return caller, err
}

// charge spends one call of the key's budget for each message in body.
func (d *mcpDoor) charge(c echo.Context, caller router.Caller, body []byte) error {
	messages, _ := door.SplitBatch(body)
	if len(messages) > door.MaxBatchCalls {
		return ErrBatchTooLarge
	}
	wait := d.budgets.SpendN(caller.Device, max(len(messages), 1))
	if wait == 0 {
		return nil
	}
	seconds := int(math.Ceil(wait.Seconds()))
	c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(seconds))
	c.Set(refusedCallerKey, caller)
	advice := fmt.Sprintf("try again in %d s", seconds)
	if len(messages) > d.opts.CallsPerMinute {
		advice = "the batch alone is, so split it"
	}
	return router.Errorf(router.TooManyRequests, "this key is over its limit of %d calls per minute; %s", d.opts.CallsPerMinute, advice)
}
