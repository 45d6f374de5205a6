package secret

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// MaskErrors is middleware that keeps an error from repeating a key or link
// token that was pasted into the wrong field. It knows none of the config's
// secrets, since masking one would confirm a guess at it.
func MaskErrors(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		result, err := next(ctx, call)
		if public := router.AsError(err); public != nil {
			if masked := (Mask{}).Text(public.Message); masked != public.Message {
				return nil, &router.Error{Code: public.Code, Message: masked}
			}
		}
		return result, err
	}
}
