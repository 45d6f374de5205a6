package router

import (
	"context"
	"errors"
	"fmt"
)

// A Code classifies an error, by tRPC's names.
type Code string

// The error codes.
const (
	ParseError           Code = "PARSE_ERROR"
	BadRequest           Code = "BAD_REQUEST"
	Unauthorized         Code = "UNAUTHORIZED"
	Forbidden            Code = "FORBIDDEN"
	NotFound             Code = "NOT_FOUND"
	MethodNotSupported   Code = "METHOD_NOT_SUPPORTED"
	Timeout              Code = "TIMEOUT"
	Conflict             Code = "CONFLICT"
	PreconditionFailed   Code = "PRECONDITION_FAILED"
	PayloadTooLarge      Code = "PAYLOAD_TOO_LARGE"
	UnsupportedMediaType Code = "UNSUPPORTED_MEDIA_TYPE"
	TooManyRequests      Code = "TOO_MANY_REQUESTS"
	ClientClosedRequest  Code = "CLIENT_CLOSED_REQUEST"
	Internal             Code = "INTERNAL_SERVER_ERROR"
	ServiceUnavailable   Code = "SERVICE_UNAVAILABLE"
)

// An Error is a failure that the caller may read. Any other error that a
// handler returns is logged, and reaches the caller as a bare [Internal].
type Error struct {
	Code    Code
	Message string
	// Cause is for [errors.Is] and the log. No door shows it.
	Cause error
}

// Error returns the message alone, so that printing it reveals no cause.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// Errorf returns an [*Error] whose whole formatted text is shown to the
// caller. An operand of %w becomes its cause.
func Errorf(code Code, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), Cause: errors.Unwrap(err)}
}

// AsError returns err as a caller will see it, or nil if err is nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Code: Timeout, Message: "the call timed out", Cause: err}
	case errors.Is(err, context.Canceled):
		return &Error{Code: ClientClosedRequest, Message: "the call was canceled", Cause: err}
	}
	return &Error{Code: Internal, Message: "internal error; the cause is in the log", Cause: err}
}
