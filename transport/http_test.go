package transport_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

var site = fstest.MapFS{
	"index.html":    {Data: []byte("<h1>home</h1>")},
	"pages/main.js": {Data: []byte("export {}")},
}

func (b *board) handler(opts transport.HTTPOptions) http.Handler {
	opts.Auth, opts.Pages, opts.Logger = b, site, quiet
	return must(transport.NewHandler(b.router(), opts))
}

// serve runs handler on a loopback port until stop is called or the test ends.
func serve(t *testing.T, handler http.Handler) (url string, stop func()) {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := transport.Serve(ctx, listener, handler); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return "http://" + listener.Addr().String(), stop
}

const signedIn = "Cookie: session_default=session-member"

// request builds "METHOD target" with headers written as "Name: value"; an empty value removes one.
func request(line, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	req := httptest.NewRequest(method, target, strings.NewReader(body))
	req.Host, req.RemoteAddr = "localhost", "127.0.0.1:5000"
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for _, header := range headers {
		switch name, value, _ := strings.Cut(header, ": "); name {
		case "Host":
			req.Host = value
		case "Peer":
			req.RemoteAddr = value
		default:
			req.Header.Set(name, value)
		}
	}
	return req
}

func record(handler http.Handler, req *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, req)
	return response
}

// A scenario is a request, and the status, part of the body and header that must come back.
type scenario struct {
	name   string
	req    *http.Request
	status int
	body   string
	header string
}

func play(t *testing.T, handler http.Handler, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		got := record(handler, s.req)
		name, value, _ := strings.Cut(s.header, ": ")
		if got.Code != s.status || !strings.Contains(got.Body.String(), s.body) || got.Header().Get(name) != value {
			t.Errorf("%s:\n got %d %.300s %s: %s\nwant %d %s %s", s.name, got.Code, got.Body, name, got.Header().Get(name), s.status, s.body, s.header)
		}
		if !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") ||
			got.Header().Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: the security headers are missing: %v", s.name, got.Header())
		}
	}
}

func TestPages(t *testing.T) {
	t.Parallel()
	handler := newBoard("a").handler(transport.HTTPOptions{})
	etag := record(handler, request("GET /", "")).Header().Get("Etag")
	play(t, handler, []scenario{
		{"home", request("GET /", ""), 200, "home", "Content-Type: text/html; charset=utf-8"},
		{"by name", request("GET /index.html", ""), 200, "home", "Cache-Control: no-cache"},
		{"script", request("GET /pages/main.js", ""), 200, "export", "Content-Type: text/javascript; charset=utf-8"},
		{"page address", request("GET /files/recent?name=a.txt", ""), 200, "home", ""},
		{"folder", request("GET /pages/", ""), 200, "home", ""},
		{"unchanged", request("GET /", "", "If-None-Match: "+etag), 304, "", ""},
		{"changed", request("GET /pages/main.js", "", "If-None-Match: "+etag), 200, "export", ""},
		{"missing file", request("GET /pages/gone.js", ""), 404, "nothing", ""},
		{"outside", request("GET /../http.go", ""), 404, "nothing", ""},
		{"unknown API", request("GET /api/other", ""), 404, "nothing", ""},
		{"post", request("POST /", ""), 405, "", "Allow: GET, HEAD"},
		{"health", request("GET /healthz", ""), 200, "ok", "Cache-Control: no-store"},
	})
}

func TestHostAndAddress(t *testing.T) {
	t.Parallel()
	const whoami, forwarded = "GET /api/trpc/whoami", "X-Forwarded-For: 192.0.2.1, 192.0.2.2"
	play(t, newBoard("a").handler(transport.HTTPOptions{}), []scenario{
		{"IPv6", request(whoami, "", "Host: [::1]:80"), 200, "", ""},
		{"IPv4", request(whoami, "", "Host: 192.0.2.9"), 200, "", ""},
		{"rebinding", request(whoami, "", "Host: localhost.example.com"), 403, "localhost.example.com", ""},
		{"rebinding a page", request("GET /", "", "Host: example.com"), 403, "public URL", ""},
		{"no proxy", request(whoami, "", forwarded), 200, "|127.0.0.1", ""},
	})
	play(t, newBoard("a").handler(transport.HTTPOptions{PublicURL: "https://Admin.example.com/"}), []scenario{
		{"public", request(whoami, "", "Host: admin.example.com", forwarded), 200, "|192.0.2.2", ""},
		{"not our proxy", request(whoami, "", forwarded, "Peer: 192.0.2.7:1"), 200, "|192.0.2.7", ""},
		{"not an address", request(whoami, "", "X-Forwarded-For: <b>"), 200, "|127.0.0.1", ""},
		{"another name", request(whoami, "", "Host: example.com"), 403, "", ""},
	})
}

func TestNewHandlerRefusesBadOptions(t *testing.T) {
	t.Parallel()
	b := newBoard("a")
	if _, err := transport.NewHandler(b.router(), transport.HTTPOptions{}); err == nil {
		t.Error("a handler with no Authenticator was built")
	}
	for _, url := range []string{"example.com", "ftp://example.com", "https://example.com/panel", "https://", "https://a b"} {
		if _, err := transport.NewHandler(b.router(), transport.HTTPOptions{Auth: b, PublicURL: url}); err == nil || !strings.Contains(err.Error(), url) {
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
	b := newBoard("a")
	url, stop := serve(t, b.handler(transport.HTTPOptions{}))
	stream, call := make(chan string), make(chan string)
	go func() { stream <- fetch(t.Context(), http.MethodGet, url+"/api/trpc/notes.watch") }()
	eventually(t, "the stream is open", func() bool { return !b.idle() })
	go func() { call <- fetch(t.Context(), http.MethodPost, url+"/api/trpc/hold.write") }()
	<-b.held

	go stop()
	if got := <-stream; !strings.Contains(got, "event: connected") || strings.Contains(got, "event: return") {
		t.Errorf("the stream must end without telling its client to stop for good: %q", got)
	}
	close(b.release)
	if got := <-call; got != `{"result":{"data":"a"}}` {
		t.Errorf("the call in flight got %s", got)
	}
}

func TestHangingUpReleasesQueriesAndStreams(t *testing.T) {
	t.Parallel()
	b := newBoard("a")
	url, _ := serve(t, b.handler(transport.HTTPOptions{}))
	for _, path := range []string{"hold.read", "notes.watch"} {
		ctx, hangUp := context.WithCancel(t.Context())
		go fetch(ctx, http.MethodGet, url+"/api/trpc/"+path)
		eventually(t, path+" runs", func() bool { return !b.idle() })
		hangUp()
		eventually(t, path+" has ended", b.idle)
	}
}
