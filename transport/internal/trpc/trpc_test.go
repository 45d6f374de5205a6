package trpc_test

import (
	"context"
	"encoding/json"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

func TestTRPCCalls(t *testing.T) {
	t.Parallel()
	const post, text = "POST /api/trpc/notes.post", `{"text":"a"}`
	doortest.Play(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{}), []doortest.Scenario{
		{"a GET never mutates", doortest.Request("GET /api/trpc/notes.post?input="+url.QueryEscape(text), "", doortest.SignedIn), 405, "takes POST", ""},
		{"nor in a batch", doortest.Request("GET /api/trpc/notes.post?batch=1&input="+url.QueryEscape(`{"0":`+text+`}`), "", doortest.SignedIn), 405, "takes POST", ""},
		{"a form", doortest.Request(post, text, doortest.SignedIn, "Content-Type: text/plain"), 415, `"code":-32015`, ""},
		{"another site", doortest.Request(post, text, doortest.SignedIn, "Sec-Fetch-Site: cross-site"), 403, "another site", ""},
		{"another port", doortest.Request(post, text, doortest.SignedIn, "Origin: http://localhost:81"), 403, "another site", ""},
		{"a query from another port", doortest.Request("GET /api/trpc/notes.list", "", doortest.SignedIn, "Sec-Fetch-Site: same-site"), 403, "another site", ""},
		{"a query from the address bar", doortest.Request("GET /api/trpc/notes.list", "", doortest.SignedIn, "Sec-Fetch-Site: none"), 200, "notes", ""},
		{"a key", doortest.Request(post, text, doortest.SignedIn, doortest.MemberKey), 401, "not a session", ""},
		{"a key in the cookie", doortest.Request(post, text, "Cookie: session_default=key-member"), 401, "sign in", ""},
		{"nobody", doortest.Request(post, text), 401, `"code":"UNAUTHORIZED"`, ""},
		{"PUT", doortest.Request("PUT /api/trpc/notes.post", text, doortest.SignedIn), 405, "", "Allow: GET, POST"},
		{"large body", doortest.Request(post, strings.Repeat(" ", 9<<20)+text, doortest.SignedIn), 413, "8 MiB", ""},
		{"none of those ran", doortest.Request("GET /api/trpc/notes.list", "", doortest.SignedIn), 200, `{"result":{"data":{"notes":[]}}}`, "Content-Type: application/json"},

		{"mutation", doortest.Request(post, text, doortest.SignedIn, "Origin: http://localhost"), 200, `{"result":{"data":1}}`, "Cache-Control: no-store"},
		{"bad input", doortest.Request(post, "{}", doortest.SignedIn), 400,
			`{"error":{"message":"text: is required","code":-32600,"data":{"code":"BAD_REQUEST","httpStatus":400,"path":"notes.post"}}}`, ""},
		{"bad JSON", doortest.Request(post, "{", doortest.SignedIn), 400, `"code":-32700`, ""},
		{"bad escape", doortest.Request("GET /api/trpc/whoami?input=%zz", ""), 400, "escaped", ""},
		{"unknown", doortest.Request("GET /api/trpc/nope", ""), 404, `"code":-32004`, ""},
		{"posted query", doortest.Request("POST /api/trpc/whoami", ""), 405, "takes GET", ""},
		{"stale cookie", doortest.Request("GET /api/trpc/whoami", "", "Cookie: session_default=old"), 200, `"a||127.0.0.1"`, ""},
		{"broken store", doortest.Request("GET /api/trpc/whoami", "", "Cookie: session_default=session-broken"), 500, "internal error", ""},

		{"batch in order", doortest.Request(post+",notes.post?batch=1", `{"0":`+text+`,"1":`+text+`}`, doortest.SignedIn), 200, `[{"result":{"data":2}},{"result":{"data":3}}]`, ""},
		{"mixed batch with a gap", doortest.Request(post+",notes.post?batch=1", `{"1":`+text+`}`, doortest.SignedIn), 207, `"path":"notes.post"}}},{"result":{"data":4}}]`, ""},
		{"failed batch", doortest.Request("GET /api/trpc/x,y?batch=1", ""), 404, `[{"error"`, ""},
		{"stream in a batch", doortest.Request("GET /api/trpc/notes.watch?batch=1", "", doortest.SignedIn), 405, "of its own", ""},
		{"bad batch", doortest.Request(post+"?batch=1", "[]", doortest.SignedIn), 400, "JSON object", ""},
		{"large batch", doortest.Request("GET /api/trpc/"+strings.Repeat("whoami,", 100)+"whoami?batch=1", ""), 413, "100 calls", ""},
	})
}

