package transport

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net"
	"os"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var (
	errLeft = router.Errorf(router.ServiceUnavailable, "this process is shutting down; the call was not run")
	errCut  = router.Errorf(router.ServiceUnavailable,
		"outcome unknown: the process that was running this call exited before it answered; check whether it took effect before you repeat it")
	errStreamCut = router.Errorf(router.ServiceUnavailable, "the process that served this stream exited; subscribe again from the last id")
	// errNoAnswer means that the call may safely be tried again.
	errNoAnswer = errors.New("the leader did not answer")
)

// Middleware runs each call in the leading process. It must be the router's
// outermost, so that the rest, such as limits and audit, runs once. Until
// [Group.Join], calls run in this process.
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
		if err := pause(ctx, retryDelay); err != nil {
			return nil, err
		}
	}
	return nil, g.errStuck()
}

func (g *Group) errStuck() error {
	return router.Errorf(router.ServiceUnavailable,
		"another process holds %s but has not answered for %s; stop it, and this one takes over", g.lead.Path(), leaderPatience)
}

// A leaderConn is a connection on which the leader has greeted.
type leaderConn struct {
	net.Conn
	frames *json.Decoder
	close  func()
}

// dial connects to the leader. The connection closes when ctx ends, which cancels the call.
func (g *Group) dial(ctx context.Context) (*leaderConn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socketPath(g.dir))
	if err != nil {
		return nil, errNoAnswer
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	c := &leaderConn{Conn: conn, frames: json.NewDecoder(conn), close: func() { stop(); _ = conn.Close() }}
	if err := g.awaitGreeting(c); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (g *Group) awaitGreeting(c *leaderConn) error {
	var leader greeting
	_ = c.SetReadDeadline(time.Now().Add(leaderPatience))
	switch err := c.frames.Decode(&leader); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return g.errStuck()
	case err != nil:
		return errNoAnswer
	case leader.Version != g.version:
		return router.Errorf(router.PreconditionFailed,
			"version mismatch: this is version %s, but process %d, which runs the calls, is version %s; restart the older one",
			g.version, leader.PID, leader.Version)
	}
	_ = c.SetReadDeadline(time.Time{})
	return nil
}

func (g *Group) forward(ctx context.Context, call *router.Call) (any, error) {
	c, err := g.dial(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := c.exchange(ctx, call)
	if err == nil && call.Procedure.Kind() == router.KindSubscription {
		return c.updates(ctx), nil
	}
	c.close()
	if reply.Session != nil {
		router.SetSession(ctx, *reply.Session)
	}
	return reply.Data, err
}

// exchange sends the call and reads the first frame.
func (c *leaderConn) exchange(ctx context.Context, call *router.Call) (reply frame, err error) {
	request := forwardedCall{Caller: call.Caller, Path: call.Procedure.Path(), Input: call.Raw, KeepsSessions: router.KeepsSessions(ctx)}
	if err = json.NewEncoder(c).Encode(request); err == nil {
		err = c.frames.Decode(&reply)
	}
	switch {
	case err == nil:
		return reply, reply.err()
	case call.Procedure.Kind() != router.KindMutation:
		return frame{}, errNoAnswer
	case ctx.Err() != nil:
		return frame{}, router.Errorf(router.AsError(ctx.Err()).Code, "outcome unknown: the call ended before its answer came: %w", ctx.Err())
	}
	return frame{}, errCut
}

func (c *leaderConn) updates(ctx context.Context) iter.Seq2[router.Update[json.RawMessage], error] {
	return func(yield func(router.Update[json.RawMessage], error) bool) {
		defer c.close()
		for {
			var f frame
			if c.frames.Decode(&f) != nil {
				f = failed(errStreamCut)
			}
			if f.End || ctx.Err() != nil || !yield(router.Update[json.RawMessage]{ID: f.ID, Data: f.Data}, f.err()) || f.Code != "" {
				return
			}
		}
	}
}
