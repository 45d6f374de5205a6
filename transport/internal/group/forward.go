package group

import (
	"context"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

var (
	errLeft = router.Errorf(router.ServiceUnavailable, "this process is shutting down; the call was not run")
	errCut  = outcomeUnknown(router.Errorf(router.ServiceUnavailable, "the process that was running this call exited before it answered"))

	errStreamCut = router.Errorf(router.ServiceUnavailable, "the process that served this stream exited; subscribe again from the last id")
	// errNoAnswer means that the call may safely be tried again.
	errNoAnswer = errors.New("the leader did not answer")
)

func outcomeUnknown(cause error) error {
	return router.Errorf(router.AsError(cause).Code, "outcome unknown: %w; check whether the call took effect before you repeat it", cause)
}

// Middleware runs each call in the leading process, once the group is joined.
func (g *Group) Middleware() router.Middleware {
	return func(next router.Handler) router.Handler {
		return func(ctx context.Context, call *router.Call) (any, error) {
			if !g.joined.Load() || ctx.Value(forwardedKey{}) == g {
				return next(ctx, call)
			}
			return g.route(ctx, call, next)
		}
	}
}

func (g *Group) route(ctx context.Context, call *router.Call, next router.Handler) (any, error) {
	// Counting tries leaves out the time that a query ran before its leader went.
	for range int(leaderPatience / retryDelay) {
		if g.left.Load() {
			return nil, errLeft
		}
		t, err := g.elect()
		if err != nil {
			return nil, err
		}
		if t != nil {
			return t.runOwn(ctx, call, next)
		}
		if result, err := g.forward(ctx, call); !errors.Is(err, errNoAnswer) {
			return result, err
		}
		if err := door.Pause(ctx, retryDelay); err != nil {
			return nil, err
		}
	}
	return nil, g.errStuck()
}

func (g *Group) errStuck() error {
	return router.Errorf(router.ServiceUnavailable,
		"another process holds %s but has not answered for %s; stop it, and this one takes over", g.lead.Path(), leaderPatience)
}

func (g *Group) forward(ctx context.Context, call *router.Call) (any, error) {
	c, err := g.dial(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := c.exchange(ctx, g.router, call)
	if err == nil && call.Procedure.Kind() == router.KindSubscription {
		return c.updates(ctx), nil
	}
	c.close()
	if reply.Session != nil {
		router.SetSession(ctx, *reply.Session)
	}
	return reply.Data, err
}
