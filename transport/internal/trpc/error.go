package trpc

import (
	"cmp"
	"encoding/json"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

// numbers holds tRPC's number for each code.
var numbers = map[router.Code]int{
	router.ParseError:           -32700,
	router.BadRequest:           -32600,
	router.Unauthorized:         -32001,
	router.Forbidden:            -32003,
	router.NotFound:             -32004,
	router.MethodNotSupported:   -32005,
	router.Timeout:              -32008,
	router.Conflict:             -32009,
	router.PreconditionFailed:   -32012,
	router.PayloadTooLarge:      -32013,
	router.UnsupportedMediaType: -32015,
	router.TooManyRequests:      -32029,
	router.ClientClosedRequest:  -32099,
	router.Internal:             -32603,
	router.ServiceUnavailable:   -32603,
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
	shape := &errorShape{Message: failure.Message, Code: cmp.Or(numbers[failure.Code], numbers[router.Internal])}
	shape.Data.Code, shape.Data.HTTPStatus, shape.Data.Path = failure.Code, web.Status(failure.Code), path
	return shape
}

func (shape *errorShape) encode() []byte {
	data, _ := json.Marshal(shape) // Strings and numbers always encode.
	return data
}

func (*api) Refuse(c echo.Context, failure *router.Error) {
	_ = c.JSON(web.Status(failure.Code), map[string]any{"error": shapeError(failure, "")})
}
