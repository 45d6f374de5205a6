package door

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// EndingWith returns a child of ctx that also ends when other does.
func EndingWith(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(other, cancel)
	return ctx, func() { stop(); cancel() }
}

// Pause waits for d, or until ctx ends.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Bounding runs each MCP request in a context made by bound. The SDK detaches
// them from the context that it was given.
func Bounding(bound func(context.Context) (context.Context, context.CancelFunc)) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			growStack(0)
			ctx, cancel := bound(ctx)
			defer cancel()
			return next(ctx, method, req)
		}
	}
}

// growStack gives a request's new goroutine the stack that a call needs, while there is
// little to copy. Left to itself it would grow several times, deep inside the call.
//
//go:noinline
func growStack(index int) byte {
	var room [20 << 10]byte
	return room[index]
}
