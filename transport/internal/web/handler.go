// Package web is the HTTP server: its timeouts, the checks that every request
// passes, the pages, and the door for MCP clients that hold a key.
package web

import (
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// An API is a door under /api.
type API interface {
	// Path is where the door is, such as /api/mcp.
	Path() string
	// Serves reports whether a request for path is for this door.
	Serves(path string) bool
	// Serve answers a request of any method, or returns why it refuses the whole of it.
	Serve(echo.Context) error
	// Refuse writes a failure in the form that the door's clients read.
	Refuse(echo.Context, *router.Error)
}

// Options configures [NewHandler]. The transport package describes Pages and Refused.
type Options struct {
	APIs    []API
	Pages   fs.FS
	Refused func(ctx context.Context, caller router.Caller, path string, err error)
	Logger  *slog.Logger
}

type handler struct {
	Options
	site *Site
}

// NewHandler serves the APIs, /healthz and the pages of a site.
func NewHandler(site *Site, opts Options) http.Handler {
	h := handler{opts, site}
	e := echo.New()
	e.HTTPErrorHandler = h.refuse
	e.Pre(site.protect)
	// These are "not found" routes so that every method reaches the door, which answers in its own way.
	e.RouteNotFound("/api/*", h.serveAPI)
	e.RouteNotFound("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.RouteNotFound("/*", pages{opts.Pages}.serve)
	return e
}

// apiOf returns the API that a request is for, or nil.
func (h handler) apiOf(c echo.Context) API {
	for _, api := range h.APIs {
		if api.Serves(c.Request().URL.Path) {
			return api
		}
	}
	return nil
}

func (h handler) serveAPI(c echo.Context) error {
	if api := h.apiOf(c); api != nil {
		return api.Serve(c)
	}
	return errNoPage
}

// refusedCallerKey holds the caller of a request that was refused after they were known.
const refusedCallerKey = "refusedCaller"

// reported holds the refusals that say something about who is knocking.
var reported = []router.Code{router.Unauthorized, router.Forbidden, router.TooManyRequests}

// refuse answers a request that was turned away as a whole.
func (h handler) refuse(err error, c echo.Context) {
	api, failure := h.apiOf(c), router.AsError(err)
	if api != nil && h.Refused != nil && slices.Contains(reported, failure.Code) {
		caller, _ := c.Get(refusedCallerKey).(router.Caller)
		caller.Address = h.site.ClientAddress(c.Request())
		h.Refused(c.Request().Context(), caller, api.Path(), err)
	}
	if c.Response().Committed {
		return // The client hung up in mid-answer.
	}
	LogInternal(c, err, h.Logger)
	if api == nil {
		writeText(c, failure)
		return
	}
	api.Refuse(c, failure)
}
