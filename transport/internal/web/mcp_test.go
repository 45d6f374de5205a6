package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

const (
	postMCP   = "POST /api/mcp"
	readerKey = "Authorization: bearer key-reader"
)

func pings(n int) string {
	batch := make([]string, n)
	for i := range batch {
		batch[i] = doortest.Ping(i)
	}
	return "[" + strings.Join(batch, ",") + "]"
}

func TestMCPDoor(t *testing.T) {
	t.Parallel()
	handler := doortest.NewBoard("a").Handler(transport.HTTPOptions{})
	huge := doortest.ToolCall(1, "notes_post", `{"text":"`+strings.Repeat("a", 8<<20)+`"}`)
	unsized := doortest.Request(postMCP, huge, doortest.MemberKey)
	unsized.ContentLength = -1
	doortest.Play(t, handler, []doortest.Scenario{
		{"origin comes first", doortest.Request("GET /api/mcp", "", "Origin: http://localhost"), 403, "Origin", ""},
		{"origin with a good key", doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey, "Origin: "), 403, "Origin", ""},
		{"method comes second", doortest.Request("GET /api/mcp", ""), 405, "", "Allow: POST"},
		{"unusual method", doortest.Request("BREW /api/mcp", "", doortest.MemberKey), 405, "", "Allow: POST"},
		{"a cookie is no key", doortest.Request(postMCP, doortest.Ping(1), doortest.SignedIn), 401, "Bearer KEY", "WWW-Authenticate: Bearer"},
		{"a session is no key", doortest.Request(postMCP, doortest.Ping(1), "Authorization: Bearer session-member"), 401, "", `WWW-Authenticate: Bearer error="invalid_token"`},
		{"broken store", doortest.Request(postMCP, doortest.Ping(1), "Authorization: Bearer key-broken"), 500, "internal error", ""},
		{"caller", doortest.Request(postMCP, doortest.ToolCall(1, "whoami", "{}"), doortest.MemberKey), 200, "a|agent-1|127.0.0.1", "Content-Type: application/json"},
		{"a final slash", doortest.Request(postMCP+"/", doortest.Ping(1), doortest.MemberKey), 200, `"result"`, ""},
		{"only JSON", doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey, "Accept: application/json"), 200, `"result"`, "Content-Type: application/json"},
		{"no Accept", doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey, "Accept: "), 200, `"result"`, "Content-Type: application/json"},
		{"a call of another type", doortest.Request(postMCP, doortest.ToolCall(1, "whoami", "{}"), doortest.MemberKey, "Content-Type: text/plain"), 415, "", ""},
		{"a call without Accept", doortest.Request(postMCP, doortest.ToolCall(1, "whoami", "{}"), doortest.MemberKey, "Accept: "), 200, "a|agent-1", "Content-Type: application/json"},
		{"role", doortest.Request(postMCP, doortest.ToolCall(1, "notes_post", `{"text":"a"}`), readerKey), 200, "members only", ""},
		{"not opted in", doortest.Request(postMCP, doortest.ToolCall(1, "sign-in", "{}"), doortest.MemberKey), 200, "unknown tool", "Set-Cookie: "},
		{"malformed", doortest.Request(postMCP, "{", doortest.MemberKey), 400, "", ""},
		{"large body", doortest.Request(postMCP, huge, doortest.MemberKey), 413, "8 MiB", ""},
		{"large body of unknown size", unsized, 413, "8 MiB", ""},
		{"large batch", doortest.Request(postMCP, pings(101), doortest.MemberKey), 413, "100 calls", ""},
	})
}

