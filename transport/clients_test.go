package transport_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
)

const clientsDir = "testdata/clients"

// node runs a script of clientsDir, which fails the test by its exit code.
func node(t *testing.T, args ...string) {
	t.Helper()
	if exec.Command("node", filepath.Join(clientsDir, "ready.js")).Run() != nil {
		t.Skip("needs Node 22 or later, and npm ci in transport/" + clientsDir)
	}
	cmd := exec.CommandContext(t.Context(), "node", args...)
	cmd.Dir = clientsDir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTypesSatisfyTheTRPCClientAndJSDoc(t *testing.T) {
	t.Parallel()
	node(t, "node_modules/typescript/bin/tsc", "--project", ".")
}

func TestRealTRPCClient(t *testing.T) {
	t.Parallel()
	url, _ := doortest.Serve(t, doortest.NewBoard("a").Handler(transport.HTTPOptions{}))
	node(t, "trpc-board.js", url)
}

// These scenarios call tools with fixed names, so they cannot run against an application's own.
func TestConformanceOfToolCalls(t *testing.T) {
	t.Parallel()
	r := must(router.New(router.Routes{
		"test_simple_text": router.Query(func(context.Context, struct{}) (string, error) { return "text", nil }, router.MCP("Answers.")),
		"test_error_handling": router.Query(func(context.Context, struct{}) (string, error) {
			return "", router.Errorf(router.Conflict, "refused")
		}, router.MCP("Fails.")),
	}, nil))
	url, _ := doortest.Serve(t, must(transport.NewHandler(r, transport.HTTPOptions{Auth: doortest.NewBoard("a")})))
	node(t, "conformance.js", url, "key-member", "tools-call-simple-text", "tools-call-error")
}
