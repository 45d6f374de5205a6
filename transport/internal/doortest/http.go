package doortest

import (
	"context"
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

// Handler returns the board's HTTP doors.
func (b *Board) Handler(opts transport.HTTPOptions) http.Handler {
	opts.Auth, opts.Pages, opts.Logger = b, site, Quiet
	return must(transport.NewHandler(b.Router(), opts))
}

// Serve runs handler on a loopback port until stop is called or the test ends.
func Serve(t *testing.T, handler http.Handler) (url string, stop func()) {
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

// Headers that say who is calling.
const (
	SignedIn  = "Cookie: session_default=session-member"
	MemberKey = "Authorization: Bearer key-member"
)

// Request builds "METHOD target" with headers written as "Name: value"; an empty value removes one.
func Request(line, body string, headers ...string) *http.Request {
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

// Record returns what handler answers to req.
func Record(handler http.Handler, req *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, req)
	return response
}

// A Scenario is a request, and the status, part of the body and header that must come back.
type Scenario = struct {
	Name   string
	Req    *http.Request
	Status int
	Body   string
	Header string
}

// Play checks each scenario in turn, and the security headers of its answer.
func Play(t *testing.T, handler http.Handler, scenarios []Scenario) {
	t.Helper()
	for _, s := range scenarios {
		got := Record(handler, s.Req)
		name, value, _ := strings.Cut(s.Header, ": ")
		if got.Code != s.Status || !strings.Contains(got.Body.String(), s.Body) || got.Header().Get(name) != value {
			t.Errorf("%s:\n got %d %.300s %s: %s\nwant %d %s %s", s.Name, got.Code, got.Body, name, got.Header().Get(name), s.Status, s.Body, s.Header)
		}
		if !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") ||
			got.Header().Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s: the security headers are missing: %v", s.Name, got.Header())
		}
	}
}
