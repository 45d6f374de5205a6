package web_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

func TestPages(t *testing.T) {
	t.Parallel()
	handler := doortest.NewBoard("a").Handler(transport.HTTPOptions{})
	etag := doortest.Record(handler, doortest.Request("GET /", "")).Header().Get("Etag")
	doortest.Play(t, handler, []doortest.Scenario{
		{"home", doortest.Request("GET /", ""), 200, "home", "Content-Type: text/html; charset=utf-8"},
		{"by name", doortest.Request("GET /index.html", ""), 200, "home", "Cache-Control: no-cache"},
		{"script", doortest.Request("GET /pages/main.js", ""), 200, "export", "Content-Type: text/javascript; charset=utf-8"},
		{"page address", doortest.Request("GET /files/recent?name=a.txt", ""), 200, "home", ""},
		{"folder", doortest.Request("GET /pages/", ""), 200, "home", ""},
		{"unchanged", doortest.Request("GET /", "", "If-None-Match: "+etag), 304, "", ""},
		{"changed", doortest.Request("GET /pages/main.js", "", "If-None-Match: "+etag), 200, "export", ""},
		{"missing file", doortest.Request("GET /pages/gone.js", ""), 404, "nothing", ""},
		{"OAuth probe", doortest.Request("GET /.well-known/oauth-protected-resource", ""), 404, "nothing", ""},
		{"OAuth probe for a path", doortest.Request("GET /.well-known/oauth-authorization-server/api/mcp", ""), 404, "nothing", ""},
		{"outside", doortest.Request("GET /../http.go", ""), 404, "nothing", ""},
		{"unknown API", doortest.Request("GET /api/other", ""), 404, "nothing", ""},
		{"post", doortest.Request("POST /", ""), 405, "", "Allow: GET, HEAD"},
		{"health", doortest.Request("GET /healthz", ""), 200, "ok", "Cache-Control: no-store"},
	})
}

func TestHostAndAddress(t *testing.T) {
	t.Parallel()
	const whoami, forwarded = "GET /api/trpc/whoami", "X-Forwarded-For: 192.0.2.1, 192.0.2.2"
	doortest.Play(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{}), []doortest.Scenario{
		{"IPv6", doortest.Request(whoami, "", "Host: [::1]:80"), 200, "", ""},
		{"IPv4", doortest.Request(whoami, "", "Host: 192.0.2.9"), 200, "", ""},
		{"rebinding", doortest.Request(whoami, "", "Host: localhost.example.com"), 403, "localhost.example.com", ""},
		{"rebinding a page", doortest.Request("GET /", "", "Host: example.com"), 403, "public URL", ""},
		{"no proxy", doortest.Request(whoami, "", forwarded), 200, "|127.0.0.1", ""},
	})
	doortest.Play(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{PublicURL: "https://Admin.example.com/"}), []doortest.Scenario{
		{"public", doortest.Request(whoami, "", "Host: admin.example.com", forwarded), 200, "|192.0.2.2", ""},
		{"not our proxy", doortest.Request(whoami, "", forwarded, "Peer: 192.0.2.7:1"), 200, "|192.0.2.7", ""},
		{"not an address", doortest.Request(whoami, "", "X-Forwarded-For: <b>"), 200, "|127.0.0.1", ""},
		{"another name", doortest.Request(whoami, "", "Host: example.com"), 403, "", ""},
	})
}

func TestNewHandlerRefusesBadOptions(t *testing.T) {
	t.Parallel()
	b := doortest.NewBoard("a")
	if _, err := transport.NewHandler(b.Router(), transport.HTTPOptions{}); err == nil {
		t.Error("a handler with no Authenticator was built")
	}
	for _, url := range []string{"example.com", "ftp://example.com", "https://example.com/panel", "https://", "https://a b"} {
		if _, err := transport.NewHandler(b.Router(), transport.HTTPOptions{Auth: b, PublicURL: url}); err == nil || !strings.Contains(err.Error(), url) {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

// send makes a real request as the signed-in member.
func send(ctx context.Context, method, url string) (*http.Response, error) {
	req := must(http.NewRequestWithContext(ctx, method, url, nil))
	req.Close = true
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Cookie", "session_"+req.URL.Port()+"=session-member")
	return http.DefaultClient.Do(req)
}

func fetch(ctx context.Context, method, url string) string {
	response, err := send(ctx, method, url)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return string(body)
}

func TestShutdownEndsStreamsAndFinishesCalls(t *testing.T) {
	t.Parallel()
	b := doortest.NewBoard("a")
	url, stop := doortest.Serve(t, b.Handler(transport.HTTPOptions{}))
	stream, call := make(chan string), make(chan string)
	go func() { stream <- fetch(t.Context(), http.MethodGet, url+"/api/trpc/notes.watch") }()
	doortest.Eventually(t, "the stream is open", func() bool { return !b.Idle() })
	go func() { call <- fetch(t.Context(), http.MethodPost, url+"/api/trpc/hold.write") }()
	<-b.Held

	go stop()
	if got := <-stream; !strings.Contains(got, "event: connected") || strings.Contains(got, "event: return") {
		t.Errorf("the stream must end without telling its client to stop for good: %q", got)
	}
	close(b.Release)
	if got := <-call; got != `{"result":{"data":"a"}}` {
		t.Errorf("the call in flight got %s", got)
	}
}

func TestHangingUpReleasesQueriesAndStreams(t *testing.T) {
	t.Parallel()
	b := doortest.NewBoard("a")
	url, _ := doortest.Serve(t, b.Handler(transport.HTTPOptions{}))
	for _, path := range []string{"hold.read", "notes.watch"} {
		ctx, hangUp := context.WithCancel(t.Context())
		go fetch(ctx, http.MethodGet, url+"/api/trpc/"+path)
		doortest.Eventually(t, path+" runs", func() bool { return !b.Idle() })
		hangUp()
		doortest.Eventually(t, path+" has ended", b.Idle)
	}
}
