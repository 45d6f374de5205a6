// Package trpc is the door for browsers: tRPC v11 over HTTP, with sessions in a cookie.
package trpc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

const basePath = "/api/trpc"

// Options configures [New].
type Options struct {
	// SessionCaller says who holds the token in a cookie.
	SessionCaller func(ctx context.Context, token string) (router.Caller, error)
	Logger        *slog.Logger
}

// An api serves tRPC v11 to browsers, which hold a session cookie or nothing.
type api struct {
	router *router.Router
	site   *web.Site
	opts   Options

	streams streamCounts
}

// New returns the door at /api/trpc.
func New(r *router.Router, site *web.Site, opts Options) web.API {
	return &api{router: r, site: site, opts: opts}
}

func (*api) Path() string { return basePath }

func (*api) Serves(path string) bool { return strings.HasPrefix(path, basePath+"/") }

// An exchange is one call of a request, and then its outcome.
type exchange struct {
	path          string
	input, output json.RawMessage
	err           error
}

func (d *api) Serve(c echo.Context) error {
	req := c.Request()
	if err := d.screen(c); err != nil {
		return err
	}
	path := strings.TrimPrefix(req.URL.Path, basePath+"/")
	batch := c.QueryParam("batch") == "1"
	if p, err := d.router.Lookup(path); err == nil && p.Kind() == router.KindSubscription && req.Method == http.MethodGet && !batch {
		return d.stream(c, p)
	}
	who, err := d.identify(req)
	if err != nil {
		return err
	}
	calls, err := readCalls(c, who, path, batch)
	if p, unknown := d.router.Lookup(path); errors.Is(err, web.ErrVisitorBodyTooLarge) && unknown == nil {
		// Someone whose session has run out needs to hear that, not that their file is large.
		return cmp.Or(who.mayTry(p), p.Allows(who.Caller), err)
	}
	if err != nil {
		return err
	}
	ctx := req.Context()
	if req.Method == http.MethodGet {
		d.runQueries(ctx, who, calls)
	} else {
		d.runMutations(ctx, c, who, calls)
	}
	return writeCalls(c, calls, batch)
}

// screen refuses what no browser on our own pages would send.
func (d *api) screen(c echo.Context) error {
	req := c.Request()
	mediaType, _, _ := strings.Cut(req.Header.Get(echo.HeaderContentType), ";")
	switch {
	case req.Method != http.MethodGet && req.Method != http.MethodPost:
		return web.WrongMethod(c, "GET, POST")
	case web.BearerKey(req) != "":
		return router.Errorf(router.Unauthorized, "an API key is not a session; keys work only on %s", web.MCPPath)
	case d.site.IsCrossOrigin(req):
		return router.Errorf(router.Forbidden, "a request from another site is refused")
	case req.Method == http.MethodPost && !strings.EqualFold(strings.TrimSpace(mediaType), echo.MIMEApplicationJSON):
		return router.Errorf(router.UnsupportedMediaType, "a mutation needs the header Content-Type: application/json")
	}
	return nil
}

func readCalls(c echo.Context, who visitor, path string, batch bool) ([]exchange, error) {
	input, err := readInput(c, who)
	if err != nil {
		return nil, err
	}
	if !batch {
		return []exchange{{path: path, input: input}}, nil
	}
	paths := strings.Split(path, ",")
	if len(paths) > door.MaxBatchCalls {
		return nil, web.ErrBatchTooLarge
	}
	var inputs map[string]json.RawMessage
	if len(input) > 0 && json.Unmarshal(input, &inputs) != nil {
		return nil, router.Errorf(router.BadRequest, `the input of a batch must be a JSON object such as {"0": …, "1": …}`)
	}
	calls := make([]exchange, len(paths))
	for i, path := range paths {
		calls[i] = exchange{path: path, input: inputs[strconv.Itoa(i)]}
	}
	return calls, nil
}

func readInput(c echo.Context, who visitor) ([]byte, error) {
	switch posted := c.Request().Method == http.MethodPost; {
	case posted && who.signedIn:
		return web.ReadBody(c)
	case posted:
		return web.ReadVisitorBody(c)
	}
	input := c.QueryParam("input")
	if input != "" {
		return []byte(input), nil
	}
	// A badly escaped input is dropped in parsing, and must not pass for none.
	if _, err := url.ParseQuery(c.QueryString()); err != nil {
		return nil, router.Errorf(router.BadRequest, "the query string is not properly escaped")
	}
	return nil, nil
}

func (d *api) runQueries(ctx context.Context, who visitor, calls []exchange) {
	ctx, cancel := web.WithCallTimeout(ctx)
	defer cancel()
	var running sync.WaitGroup
	for i := 1; i < len(calls); i++ {
		running.Go(func() { d.run(ctx, who, &calls[i], router.KindQuery) })
	}
	d.run(ctx, who, &calls[0], router.KindQuery)
	running.Wait()
}

// runMutations runs calls in order, and to their end even if the tab is closed.
// A stranger's end with the connection, or they could pile up without bound.
func (d *api) runMutations(ctx context.Context, c echo.Context, who visitor, calls []exchange) {
	if who.signedIn {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := web.WithCallTimeout(ctx)
	defer cancel()
	ctx = router.WithSessionHook(ctx, func(s router.Session) {
		c.SetCookie(d.cookie(c.Request(), s))
	})
	for i := range calls {
		d.run(ctx, who, &calls[i], router.KindMutation)
	}
}

var howToCall = map[router.Kind]string{
	router.KindQuery:        "GET",
	router.KindMutation:     "POST",
	router.KindSubscription: "a GET of its own",
}

// run makes a call, if its procedure is of the kind that the request's method stands for.
func (d *api) run(ctx context.Context, who visitor, call *exchange, kind router.Kind) {
	p, err := d.router.Lookup(call.path)
	switch {
	case err != nil:
		call.err = err
	case p.Kind() != kind:
		call.err = router.Errorf(router.MethodNotSupported, "%s is a %s, which takes %s", call.path, p.Kind(), howToCall[p.Kind()])
	default:
		if call.err = who.mayTry(p); call.err == nil {
			call.output, call.err = d.router.Call(router.WithCaller(ctx, who.Caller), call.path, call.input)
		}
	}
}

func writeCalls(c echo.Context, calls []exchange, batch bool) error {
	body, status := calls[0].appendTo(nil)
	if batch {
		body = append([]byte("["), body...)
		for _, call := range calls[1:] {
			var own int
			if body, own = call.appendTo(append(body, ',')); own != status {
				status = http.StatusMultiStatus
			}
		}
		body = append(body, ']')
	}
	return c.JSONBlob(status, body)
}

// appendTo adds the call's envelope to body, and returns its status. The output
// is JSON already, so it is not encoded again.
func (call *exchange) appendTo(body []byte) ([]byte, int) {
	if call.err == nil {
		return fmt.Appendf(body, `{"result":{"data":%s}}`, call.output), http.StatusOK
	}
	shape := shapeError(call.err, call.path)
	return fmt.Appendf(body, `{"error":%s}`, shape.encode()), shape.Data.HTTPStatus
}
