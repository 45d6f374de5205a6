package transport_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

// noAccounts knows no key and no session, so only anonymous browsers get in.
type noAccounts struct{}

func (noAccounts) KeyCaller(context.Context, string) (router.Caller, error) {
	return router.Caller{}, router.Errorf(router.Unauthorized, "unknown key")
}

func (noAccounts) SessionCaller(context.Context, string) (router.Caller, error) {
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
	handler, err := transport.NewHandler(r, transport.HTTPOptions{Auth: noAccounts{}})
	if err != nil {
		log.Fatal(err)
	}

	// A real program would end with transport.Serve(ctx, listener, handler).
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, `http://localhost/api/trpc/greet?input={"name":"world"}`, nil))
	fmt.Println(response.Body)
	// Output: {"result":{"data":"Hello, world"}}
}