func TestADoorsRefusalsAreReported(t *testing.T) {
	t.Parallel()
	var got string
	handler := doortest.NewBoard("a").Handler(transport.HTTPOptions{Refused: func(_ context.Context, c router.Caller, path string, err error) {
		got += fmt.Sprint(c.Address, " ", path, " ", router.AsError(err).Code)
	}})
	const post = "POST /api/trpc/notes.post"
	for req, want := range map[*http.Request]string{
		doortest.Request(postMCP, doortest.Ping(1)):                                          "127.0.0.1 /api/mcp UNAUTHORIZED",
		doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey, "Origin: null"):      "127.0.0.1 /api/mcp FORBIDDEN",
		doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey, "Host: example.com"): "127.0.0.1 /api/mcp FORBIDDEN",
		doortest.Request(post, "{}", doortest.MemberKey):                                     "127.0.0.1 /api/trpc UNAUTHORIZED",
		doortest.Request(post, "{}", doortest.SignedIn, "Sec-Fetch-Site: cross-site"):        "127.0.0.1 /api/trpc FORBIDDEN",
		doortest.Request(post, "{}"):                                                         "", // the router sees this one
		doortest.Request("GET /api/mcp", ""):                                                 "",
		doortest.Request("GET /", "", "Host: example.com"):                                   "",
	} {
		got = ""
		if doortest.Record(handler, req); got != want {
			t.Errorf("%s %v: reported %q, want %q", req.URL, req.Header, got, want)
		}
	}
}

func TestKeyBudget(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var refused []string
		handler := doortest.NewBoard("a").Handler(transport.HTTPOptions{
			CallsPerMinute: 6,
			Refused:        func(_ context.Context, c router.Caller, _ string, _ error) { refused = append(refused, c.Device) },
		})
		doortest.Play(t, handler, []doortest.Scenario{
			{"more than a whole budget", doortest.Request(postMCP, pings(7), readerKey), 429, "split it", "Retry-After: 10"},
			{"a batch of five", doortest.Request(postMCP, pings(5), doortest.MemberKey), 200, "", ""},
			{"three more", doortest.Request(postMCP, pings(3), doortest.MemberKey), 429, "6 calls per minute", "Retry-After: 20"},
			{"the refused batch cost nothing", doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey), 200, "", ""},
			{"another key", doortest.Request(postMCP, doortest.Ping(1), readerKey), 200, "", ""},
			{"spent", doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey), 429, "", "Retry-After: 10"},
		})
		time.Sleep(10 * time.Second)
		doortest.Play(t, handler, []doortest.Scenario{{"after the wait", doortest.Request(postMCP, doortest.Ping(1), doortest.MemberKey), 200, "", ""}})
		if !slices.Equal(refused, []string{"agent-2", "agent-1", "agent-1"}) {
			t.Errorf("refusals reported: %v", refused)
		}
	})
}

func TestTheURLCanNarrowTheTools(t *testing.T) {
	t.Parallel()
	handler := doortest.NewBoard("a").Handler(transport.HTTPOptions{Narrow: func(query url.Values) (func(*router.Procedure) bool, error) {
		if query.Has("bad") {
			return nil, router.Errorf(router.BadRequest, "no such group")
		}
		return func(p *router.Procedure) bool { return strings.HasPrefix(p.Path(), query.Get("group")) }, nil
	}})
	whoami := doortest.ToolCall(1, "whoami", "{}")
	doortest.Play(t, handler, []doortest.Scenario{
		{"dropped", doortest.Request(postMCP+"?group=notes", whoami, doortest.MemberKey), 200, "unknown tool", ""},
		{"kept", doortest.Request(postMCP+"?group=who", whoami, doortest.MemberKey), 200, "agent-1", ""},
		{"refused", doortest.Request(postMCP+"?bad", whoami, doortest.MemberKey), 400, "no such group", ""},
	})
}

type withKey string

func (key withKey) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(key))
	req.Close = true
	return http.DefaultTransport.RoundTrip(req)
}

func TestEveryProtocolVersion(t *testing.T) {
	t.Parallel()
	url, _ := doortest.Serve(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{}))
	for _, version := range mcp.SupportedProtocolVersions() {
		t.Run(version, func(t *testing.T) {
			session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
				&mcp.StreamableClientTransport{Endpoint: url + "/api/mcp", HTTPClient: &http.Client{Transport: withKey("key-reader")}},
				&mcp.ClientSessionOptions{ProtocolVersion: version}))
			defer session.Close()
			got := []string{session.InitializeResult().ProtocolVersion}
			for _, tool := range must(session.ListTools(t.Context(), nil)).Tools {
				got = append(got, tool.Name)
			}
			result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "notes_list"}))
			got = append(got, result.Content[0].(*mcp.TextContent).Text)
			if diff := cmp.Diff([]string{version, "hold_read", "hold_write", "notes_list", "whoami", `{"notes":[]}`}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
