package access

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// CallerOf is for handlers, which the router never runs without a caller.
func CallerOf(ctx context.Context) router.Caller {
	caller, _ := router.CallerFrom(ctx)
	return caller
}

// RoleOf returns the role of a handler's caller.
func RoleOf(ctx context.Context) Role { return Role(CallerOf(ctx).Role) }

// CallerIs is for the parts of a result that need a higher role than its procedure.
func CallerIs(ctx context.Context, role Role) bool { return RoleOf(ctx).Includes(role) }
