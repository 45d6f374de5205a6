package transport_test

import (
	"context"
	"fmt"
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

func TestTheTypeScriptClientsCancelACall(t *testing.T) {
	t.Parallel()
	b := doortest.NewBoard("a")
	url, _ := doortest.Serve(t, must(transport.NewHandler(b.Chores(), transport.HTTPOptions{Auth: b})))
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		node(t, "mcp-cancel.js", protocol, "http", url, "key-member")
	}
}

// conformanceRoutes has the tools and prompts that the scenarios call by name, which no application has.
func conformanceRoutes() router.Routes {
	says := func(text string, offer router.Option) router.Route {
		return router.Query(func(context.Context, struct{}) (string, error) { return text, nil }, offer)
	}
	type twoArguments struct {
		Arg1 string `json:"arg1" validate:"required"`
		Arg2 string `json:"arg2" validate:"required"`
	}
	type question struct {
		Message string `json:"message"`
	}
	return router.Routes{
		"test_simple_text": says("text", router.MCP("Answers.")),
		"test_error_handling": router.Query(func(context.Context, struct{}) (string, error) {
			return "", router.Errorf(router.Conflict, "refused")
		}, router.MCP("Fails.")),
		"test_tool_with_progress": router.Query(func(ctx context.Context, _ struct{}) (string, error) {
			for _, done := range []float64{0, 50, 100} {
				router.ReportProgress(ctx, router.Progress{Done: done, Total: 100})
			}
			return "done", nil
		}, router.MCP("Reports.")),
		"test_elicitation": router.Mutation(func(ctx context.Context, in question) (router.Answer, error) {
			return router.Ask(ctx, in.Message), nil
		}, router.MCP("Asks.")),
		"test_simple_prompt": says("This is a simple prompt for testing.", router.Prompt("Takes nothing.")),
		"test_prompt_with_arguments": router.Query(func(_ context.Context, in twoArguments) (string, error) {
			return fmt.Sprintf("Prompt with arguments: arg1='%s', arg2='%s'", in.Arg1, in.Arg2), nil
		}, router.Prompt("Takes two.")),
	}
}

// The scenarios that are left out need images, resources or forms of many fields, which a procedure cannot give.
func TestConformance(t *testing.T) {
	t.Parallel()
	r := must(router.New(conformanceRoutes(), nil))
	url, _ := doortest.Serve(t, must(transport.NewHandler(r, transport.HTTPOptions{Auth: doortest.NewBoard("a")})))
	node(t, "conformance.js", url, "key-member", "tools-call-simple-text", "tools-call-error",
		"tools-call-with-progress", "tools-call-elicitation", "prompts-list", "prompts-get-simple", "prompts-get-with-args")
}