func TestSessionCookie(t *testing.T) {
	t.Parallel()
	const signIn, token = "POST /api/trpc/sign-in", `{"token":"t"}`
	doortest.Play(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{PublicURL: "https://example.com"}), []doortest.Scenario{
		{"in", doortest.Request(signIn, token, "Host: localhost:81"), 200, "true", "Set-Cookie: session_81=t; Path=/api/trpc; HttpOnly; SameSite=Strict"},
		{"behind TLS", doortest.Request(signIn, token, "Host: example.com"), 200, "", "Set-Cookie: session_default=t; Path=/api/trpc; HttpOnly; Secure; SameSite=Strict"},
		{"out", doortest.Request(signIn, "{}"), 200, "", "Set-Cookie: session_default=; Path=/api/trpc; Max-Age=0; HttpOnly; SameSite=Strict"},
	})
}

func TestAMutationOutlivesItsTab(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		ctx, hangUp := context.WithCancel(t.Context())
		go doortest.Record(b.Handler(transport.HTTPOptions{}), doortest.Request("POST /api/trpc/hold.write", "", doortest.SignedIn).WithContext(ctx))
		<-b.Held
		hangUp()
		synctest.Wait()
		if b.Idle() {
			t.Error("the mutation was cut short")
		}
		close(b.Release)
	})
}

const streamStart = "retry: 1000\n\nevent: connected\ndata: {\"reconnectAfterInactivityMs\":45000}\n\n"

func watch(input string) string { return "GET /api/trpc/notes.watch?input=" + url.QueryEscape(input) }

func TestStreams(t *testing.T) {
	t.Parallel()
	b := doortest.NewBoard("a")
	b.Notes = []string{"one\n\nevent: return", "two", "poison"}
	const second, end = "id: 2\ndata: {\"text\":\"two\"}\n\n", "event: return\ndata: \n\n"
	doortest.Play(t, b.Handler(transport.HTTPOptions{}), []doortest.Scenario{
		{"whole", doortest.Request(watch(`{"until":2}`), "", doortest.SignedIn), 200,
			streamStart + "id: 1\n" + `data: {"text":"one\n\nevent: return"}` + "\n\n" + second + end, "Content-Type: text/event-stream"},
		{"resumed by header", doortest.Request(watch(`{"until":2,"lastEventId":"0"}`), "", doortest.SignedIn, "Last-Event-ID: 1"), 200, streamStart + second + end, ""},
		{"resumed by query", doortest.Request(watch(`{"until":2}`)+"&lastEventId=1", "", doortest.SignedIn), 200, streamStart + second + end, ""},
		{"failing", doortest.Request(watch(""), "", doortest.SignedIn, "Last-Event-ID: 1"), 200, streamStart + second + "event: serialized-error\n" + `data: {"message":"a bad note"`, ""},
		{"refused", doortest.Request(watch(""), ""), 200, "retry: 1000\n\nevent: serialized-error\n" + `data: {"message":"sign in"`, ""},
		{"bad input", doortest.Request(watch("null"), "", doortest.SignedIn, "Last-Event-ID: 1"), 200, "must be an object", ""},
	})
}

