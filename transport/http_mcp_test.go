package transport_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

const (
	postMCP   = "POST /api/mcp"
	memberKey = "Authorization: Bearer key-member"
	readerKey = "Authorization: bearer key-reader"
)

func pings(n int) string {
	batch := make([]string, n)
	for i := range batch {
		batch[i] = ping(i)
	}
	return "[" + strings.Join(batch, ",") + "]"
}

func TestMCPDoor(t *testing.T) {
	t.Parallel()
	handler := newBoard("a").handler(transport.HTTPOptions{})
	huge := toolCall(1, "notes_post", `{"text":"`+strings.Repeat("a", 8<<20)+`"}`)
	unsized := request(postMCP, huge, memberKey)
	unsized.ContentLength = -1
	play(t, handler, []scenario{
		{"origin comes first", request("GET /api/mcp", "", "Origin: http://localhost"), 403, "Origin", ""},
		{"origin with a good key", request(postMCP, ping(1), memberKey, "Origin: "), 403, "Origin", ""},
		{"method comes second", request("GET /api/mcp", ""), 405, "", "Allow: POST"},
		{"unusual method", request("BREW /api/mcp", "", memberKey), 405, "", "Allow: POST"},
		{"a cookie is no key", request(postMCP, ping(1), signedIn), 401, "Bearer KEY", "WWW-Authenticate: Bearer"},
		{"a session is no key", request(postMCP, ping(1), "Authorization: Bearer session-member"), 401, "", `WWW-Authenticate: Bearer error="invalid_token"`},
		{"broken store", request(postMCP, ping(1), "Authorization: Bearer key-broken"), 500, "internal error", ""},
		{"caller", request(postMCP, toolCall(1, "whoami", "{}"), memberKey), 200, "a|agent-1|127.0.0.1", "Content-Type: application/json"},
		{"role", request(postMCP, toolCall(1, "notes_post", `{"text":"a"}`), readerKey), 200, "members only", ""},
		{"not opted in", request(postMCP, toolCall(1, "sign-in", "{}"), memberKey), 200, "unknown tool", "Set-Cookie: "},
		{"malformed", request(postMCP, "{", memberKey), 400, "", ""},
		{"large body", request(postMCP, huge, memberKey), 413, "8 MiB", ""},
		{"large body of unknown size", unsized, 413, "8 MiB", ""},
		{"large batch", request(postMCP, pings(101), memberKey), 413, "100 calls", ""},
	})
}

func TestADoorsRefusalsAreReported(t *testing.T) {
	t.Parallel()
	var got string
	handler := newBoard("a").handler(transport.HTTPOptions{Refused: func(_ context.Context, c router.Caller, path string, err error) {
		got += fmt.Sprint(c.Address, " ", path, " ", router.AsError(err).Code)
	}})
	const post = "POST /api/trpc/notes.post"
	for req, want := range map[*http.Request]string{
		request(postMCP, ping(1)):                                   "127.0.0.1 /api/mcp UNAUTHORIZED",
		request(postMCP, ping(1), memberKey, "Origin: null"):        "127.0.0.1 /api/mcp FORBIDDEN",
		request(postMCP, ping(1), memberKey, "Host: example.com"):   "127.0.0.1 /api/mcp FORBIDDEN",
		request(post, "{}", memberKey):                              "127.0.0.1 /api/trpc UNAUTHORIZED",
		request(post, "{}", signedIn, "Sec-Fetch-Site: cross-site"): "127.0.0.1 /api/trpc FORBIDDEN",
		request(post, "{}"):                                         "", // the router sees this one
		request("GET /api/mcp", ""):                                 "",
		request("GET /", "", "Host: example.com"):                   "",
	} {
		got = ""
		if record(handler, req); got != want {
			t.Errorf("%s %v: reported %q, want %q", req.URL, req.Header, got, want)
		}
	}
}

func TestKeyBudget(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var refused []string
		handler := newBoard("a").handler(transport.HTTPOptions{
			CallsPerMinute: 6,
			Refused:        func(_ context.Context, c router.Caller, _ string, _ error) { refused = append(refused, c.Device) },
		})
		play(t, handler, []scenario{
			{"more than a whole budget", request(postMCP, pings(7), readerKey), 429, "split it", "Retry-After: 10"},
			{"a batch of five", request(postMCP, pings(5), memberKey), 200, "", ""},
			{"three more", request(postMCP, pings(3), memberKey), 429, "6 calls per minute", "Retry-After: 20"},
			{"the refused batch cost nothing", request(postMCP, ping(1), memberKey), 200, "", ""},
			{"another key", request(postMCP, ping(1), readerKey), 200, "", ""},
			{"spent", request(postMCP, ping(1), memberKey), 429, "", "Retry-After: 10"},
		})
		time.Sleep(10 * time.Second)
		play(t, handler, []scenario{{"after the wait", request(postMCP, ping(1), memberKey), 200, "", ""}})
		if !slices.Equal(refused, []string{"agent-2", "agent-1", "agent-1"}) {
			t.Errorf("refusals reported: %v", refused)
		}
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
	url, _ := serve(t, newBoard("a").handler(transport.HTTPOptions{}))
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
