package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// An inputLimit is the most bytes of JSON that are read as a procedure's input.
type inputLimit int

// smallInput is for a procedure whose free-form JSON must fit the bridge plugin's
// 8 KB anyway. Megabytes of it would take seconds to decode before being refused.
var smallInput = router.Meta(inputLimit(256 << 10))

// withinInputLimit refuses an input that is past its procedure's limit, unread.
// A caller whom the guard refuses hears that instead.
func withinInputLimit(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		limit, limited := router.MetaOf[inputLimit](call.Procedure)
		if limited && len(call.Raw) > int(limit) && call.Procedure.Allows(call.Caller) == nil {
			return nil, router.Errorf(router.PayloadTooLarge,
				"the input is too large at %d bytes: the bridge plugin's limit is 8192 bytes, and a console line's is 510", len(call.Raw))
		}
		return next(ctx, call)
	}
}
