package trpc_test

import (
	"context"
	"iter"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

func TestAMutationWithNoGuardNeedsASession(t *testing.T) {
	t.Parallel()
	run := func(context.Context, struct{}) (string, error) { return "ran", nil }
	stream := func(context.Context, struct{}) (iter.Seq2[router.Update[string], error], error) {
		return func(yield func(router.Update[string], error) bool) { yield(router.Update[string]{Data: "ran"}, nil) }, nil
	}
	r := must(router.New(router.Routes{
		"read": router.Query(run), "write": router.Mutation(run), "watch": router.Subscription(stream), "open": router.Mutation(run, router.Public()),
	}, nil))
	const stale = "Cookie: session_default=old"
	doortest.Play(t, must(transport.NewHandler(r, transport.HTTPOptions{Auth: doortest.NewBoard("a")})), []doortest.Scenario{
		{"query", doortest.Request("GET /api/trpc/read", ""), 200, `"ran"`, ""},
		{"mutation", doortest.Request("POST /api/trpc/write", "", stale), 401, "router.Public", ""},
		{"subscription", doortest.Request("GET /api/trpc/watch", ""), 200, `"ran"`, ""},
		{"behind a public one", doortest.Request("POST /api/trpc/open,write?batch=1", ""), 207, `"ran"}},{"error"`, ""},
		{"mutation, signed in", doortest.Request("POST /api/trpc/write", "", doortest.SignedIn), 200, `"ran"`, ""},
	})
}

func TestAVisitorsBodyIsSmall(t *testing.T) {
	t.Parallel()
	const signIn = "POST /api/trpc/sign-in"
	large := strings.Repeat(" ", 65<<10) + "{}"
	unsized := doortest.Request(signIn, large)
	unsized.ContentLength = -1
	doortest.Play(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{}), []doortest.Scenario{
		{"nobody", doortest.Request(signIn, large), 413, "64 KiB", ""},
		{"of unknown size", unsized, 413, "64 KiB", ""},
		{"a batch", doortest.Request(signIn+",sign-in?batch=1", large), 413, "64 KiB", ""},
		{"a session that has run out", doortest.Request("POST /api/trpc/notes.post", large, "Cookie: session_default=old"), 401, "sign in", ""},
		{"signed in", doortest.Request(signIn, large, doortest.SignedIn), 200, "true", ""},
	})
}

func TestAVisitorsMutationEndsWithItsConnection(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		ctx, hangUp := context.WithCancel(t.Context())
		go doortest.Record(b.Handler(transport.HTTPOptions{}), doortest.Request("POST /api/trpc/hold.write", "").WithContext(ctx))
		<-b.Held
		hangUp()
		if synctest.Wait(); !b.Idle() {
			t.Error("the mutation runs on")
		}
	})
}
