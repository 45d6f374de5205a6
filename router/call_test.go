package router_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const internal = "INTERNAL_SERVER_ERROR internal error; the cause is in the log"

var adminOnly = router.Guard(func(c router.Caller) error {
	if c.Role != "admin" {
		return router.Errorf(router.Forbidden, "admins only")
	}
	return nil
})

func panics(context.Context, struct{}) (int, error) { panic("hidden") }

func TestErrorsKeepTheirCauseForTheLog(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		route        router.Route
		want, logged string
	}{
		"coded":       {returns(0, router.Errorf(router.Conflict, "taken")), "CONFLICT taken", ""},
		"wrapped":     {returns(0, fmt.Errorf("hidden: %w", router.Errorf(router.NotFound, "gone"))), "NOT_FOUND gone", ""},
		"plain":       {returns(0, errors.New("hidden")), internal, "hidden"},
		"panic":       {router.Query(panics), internal, "call_test.go"},
		"unencodable": {returns(math.NaN(), nil), internal, "NaN"},
		"deadline":    {returns(0, context.DeadlineExceeded), "TIMEOUT the call timed out", ""},
		"canceled":    {returns(0, context.Canceled), "CLIENT_CLOSED_REQUEST the call was canceled", ""},
		"plain guard": {
			router.Query(panics, router.Guard(func(router.Caller) error { return errors.New("hidden") })),
			"FORBIDDEN you may not call p", "",
		},
	} {
		var log strings.Builder
		r := build(t, router.Routes{"p": tt.route}, &router.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if got := outcome(r.Call(as(t, "admin"), "p", nil)); got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
		if !strings.Contains(log.String(), tt.logged) || tt.logged == "" && log.Len() > 0 {
			t.Errorf("%s: logged %q, want %q", name, log.String(), tt.logged)
		}
	}
	if err := router.Errorf(router.NotFound, "no file: %w", fs.ErrNotExist); !errors.Is(err, fs.ErrNotExist) {
		t.Error("Errorf lost its cause")
	}
}

