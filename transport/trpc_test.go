package transport_test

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
)

func TestTRPCCalls(t *testing.T) {
	t.Parallel()
	const post, text = "POST /api/trpc/notes.post", `{"text":"a"}`
	play(t, newBoard("a").handler(transport.HTTPOptions{}), []scenario{
		{"a GET never mutates", request("GET /api/trpc/notes.post?input="+url.QueryEscape(text), "", signedIn), 405, "takes POST", ""},
		{"nor in a batch", request("GET /api/trpc/notes.post?batch=1&input="+url.QueryEscape(`{"0":`+text+`}`), "", signedIn), 405, "takes POST", ""},
		{"a form", request(post, text, signedIn, "Content-Type: text/plain"), 415, `"code":-32015`, ""},
		{"another site", request(post, text, signedIn, "Sec-Fetch-Site: cross-site"), 403, "another site", ""},
		{"another port", request(post, text, signedIn, "Origin: http://localhost:81"), 403, "another site", ""},
		{"a query from another port", request("GET /api/trpc/notes.list", "", signedIn, "Sec-Fetch-Site: same-site"), 403, "another site", ""},
		{"a query from the address bar", request("GET /api/trpc/notes.list", "", signedIn, "Sec-Fetch-Site: none"), 200, "notes", ""},
		{"a key", request(post, text, signedIn, memberKey), 401, "not a session", ""},
		{"a key in the cookie", request(post, text, "Cookie: session_default=key-member"), 401, "sign in", ""},
		{"nobody", request(post, text), 401, `"code":"UNAUTHORIZED"`, ""},
		{"PUT", request("PUT /api/trpc/notes.post", text, signedIn), 405, "", "Allow: GET, POST"},
		{"large body", request(post, strings.Repeat(" ", 9<<20)+text, signedIn), 413, "8 MiB", ""},
		{"none of those ran", request("GET /api/trpc/notes.list", "", signedIn), 200, `{"result":{"data":{"notes":[]}}}`, "Content-Type: application/json"},

		{"mutation", request(post, text, signedIn, "Origin: http://localhost"), 200, `{"result":{"data":1}}`, "Cache-Control: no-store"},
		{"bad input", request(post, "{}", signedIn), 400,
			`{"error":{"message":"text: is required","code":-32600,"data":{"code":"BAD_REQUEST","httpStatus":400,"path":"notes.post"}}}`, ""},
		{"bad JSON", request(post, "{", signedIn), 400, `"code":-32700`, ""},
		{"bad escape", request("GET /api/trpc/whoami?input=%zz", ""), 400, "escaped", ""},
		{"unknown", request("GET /api/trpc/nope", ""), 404, `"code":-32004`, ""},
		{"posted query", request("POST /api/trpc/whoami", ""), 405, "takes GET", ""},
		{"stale cookie", request("GET /api/trpc/whoami", "", "Cookie: session_default=old"), 200, `"a||127.0.0.1"`, ""},
		{"broken store", request("GET /api/trpc/whoami", "", "Cookie: session_default=session-broken"), 500, "internal error", ""},

		{"batch in order", request(post+",notes.post?batch=1", `{"0":`+text+`,"1":`+text+`}`, signedIn), 200, `[{"result":{"data":2}},{"result":{"data":3}}]`, ""},
		{"mixed batch with a gap", request(post+",notes.post?batch=1", `{"1":`+text+`}`, signedIn), 207, `"path":"notes.post"}}},{"result":{"data":4}}]`, ""},
		{"failed batch", request("GET /api/trpc/x,y?batch=1", ""), 404, `[{"error"`, ""},
		{"stream in a batch", request("GET /api/trpc/notes.watch?batch=1", "", signedIn), 405, "of its own", ""},
		{"bad batch", request(post+"?batch=1", "[]", signedIn), 400, "JSON object", ""},
		{"large batch", request("GET /api/trpc/"+strings.Repeat("whoami,", 100)+"whoami?batch=1", ""), 413, "100 calls", ""},
	})
}

func TestSessionCookie(t *testing.T) {
	t.Parallel()
	const signIn, token = "POST /api/trpc/sign-in", `{"token":"t"}`
	play(t, newBoard("a").handler(transport.HTTPOptions{PublicURL: "https://example.com"}), []scenario{
		{"in", request(signIn, token, "Host: localhost:81"), 200, "true", "Set-Cookie: session_81=t; Path=/api/trpc; HttpOnly; SameSite=Strict"},
		{"behind TLS", request(signIn, token, "Host: example.com"), 200, "", "Set-Cookie: session_default=t; Path=/api/trpc; HttpOnly; Secure; SameSite=Strict"},
		{"out", request(signIn, "{}"), 200, "", "Set-Cookie: session_default=; Path=/api/trpc; Max-Age=0; HttpOnly; SameSite=Strict"},
	})
}

