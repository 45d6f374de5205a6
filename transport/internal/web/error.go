package web

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// statusClientClosedRequest is nginx's, and tRPC's; net/http has no name for it.
const statusClientClosedRequest = 499

var statuses = map[router.Code]int{
	router.ParseError:           http.StatusBadRequest,
	router.BadRequest:           http.StatusBadRequest,
	router.Unauthorized:         http.StatusUnauthorized,
	router.Forbidden:            http.StatusForbidden,
	router.NotFound:             http.StatusNotFound,
	router.MethodNotSupported:   http.StatusMethodNotAllowed,
	router.Timeout:              http.StatusRequestTimeout,
	router.Conflict:             http.StatusConflict,
	router.PreconditionFailed:   http.StatusPreconditionFailed,
	router.PayloadTooLarge:      http.StatusRequestEntityTooLarge,
	router.UnsupportedMediaType: http.StatusUnsupportedMediaType,
	router.TooManyRequests:      http.StatusTooManyRequests,
	router.ClientClosedRequest:  statusClientClosedRequest,
	router.Internal:             http.StatusInternalServerError,
	router.ServiceUnavailable:   http.StatusServiceUnavailable,
}

// Status returns the HTTP status of an error code.
func Status(code router.Code) int { return cmp.Or(statuses[code], http.StatusInternalServerError) }

func writeText(c echo.Context, failure *router.Error) {
	_ = c.String(Status(failure.Code), failure.Message+"\n")
}

// LogInternal logs the cause of an error that the client will see only as "internal".
func LogInternal(c echo.Context, err error, log *slog.Logger) {
	if failure := router.AsError(err); failure.Code == router.Internal && failure.Cause != nil {
		log.ErrorContext(c.Request().Context(), "request failed", "path", c.Request().URL.Path, "cause", failure.Cause)
	}
}

// WrongMethod refuses a request, naming the methods that would do.
func WrongMethod(c echo.Context, allowed string) error {
	c.Response().Header().Set(echo.HeaderAllow, allowed)
	return router.Errorf(router.MethodNotSupported, "this address takes only %s", allowed)
}
