package group

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
)

// A term is one process's time as the leader.
type term struct {
	group    *Group
	listener net.Listener
	// reads ends as soon as the term does, and writes only once drainLimit has passed.
	reads, writes       context.Context
	endReads, endWrites context.CancelFunc

	mu       sync.Mutex // orders admit and end
	inFlight sync.WaitGroup
}

// forwardedKey marks the context of a call that a term has already admitted.
type forwardedKey struct{}

func newTerm(g *Group) (*term, error) {
	listener, err := g.listen(g.base, g.dir)
	if err != nil {
		return nil, err
	}
	t := &term{group: g, listener: listener}
	t.writes, t.endWrites = context.WithCancel(context.WithValue(context.Background(), forwardedKey{}, g))
	t.reads, t.endReads = context.WithCancel(t.writes)
	return t, nil
}

// admit counts one more call in flight, unless the term has ended.
func (t *term) admit() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reads.Err() != nil {
		return false
	}
	t.inFlight.Add(1)
	return true
}

func (t *term) end() {
	// The listener goes first, so that a follower whose read was cut short reaches the next leader.
	_ = t.listener.Close()
	removeSocket(t.group.dir)
	t.mu.Lock()
	t.endReads()
	t.mu.Unlock()
	defer t.endWrites()
	defer time.AfterFunc(drainLimit, t.endWrites).Stop()
	t.inFlight.Wait()
}

// lifetime returns the context whose end cuts a call of p short.
func (t *term) lifetime(p *router.Procedure) context.Context {
	if p.Kind() == router.KindMutation {
		return t.writes
	}
	return t.reads
}

// runOwn runs a call from one of this process's own doors.
func (t *term) runOwn(ctx context.Context, call *router.Call, next router.Handler) (any, error) {
	if !t.admit() {
		return nil, errLeft
	}
	defer t.inFlight.Done()
	ctx, release := door.EndingWith(ctx, t.lifetime(call.Procedure))
	result, err := next(ctx, call)
	if updates, ok := result.(door.Updates); ok && err == nil {
		context.AfterFunc(ctx, release)
		return t.reportingCut(updates), nil
	}
	release()
	if err != nil && call.Procedure.Kind() == router.KindMutation && t.writes.Err() != nil {
		return nil, errCut
	}
	return result, err
}

// reportingCut keeps a stream that ends with the term from passing for a complete one.
func (t *term) reportingCut(updates door.Updates) door.Updates {
	return func(yield func(door.Update, error) bool) {
		for update, err := range updates {
			if !yield(update, err) {
				return
			}
		}
		if t.reads.Err() != nil {
			yield(door.Update{}, errStreamCut)
		}
	}
}

func (t *term) serve() {
	t.inFlight.Go(func() {
		for {
			conn, err := t.listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				// Most likely file descriptors have run out, which passes.
				_ = door.Pause(t.reads, takeoverPoll)
				continue
			}
			t.inFlight.Go(func() { t.answer(conn) })
		}
	})
}

// answer serves the one call that a connection carries.
func (t *term) answer(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(t.writes, func() { _ = conn.Close() })()
	if !trusts(t.listener, conn) {
		return
	}
	in, out := json.NewDecoder(conn), newFrameEncoder(conn)
	var request forwardedCall
	_ = conn.SetReadDeadline(time.Now().Add(leaderPatience))
	if out.Encode(t.group.greeting) != nil || in.Decode(&request) != nil {
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	p, err := t.group.router.Lookup(request.Path)
	if err != nil {
		_ = out.Encode(failed(err))
		return
	}
	ctx, cancel := context.WithCancel(router.WithOffer(router.WithCaller(t.lifetime(p), request.Caller), request.offers))
	defer cancel()
	follower := &relay{conn: conn, cancel: cancel, answers: make(chan router.Answer), out: out}
	t.inFlight.Go(func() { follower.readAnswers(ctx, in) })
	t.inFlight.Go(func() { heartbeat(ctx, conn) })
	if p.Kind() == router.KindSubscription {
		// A stream can be blocked on a follower that has stopped reading.
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		t.stream(ctx, request, out)
		return
	}
	// A query that was cut short gets no reply, so that the follower asks the next leader.
	if reply := t.call(follower.attach(ctx, request), request); ctx.Err() == nil {
		follower.send(reply)
	}
}

// heartbeat lets the follower tell a long call from a frozen leader. A
// connection keeps each Write whole, so it splits no frame.
func heartbeat(ctx context.Context, conn net.Conn) {
	for door.Pause(ctx, heartbeatInterval) == nil {
		_, _ = io.WriteString(conn, "\n")
	}
}

func (t *term) call(ctx context.Context, request forwardedCall) frame {
	var reply frame
	if request.KeepsSessions {
		ctx = router.WithSessionHook(ctx, func(s router.Session) { reply.Session = &s })
	}
	output, err := t.group.router.Call(ctx, request.Path, request.Input)
	if err != nil {
		failure := router.AsError(err)
		reply.Code, reply.Message = failure.Code, failure.Message
	}
	reply.Data = output
	return reply
}

func (t *term) stream(ctx context.Context, request forwardedCall, out *json.Encoder) {
	send := func(f frame) bool { return ctx.Err() == nil && out.Encode(f) == nil }
	updates, err := t.group.router.Subscribe(ctx, request.Path, request.Input)
	if err != nil {
		send(failed(err))
		return
	}
	if !send(frame{}) {
		return
	}
	for update, err := range updates {
		if err != nil {
			send(failed(err))
			return
		}
		if !send(frame{ID: update.ID, Data: update.Data, Bookmark: update.Bookmark}) {
			return
		}
	}
	send(frame{End: true})
}