func TestAMutationOutlivesItsTab(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newBoard("a")
		ctx, hangUp := context.WithCancel(t.Context())
		go record(b.handler(transport.HTTPOptions{}), request("POST /api/trpc/hold.write", "").WithContext(ctx))
		<-b.held
		hangUp()
		synctest.Wait()
		if b.idle() {
			t.Error("the mutation was cut short")
		}
		close(b.release)
	})
}

const streamStart = "retry: 1000\n\nevent: connected\ndata: {\"reconnectAfterInactivityMs\":45000}\n\n"

func watch(input string) string { return "GET /api/trpc/notes.watch?input=" + url.QueryEscape(input) }

func TestStreams(t *testing.T) {
	t.Parallel()
	b := newBoard("a")
	b.notes = []string{"one\n\nevent: return", "two", "poison"}
	const second, end = "id: 2\ndata: {\"text\":\"two\"}\n\n", "event: return\ndata: \n\n"
	play(t, b.handler(transport.HTTPOptions{}), []scenario{
		{"whole", request(watch(`{"until":2}`), "", signedIn), 200,
			streamStart + "id: 1\n" + `data: {"text":"one\n\nevent: return"}` + "\n\n" + second + end, "Content-Type: text/event-stream"},
		{"resumed by header", request(watch(`{"until":2,"lastEventId":"0"}`), "", signedIn, "Last-Event-ID: 1"), 200, streamStart + second + end, ""},
		{"resumed by query", request(watch(`{"until":2}`)+"&lastEventId=1", "", signedIn), 200, streamStart + second + end, ""},
		{"failing", request(watch(""), "", signedIn, "Last-Event-ID: 1"), 200, streamStart + second + "event: serialized-error\n" + `data: {"message":"a bad note"`, ""},
		{"refused", request(watch(""), ""), 200, "retry: 1000\n\nevent: serialized-error\n" + `data: {"message":"sign in"`, ""},
		{"bad input", request(watch("null"), "", signedIn, "Last-Event-ID: 1"), 200, "must be an object", ""},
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
			b := newBoard("a")
			time.AfterFunc(20500*time.Millisecond, func() { b.grant("session-member", holder) })
			start := time.Now()
			got := record(b.handler(transport.HTTPOptions{}), request(watch(""), "", signedIn)).Body.String()
			if got != want || time.Since(start) != 21*time.Second {
				t.Errorf("after %s: got %q, want %q", time.Since(start), got, want)
			}
		})
	}
}

func TestOpenStreamsAreLimited(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		b := newBoard("a")
		b.notes = []string{"one"}
		handler := b.handler(transport.HTTPOptions{})
		tabs, closeTabs := context.WithCancel(t.Context())
		for range 256 {
			go record(handler, request(watch(""), "", signedIn).WithContext(tabs))
		}
		oneMore := func() string {
			synctest.Wait()
			return record(handler, request(watch(`{"until":1}`), "", signedIn)).Body.String()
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
		b := newBoard("a")
		b.notes = []string{"one"}
		handler := b.handler(transport.HTTPOptions{})
		go handler.ServeHTTP(stalledTab{httptest.NewRecorder(), t.Context().Done()}, request(watch(""), "", signedIn).WithContext(t.Context()))
		synctest.Wait()
		play(t, handler, []scenario{
			{"post", request("POST /api/trpc/notes.post", `{"text":"two"}`, signedIn), 200, "", ""},
			{"another tab", request(watch(`{"until":2}`), "", signedIn), 200, "two", ""},
		})
	})
}

func FuzzTRPCRequest(f *testing.F) {
	f.Add("notes.list,whoami", "batch=1&input=%7B%220%22:%7B%7D%7D", "")
	f.Add("notes.post", "", `{"text":"a"}`)
	f.Add(",", "batch=1&input=%", "null")
	b := newBoard("a")
	r := must(router.New(router.Routes{"notes": router.Routes{"list": router.Query(b.list), "post": router.Mutation(b.post)}}, nil))
	handler := must(transport.NewHandler(r, transport.HTTPOptions{Auth: b}))
	f.Fuzz(func(t *testing.T, path, query, body string) {
		for _, method := range []string{"GET", "POST"} {
			req := request(method+" /", body)
			req.URL.Path, req.URL.RawQuery = "/api/trpc/"+path, query
			if got := record(handler, req); got.Code >= 500 || !json.Valid(got.Body.Bytes()) {
				t.Fatalf("%s: %d %s", method, got.Code, got.Body)
			}
		}
	})
}
