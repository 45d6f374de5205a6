package transport

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// statusClientClosedRequest is nginx's, and tRPC's; net/http has no name for it.
const statusClientClosedRequest = 499

// codes holds tRPC's numbers for each code.
var codes = map[router.Code]struct{ status, rpc int }{
	router.ParseError:           {http.StatusBadRequest, -32700},
	router.BadRequest:           {http.StatusBadRequest, -32600},
	router.Unauthorized:         {http.StatusUnauthorized, -32001},
	router.Forbidden:            {http.StatusForbidden, -32003},
	router.NotFound:             {http.StatusNotFound, -32004},
	router.MethodNotSupported:   {http.StatusMethodNotAllowed, -32005},
	router.Timeout:              {http.StatusRequestTimeout, -32008},
	router.Conflict:             {http.StatusConflict, -32009},
	router.PreconditionFailed:   {http.StatusPreconditionFailed, -32012},
	router.PayloadTooLarge:      {http.StatusRequestEntityTooLarge, -32013},
	router.UnsupportedMediaType: {http.StatusUnsupportedMediaType, -32015},
	router.TooManyRequests:      {http.StatusTooManyRequests, -32029},
	router.ClientClosedRequest:  {statusClientClosedRequest, -32099},
	router.Internal:             {http.StatusInternalServerError, -32603},
	router.ServiceUnavailable:   {http.StatusServiceUnavailable, -32603},
}

// An errorShape is a failure as tRPC writes it.
type errorShape struct {
	Message string `json:"message"`
	Code    int    `json:"code"`
	Data    struct {
		Code       router.Code `json:"code"`
		HTTPStatus int         `json:"httpStatus"`
		Path       string      `json:"path,omitempty"`
	} `json:"data"`
}

func shapeError(err error, path string) *errorShape {
	failure := router.AsError(err)
	numbers, known := codes[failure.Code]
	if !known {
		numbers = codes[router.Internal]
	}
	shape := &errorShape{Message: failure.Message, Code: numbers.rpc}
	shape.Data.Code, shape.Data.HTTPStatus, shape.Data.Path = failure.Code, numbers.status, path
	return shape
}

func (shape *errorShape) encode() []byte {
	data, _ := json.Marshal(shape) // Strings and numbers always encode.
	return data
}

// writeError answers a request that a door refused as a whole.
func writeError(c echo.Context, err error, log *slog.Logger) {
	if c.Response().Committed {
		return // The client hung up in mid-answer.
	}
	logInternal(c, err, log)
	shape := shapeError(err, "")
	if doorOf(c) == trpcPath {
		_ = c.JSON(shape.Data.HTTPStatus, map[string]any{"error": shape})
		return
	}
	_ = c.String(shape.Data.HTTPStatus, shape.Message+"\n")
}

// doorOf returns the path of the API that a request is for, or "".
func doorOf(c echo.Context) string {
	switch path := c.Request().URL.Path; {
	case path == mcpPath:
		return mcpPath
	case strings.HasPrefix(path, trpcPath+"/"):
		return trpcPath
	}
	return ""
}

// refusedCallerKey holds the caller of a request that was refused after they were known.
const refusedCallerKey = "refusedCaller"

func reportRefusal(c echo.Context, err error, site *site, hear func(context.Context, router.Caller, string, error)) {
	refusals := []router.Code{router.Unauthorized, router.Forbidden, router.TooManyRequests}
	if hear == nil || doorOf(c) == "" || !slices.Contains(refusals, router.AsError(err).Code) {
		return
	}
	caller, _ := c.Get(refusedCallerKey).(router.Caller)
	caller.Address = site.clientAddress(c.Request())
	hear(c.Request().Context(), caller, doorOf(c), err)
}

func logInternal(c echo.Context, err error, log *slog.Logger) {
	if failure := router.AsError(err); failure.Code == router.Internal && failure.Cause != nil {
		log.ErrorContext(c.Request().Context(), "request failed", "path", c.Request().URL.Path, "cause", failure.Cause)
	}
}

// wrongMethod refuses a request, naming the methods that would do.
func wrongMethod(c echo.Context, allowed string) error {
	c.Response().Header().Set(echo.HeaderAllow, allowed)
	return router.Errorf(router.MethodNotSupported, "this address takes only %s", allowed)
}
