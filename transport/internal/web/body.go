package web

import (
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// maxVisitorBodyBytes is ample for signing in.
const maxVisitorBodyBytes = 64 << 10

var (
	errBodyTooLarge = router.Errorf(router.PayloadTooLarge, "the request body is larger than the limit of %d MiB", door.MaxMessageBytes>>20)
	// ErrVisitorBodyTooLarge is the refusal of [ReadVisitorBody].
	ErrVisitorBodyTooLarge = router.Errorf(router.PayloadTooLarge,
		"the request body is larger than the limit of %d KiB for someone who is not signed in", maxVisitorBodyBytes>>10)
	// ErrBatchTooLarge refuses a request that holds too many calls.
	ErrBatchTooLarge = router.Errorf(router.PayloadTooLarge, "the batch is larger than the limit of %d calls", door.MaxBatchCalls)
)

// ReadBody returns the body that the holder of a key or a session sent, or refuses one past the limit.
func ReadBody(c echo.Context) ([]byte, error) {
	return readAtMost(c, door.MaxMessageBytes, errBodyTooLarge)
}

// ReadVisitorBody is [ReadBody] for anyone else.
func ReadVisitorBody(c echo.Context) ([]byte, error) {
	return readAtMost(c, maxVisitorBodyBytes, ErrVisitorBodyTooLarge)
}

func readAtMost(c echo.Context, limit int64, tooLarge error) ([]byte, error) {
	req := c.Request()
	if req.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, req.Body, limit))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge
	}
	if err != nil {
		return nil, router.Errorf(router.BadRequest, "the request body was cut short")
	}
	return body, nil
}
