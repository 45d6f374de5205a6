package router_test

import (
	"context"
	"flag"
	"os"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestMain(m *testing.M) {
	// A -rapid.seed on the command line is parsed later, and wins.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func build(t testing.TB, routes router.Routes, opts *router.Options) *router.Router {
	t.Helper()
	r, err := router.New(routes, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func as(t testing.TB, role string) context.Context {
	return router.WithCaller(t.Context(), router.Caller{ID: "1", Role: role})
}

func echo[T any](_ context.Context, in T) (T, error) { return in, nil }

func accepts[T any]() router.Route {
	return router.Query(func(context.Context, T) (bool, error) { return true, nil })
}

func returns[T any](value T, err error) router.Route {
	return router.Query(func(context.Context, struct{}) (T, error) { return value, err })
}

// outcome writes a call's result or failure as one comparable string.
func outcome(output []byte, err error) string {
	if err != nil {
		return string(router.AsError(err).Code) + " " + err.Error()
	}
	return string(output)
}
