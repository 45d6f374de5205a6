package peers

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/labstack/echo/v4"
	markserver "github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

// anyone takes every key, at no cost.
type anyone struct{ transport.Authenticator }

func (anyone) KeyCaller(context.Context, string) (router.Caller, error) { return router.Caller{}, nil }

func openDoors() http.Handler {
	return must(transport.NewHandler(ourRouter(), transport.HTTPOptions{Auth: anyone{}}))
}

// overLoopback posts to handler on one kept connection, one call at a time.
func overLoopback(name, key string, handler http.Handler) contender {
	return contender{name, func(b *testing.B) func(string) []byte {
		server := httptest.NewServer(handler)
		b.Cleanup(server.Close)
		header := http.Header{
			"Content-Type":         {"application/json"},
			"Accept":               {"application/json, text/event-stream"},
			"Mcp-Protocol-Version": {"2025-06-18"},
			"Authorization":        {"Bearer " + key},
		}
		return func(input string) []byte {
			req := must(http.NewRequest(http.MethodPost, server.URL+"/api/mcp", bytes.NewReader(toolCall(1, input))))
			req.Header = header
			response, err := server.Client().Do(req)
			if err != nil {
				b.Fatal(err)
			}
			defer response.Body.Close()
			return must(io.ReadAll(response.Body))
		}
	}}
}

func BenchmarkHTTPCall(b *testing.B) {
	bare := bareServer()
	race(b,
		overLoopback("mcp-go", "any", markserver.NewStreamableHTTPServer(markServer(), markserver.WithStateLess(true))),
		overLoopback("bare-go-sdk", "any", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return bare },
			&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})),
		overLoopback("ours", "any", openDoors()),
	)
}

// BenchmarkHTTPKey adds the product's own key lookup in SQLite, the key's budget and a role guard.
// The account's budget cannot be had apart from the product's router, so the limiter that it uses stands in.
func BenchmarkHTTPKey(b *testing.B) {
	const plenty = 1e9
	app := must(procedures.Open(b.Context(), must(procedures.LoadConfig(newConfig(b))), procedures.Options{}))
	defer app.Close()
	var created struct{ Key string }
	output := must(app.Router().Call(router.WithCaller(b.Context(), app.Owner("cli")), "keys.create", []byte(`{"name":"bench","role":"viewer"}`)))
	if err := json.Unmarshal(output, &created); err != nil {
		b.Fatal(err)
	}
	role := router.Guard(must(app.Router().Lookup("bridge_status")).Allows)
	account := rate.NewLimiter(plenty, plenty)
	budget := router.Guard(func(router.Caller) error {
		if !account.Allow() {
			return router.Errorf(router.TooManyRequests, "spent")
		}
		return nil
	})
	guarded := must(transport.NewHandler(ourRouter(role, budget), transport.HTTPOptions{Auth: app, CallsPerMinute: plenty}))
	race(b, overLoopback("without", "any", openDoors()), overLoopback("with", created.Key, guarded))
}

// inProcess hands a query straight to handler, so that no socket hides the difference.
func inProcess(name string, handler http.Handler) contender {
	return contender{name, func(*testing.B) func(string) []byte {
		return func(input string) []byte {
			response := httptest.NewRecorder()
			handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost/api/trpc/lookup?input="+url.QueryEscape(input), nil))
			return response.Body.Bytes()
		}
	}}
}

func BenchmarkTRPCCall(b *testing.B) {
	type envelope struct {
		Result struct {
			Data lookupResult `json:"data"`
		} `json:"result"`
	}
	byHand := echo.New()
	byHand.GET("/api/trpc/lookup", func(c echo.Context) error {
		var reply envelope
		var ok bool
		if reply.Result.Data, ok = lookupByHand(c.Request().Context(), []byte(c.QueryParam("input"))); !ok {
			return echo.ErrBadRequest
		}
		return c.JSON(http.StatusOK, reply)
	})
	race(b, inProcess("echo", byHand), inProcess("ours", openDoors()))
}
