package trpc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/door"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/web"
)

const (
	pingInterval = 15 * time.Second
	// sessionCheckInterval is how long a stream can outlive its session.
	sessionCheckInterval = time.Second

	lastEventIDField = "lastEventId"
)

var (
	errSessionEnded = router.Errorf(router.Unauthorized, "the session has ended; sign in again")
	// errReconnect ends a stream with no last word, so that the client opens it again.
	errReconnect = errors.New("the stream must be opened again")
)

// stream serves a subscription as server-sent events.
func (d *api) stream(c echo.Context, p *router.Procedure) error {
	req := c.Request()
	live, release := web.UntilShutdown(req.Context())
	defer release()
	ctx, end := context.WithCancelCause(live)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer end(nil)

	who, updates, err := d.subscribe(ctx, c, p)
	// An EventSource cannot read the body of a failed response, so even a refusal is an event.
	events := openEvents(c.Response())
	if err == nil {
		web.Recognize(req) // The streams of visitors have a limit of their own.
		events.send("connected", "", fmt.Appendf(nil, `{"reconnectAfterInactivityMs":%d}`, 3*pingInterval.Milliseconds()))
		watching.Go(func() { end(d.watch(ctx, req, who, events)) })
		err = events.relay(ctx, updates)
	}
	switch {
	case errors.Is(context.Cause(ctx), errSessionEnded):
		events.send("serialized-error", "", shapeError(errSessionEnded, p.Path()).encode())
	case ctx.Err() != nil:
	case err != nil:
		events.send("serialized-error", "", shapeError(err, p.Path()).encode())
	default:
		events.send("return", "", nil)
	}
	return nil
}

func (d *api) subscribe(ctx context.Context, c echo.Context, p *router.Procedure) (visitor, door.Updates, error) {
	who, err := d.identify(c.Request())
	if err != nil {
		web.LogInternal(c, err, d.opts.Logger)
		return who, nil, err
	}
	if err := who.mayTry(p); err != nil {
		return who, nil, err
	}
	if err := d.streams.admit(ctx, who.Caller); err != nil {
		return who, nil, err
	}
	input, err := readInput(c, who)
	if err != nil {
		return who, nil, err
	}
	if id := cmp.Or(c.Request().Header.Get("Last-Event-ID"), c.QueryParam(lastEventIDField)); id != "" && resumes(p) {
		input = withLastEventID(input, id)
	}
	updates, err := d.router.Subscribe(router.WithCaller(ctx, who.Caller), p.Path(), input)
	return who, updates, err
}

// resumes reports whether a subscription takes the id of the last update that its client saw.
func resumes(p *router.Procedure) bool {
	var schema struct{ Properties map[string]json.RawMessage }
	return json.Unmarshal(p.InputSchema(), &schema) == nil && schema.Properties[lastEventIDField] != nil
}

// withLastEventID puts id into an input. It leaves a malformed one for the router to refuse.
func withLastEventID(input []byte, id string) []byte {
	fields := map[string]router.JSON{}
	if len(input) > 0 && (json.Unmarshal(input, &fields) != nil || fields == nil) {
		return input
	}
	fields[lastEventIDField], _ = json.Marshal(id)
	input, _ = json.Marshal(fields)
	return input
}

// watch pings the client, and returns when ctx ends or the stream's caller is no longer who they were.
func (d *api) watch(ctx context.Context, req *http.Request, who visitor, events *eventWriter) error {
	pings, checks := time.Tick(pingInterval), time.Tick(sessionCheckInterval)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-pings:
			if !events.send("ping", "", nil) {
				return errReconnect
			}
		case <-checks:
			switch now, err := d.identify(req); {
			case err == nil && (now.ID != who.ID || now.signedIn != who.signedIn):
				return errSessionEnded
			case err != nil, now.Role != who.Role, !slices.Equal(now.Scopes, who.Scopes):
				return errReconnect
			}
		}
	}
}
