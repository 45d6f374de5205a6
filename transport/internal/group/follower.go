package group

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// A leaderConn is a connection on which the leader has greeted.
type leaderConn struct {
	leader   greeting
	requests *json.Encoder
	frames   *json.Decoder
	close    func()
}

// A watchedConn gives up on a leader that neither reads nor sends a heartbeat.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(leaderPatience))
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(leaderPatience))
	return c.Conn.Write(p)
}

// dial connects to the leader. The connection closes when ctx ends, which cancels the call.
func (g *Group) dial(ctx context.Context) (*leaderConn, error) {
	conn, err := g.connect(ctx, g.dir)
	if errors.Is(err, os.ErrDeadlineExceeded) && ctx.Err() == nil {
		return nil, g.errStuck()
	}
	if err != nil {
		return nil, errNoAnswer
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	c := &leaderConn{
		requests: json.NewEncoder(watchedConn{conn}),
		frames:   json.NewDecoder(watchedConn{conn}),
		close:    func() { stop(); _ = conn.Close() },
	}
	if err := g.awaitGreeting(c); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (g *Group) awaitGreeting(c *leaderConn) error {
	switch err := c.frames.Decode(&c.leader); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return g.errStuck()
	case err != nil:
		return errNoAnswer
	case c.leader.Version != g.greeting.Version:
		return router.Errorf(router.PreconditionFailed,
			"version mismatch: this is version %s, but process %d, which runs the calls, is version %s; restart the older one",
			g.greeting.Version, c.leader.PID, c.leader.Version)
	case c.leader.Subject != g.greeting.Subject:
		return router.Errorf(router.PreconditionFailed,
			"settings mismatch: this process serves %s, but process %d, which runs the calls, serves %s; "+
				"restart the one with older settings, or, if both are right, keep them from sharing %s",
			g.greeting.Subject, c.leader.PID, c.leader.Subject, filepath.Dir(g.dir))
	}
	return nil
}

// exchange sends the call and reads its reply.
func (c *leaderConn) exchange(ctx context.Context, r *router.Router, call *router.Call) (reply frame, err error) {
	if err = c.requests.Encode(newForwardedCall(ctx, r, call)); err == nil {
		reply, err = c.awaitReply(ctx)
	}
	mutation, frozen := call.Procedure.Kind() == router.KindMutation, errors.Is(err, os.ErrDeadlineExceeded)
	switch {
	case err == nil:
		return reply, reply.err()
	case frozen && mutation:
		return frame{}, outcomeUnknown(c.errFrozen())
	case frozen:
		return frame{}, c.errFrozen()
	case !mutation:
		return frame{}, errNoAnswer
	case ctx.Err() != nil:
		return frame{}, outcomeUnknown(router.AsError(ctx.Err()))
	}
	return frame{}, errCut
}

func (c *leaderConn) errFrozen() error {
	return router.Errorf(router.ServiceUnavailable,
		"process %d, which runs the calls, has not answered for %s (stop it, and this one takes over)", c.leader.PID, leaderPatience)
}

func (c *leaderConn) updates(ctx context.Context) door.Updates {
	return func(yield func(door.Update, error) bool) {
		defer c.close()
		for {
			f := c.next()
			if f.End || ctx.Err() != nil || !yield(door.Update{ID: f.ID, Data: f.Data, Bookmark: f.Bookmark}, f.err()) || f.Code != "" {
				return
			}
		}
	}
}

// next returns a stream's next frame, or one that says why there is none.
func (c *leaderConn) next() (f frame) {
	switch err := c.frames.Decode(&f); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return failed(c.errFrozen())
	case err != nil:
		return failed(errStreamCut)
	}
	return f
}
