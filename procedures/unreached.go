package procedures

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// unlessUnreached keeps a file that could not be looked for, because its host is
// down, from passing for one that is not there. A change that was made is still reported.
func unlessUnreached(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		ctx, doubt := gamefs.Doubting(ctx)
		result, err := next(ctx, call)
		if doubt() == nil {
			return result, err
		}
		blamesFiles := err != nil && slices.Contains([]router.Code{router.NotFound, router.PreconditionFailed}, router.AsError(err).Code)
		if blamesFiles || err == nil && call.Procedure.Kind() == router.KindQuery {
			return nil, doubt()
		}
		return result, err
	}
}
