package web

import (
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// ReadBody returns a request's body, or refuses one past the limit.
func ReadBody(c echo.Context) ([]byte, error) {
	req := c.Request()
	if req.ContentLength > door.MaxMessageBytes {
		return nil, errBodyTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, req.Body, door.MaxMessageBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, errBodyTooLarge
	}
	if err != nil {
		return nil, router.Errorf(router.BadRequest, "the request body was cut short")
	}
	return body, nil
}

var (
	errBodyTooLarge = router.Errorf(router.PayloadTooLarge, "the request body is larger than the limit of %d MiB", door.MaxMessageBytes>>20)
	// ErrBatchTooLarge refuses a request that holds too many calls.
	ErrBatchTooLarge = router.Errorf(router.PayloadTooLarge, "the batch is larger than the limit of %d calls", door.MaxBatchCalls)
)
