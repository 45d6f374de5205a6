package transport_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

// keyring knows keys by their hashes, so it holds no secret, and knows no session.
type keyring map[[sha256.Size]byte]router.Caller

func (k keyring) KeyCaller(_ context.Context, key string) (router.Caller, error) {
	caller, ok := k[sha256.Sum256([]byte(key))]
	if !ok {
		return router.Caller{}, router.Errorf(router.Unauthorized, "unknown key")
	}
	return caller, nil
}

func (keyring) SessionCaller(context.Context, string) (router.Caller, error) {
	return router.Caller{}, router.Errorf(router.Unauthorized, "unknown session")
}

func ExampleNewHandler() {
	type greetInput struct {
		Name string `json:"name" validate:"required,max=40"`
	}
	greet := func(_ context.Context, in greetInput) (string, error) { return "Hello, " + in.Name, nil }
	r, err := router.New(router.Routes{"greet": router.Query(greet, router.MCP("Greet someone by name."))}, nil)
	if err != nil {
		log.Fatal(err)
	}
	handler, err := transport.NewHandler(r, transport.HTTPOptions{Auth: keyring{}})
	if err != nil {
		log.Fatal(err)
	}

	// A real program would end with transport.Serve(ctx, listener, handler).
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, `http://localhost/api/trpc/greet?input={"name":"world"}`, nil))
	fmt.Println(response.Body)
	// Output: {"result":{"data":"Hello, world"}}
}

func ExampleNewHandler_keys() {
	whoami := func(ctx context.Context, _ struct{}) (string, error) {
		caller, _ := router.CallerFrom(ctx)
		return caller.Name, nil
	}
	r, err := router.New(router.Routes{"whoami": router.Query(whoami, router.MCP("Say whose key this is."))}, nil)
	if err != nil {
		log.Fatal(err)
	}
	keys := keyring{sha256.Sum256([]byte("open-sesame")): {ID: "1", Name: "the build bot", Device: "key-1"}}
	handler, err := transport.NewHandler(r, transport.HTTPOptions{Auth: keys, CallsPerMinute: 1})
	if err != nil {
		log.Fatal(err)
	}

	for _, key := range []string{"a-guess", "open-sesame", "open-sesame"} {
		call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"whoami"}}`
		request := httptest.NewRequest(http.MethodPost, "http://localhost/api/mcp", strings.NewReader(call))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Authorization", "Bearer "+key)
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, request)
		answer, _, _ := strings.Cut(strings.TrimSpace(response.Body.String()), ";")
		fmt.Println(response.Code, answer)
	}
	// Output:
	// 401 unknown key
	// 200 {"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"the build bot"}]}}
	// 429 this key is over its limit of 1 calls per minute
}