func TestAStreamFollowsItsSession(t *testing.T) {
	t.Parallel()
	const pinged = streamStart + "event: ping\ndata: \n\n"
	for want, holder := range map[string]router.Caller{
		pinged: {ID: "1", Role: "reader"},
		pinged + "event: serialized-error\n" + `data: {"message":"the session has ended; sign in again","code":-32001,` +
			`"data":{"code":"UNAUTHORIZED","httpStatus":401,"path":"notes.watch"}}` + "\n\n": {},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := doortest.NewBoard("a")
			time.AfterFunc(20500*time.Millisecond, func() { b.Grant("session-member", holder) })
			start := time.Now()
			got := doortest.Record(b.Handler(transport.HTTPOptions{}), doortest.Request(watch(""), "", doortest.SignedIn)).Body.String()
			if got != want || time.Since(start) != 21*time.Second {
				t.Errorf("after %s: got %q, want %q", time.Since(start), got, want)
			}
		})
	}
}

func TestOpenStreamsAreLimited(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		b.Notes = []string{"one"}
		handler := b.Handler(transport.HTTPOptions{})
		tabs, closeTabs := context.WithCancel(t.Context())
		for range 256 {
			go doortest.Record(handler, doortest.Request(watch(""), "", doortest.SignedIn).WithContext(tabs))
		}
		oneMore := func() string {
			synctest.Wait()
			return doortest.Record(handler, doortest.Request(watch(`{"until":1}`), "", doortest.SignedIn)).Body.String()
		}
		if got := oneMore(); !strings.Contains(got, "the limit is 256 open streams") {
			t.Errorf("past the limit: %s", got)
		}
		closeTabs()
		if got := oneMore(); !strings.Contains(got, "event: return") {
			t.Errorf("once the tabs have closed: %s", got)
		}
	})
}

// stalledTab never reads an update.
type stalledTab struct {
	*httptest.ResponseRecorder
	closed <-chan struct{}
}

func (tab stalledTab) Write(data []byte) (int, error) {
	if strings.HasPrefix(string(data), "id:") {
		<-tab.closed
	}
	return len(data), nil
}

func TestASlowTabHoldsUpNoOne(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := doortest.NewBoard("a")
		b.Notes = []string{"one"}
		handler := b.Handler(transport.HTTPOptions{})
		go handler.ServeHTTP(stalledTab{httptest.NewRecorder(), t.Context().Done()}, doortest.Request(watch(""), "", doortest.SignedIn).WithContext(t.Context()))
		synctest.Wait()
		doortest.Play(t, handler, []doortest.Scenario{
			{"post", doortest.Request("POST /api/trpc/notes.post", `{"text":"two"}`, doortest.SignedIn), 200, "", ""},
			{"another tab", doortest.Request(watch(`{"until":2}`), "", doortest.SignedIn), 200, "two", ""},
		})
	})
}

func FuzzTRPCRequest(f *testing.F) {
	f.Add("notes.list,whoami", "batch=1&input=%7B%220%22:%7B%7D%7D", "")
	f.Add("notes.post", "", `{"text":"a"}`)
	f.Add(",", "batch=1&input=%", "null")
	b := doortest.NewBoard("a")
	r := must(router.New(router.Routes{"notes": router.Routes{"list": router.Query(b.List), "post": router.Mutation(b.Post)}}, nil))
	handler := must(transport.NewHandler(r, transport.HTTPOptions{Auth: b}))
	f.Fuzz(func(t *testing.T, path, query, body string) {
		for _, method := range []string{"GET", "POST"} {
			req := doortest.Request(method+" /", body)
			req.URL.Path, req.URL.RawQuery = "/api/trpc/"+path, query
			if got := doortest.Record(handler, req); got.Code >= 500 || !json.Valid(got.Body.Bytes()) {
				t.Fatalf("%s: %d %s", method, got.Code, got.Body)
			}
		}
	})
}