func TestCallsThatNeverReachAHandler(t *testing.T) {
	t.Parallel()
	r := build(t, router.Routes{"open": router.Query(panics), "shut": router.Query(panics, adminOnly), "ticks": counting(nil)}, nil)
	for _, tt := range [][2]string{
		{outcome(r.Call(t.Context(), "open", nil)), "UNAUTHORIZED the call has no caller"},
		{outcome(r.Call(as(t, "guest"), "shut", []byte("{bad"))), "FORBIDDEN admins only"},
		{outcome(r.Call(as(t, "admin"), "nope", nil)), `NOT_FOUND no procedure is named "nope"`},
		{outcome(r.Call(as(t, "admin"), "ticks", nil)), "METHOD_NOT_SUPPORTED ticks is a subscription, and cannot be called"},
		{drain(r.Subscribe(as(t, "admin"), "open", nil)), "METHOD_NOT_SUPPORTED open is a query, not a subscription"},
		{drain(r.Subscribe(as(t, "guest"), "ticks", nil)), "FORBIDDEN admins only"},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
}

func TestMiddlewareSeesEveryOutcome(t *testing.T) {
	t.Parallel()
	var seen []string
	note := func(name string) router.Middleware {
		return func(next router.Handler) router.Handler {
			return func(ctx context.Context, call *router.Call) (any, error) {
				result, err := next(ctx, call)
				seen = append(seen, fmt.Sprint(name, " ", router.ProcedureFrom(ctx).Path(), " ", call.Input, " ", err != nil))
				return result, err
			}
		}
	}
	r := build(t, router.Routes{"echo": router.Query(echo[left], adminOnly), "boom": router.Query(panics)},
		&router.Options{Middleware: []router.Middleware{note("outer"), note("inner")}, Logger: slog.New(slog.DiscardHandler)})
	_, _ = r.Call(as(t, "admin"), "echo", []byte(`{"Name":"a"}`))
	_, _ = r.Call(as(t, "guest"), "echo", []byte(`{"Name":"a"}`))
	_, _ = r.Call(as(t, "guest"), "boom", nil)
	want := []string{
		"inner echo {a} false", "outer echo {a} false",
		"inner echo <nil> true", "outer echo <nil> true",
		"inner boom {} true", "outer boom {} true",
	}
	if diff := cmp.Diff(want, seen); diff != "" {
		t.Error(diff)
	}
}

func TestMiddlewareCanAnswerWithRawJSON(t *testing.T) {
	t.Parallel()
	answer := func(router.Handler) router.Handler {
		return func(_ context.Context, call *router.Call) (any, error) { return call.Raw, nil }
	}
	r := build(t, router.Routes{"p": router.Query(panics)}, &router.Options{Middleware: []router.Middleware{answer}})
	if got := outcome(r.Call(as(t, ""), "p", []byte(`{"as": "sent"}`))); got != `{"as": "sent"}` {
		t.Errorf("got %s", got)
	}
	if got := outcome(r.Call(as(t, ""), "p", []byte(`{"unclosed`))); got != internal {
		t.Errorf("what is not JSON gives %s", got)
	}
}

func TestSetSessionNeedsAHook(t *testing.T) {
	t.Parallel()
	var kept router.Session
	hooked := router.WithSessionHook(t.Context(), func(s router.Session) { kept = s })
	if router.KeepsSessions(t.Context()) || router.SetSession(t.Context(), router.Session{Token: "a"}) {
		t.Error("a door without a hook claims to keep sessions")
	}
	if !router.KeepsSessions(hooked) || !router.SetSession(hooked, router.Session{Token: "b"}) || kept.Token != "b" {
		t.Errorf("the hook got %+v", kept)
	}
}

// counting streams two updates, the first holding a nil slice, and then fails if last does.
func counting(last func() error) router.Route {
	return router.Subscription(func(context.Context, struct{}) (iter.Seq2[router.Update[[]int], error], error) {
		return func(yield func(router.Update[[]int], error) bool) {
			if !yield(router.Update[[]int]{ID: "a"}, nil) || !yield(router.Update[[]int]{ID: "b", Data: []int{1}}, nil) {
				return
			}
			if err := last(); err != nil && yield(router.Update[[]int]{}, err) {
				yield(router.Update[[]int]{ID: "after the error"}, nil)
			}
		}, nil
	}, adminOnly)
}

func drain(updates iter.Seq2[router.Update[json.RawMessage], error], err error) string {
	if err != nil {
		return outcome(nil, err)
	}
	var parts []string
	for update, err := range updates {
		parts = append(parts, update.ID+outcome(update.Data, err))
	}
	return strings.Join(parts, " ")
}

func TestSubscriptionEndsAtItsFirstFailure(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		last func() error
		want string
	}{
		{func() error { return nil }, "a[] b[1]"},
		{func() error { return router.Errorf(router.Conflict, "lost") }, "a[] b[1] CONFLICT lost"},
		{func() error { return errors.New("hidden") }, "a[] b[1] " + internal},
		{func() error { panic("hidden") }, "a[] b[1] " + internal},
	} {
		r := build(t, router.Routes{"s": counting(tt.last)}, &router.Options{Logger: slog.New(slog.DiscardHandler)})
		if got := drain(r.Subscribe(as(t, "admin"), "s", nil)); got != tt.want {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
}

func TestSubscriberKeepsItsOwnPanic(t *testing.T) {
	t.Parallel()
	updates, err := build(t, router.Routes{"s": counting(nil)}, nil).Subscribe(as(t, "admin"), "s", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if v := recover(); v != "mine" {
			t.Errorf("recovered %v", v)
		}
	}()
	for _, err := range updates {
		if err != nil {
			t.Fatal(err)
		}
		panic("mine")
	}
}
