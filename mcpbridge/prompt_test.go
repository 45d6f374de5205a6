package mcpbridge_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type reviewInput struct {
	Topic string `json:"topic" validate:"required" jsonschema_description:"What to review."`
	Angle string `json:"angle,omitempty"`
}

func promptServer(t *testing.T, opts *mcpbridge.Options) *mcp.Server {
	t.Helper()
	review := func(_ context.Context, in reviewInput) (string, error) { return "Review " + in.Topic + in.Angle, nil }
	nobody := router.Guard(func(router.Caller) error { return errors.New("no") })
	server, err := newServer(t, router.Routes{
		"notes":  router.Routes{"review": router.Query(review, router.Prompt("Reviews."))},
		"hello":  returns("Say hello.", router.Prompt("Greets.")),
		"secret": returns("Hush.", nobody, router.Prompt("Hides.")),
		"count":  returns(1, router.MCP("Counts.")),
	}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func promptNames(t *testing.T, session *mcp.ClientSession) (names []string) {
	t.Helper()
	for prompt, err := range session.Prompts(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, prompt.Name)
	}
	return names
}

func TestPromptsAreListedWithTheirArgumentsInOrder(t *testing.T) {
	t.Parallel()
	session := connect(as(t, "reader"), t, promptServer(t, nil))
	got, err := session.ListPrompts(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	want := []*mcp.Prompt{
		{Name: "hello", Title: "Hello", Description: "Greets."},
		{Name: "notes_review", Title: "Notes review", Description: "Reviews.", Arguments: []*mcp.PromptArgument{
			{Name: "topic", Description: "What to review.", Required: true}, {Name: "angle"},
		}},
	}
	if diff := cmp.Diff(want, got.Prompts); diff != "" {
		t.Error(diff)
	}
	if _, tools := list(t, session); !slices.Equal(tools, []string{"count"}) {
		t.Errorf("the tools are %v", tools)
	}
}

func TestAPromptTakesTheOneCallPath(t *testing.T) {
	t.Parallel()
	session := connect(as(t, "reader"), t, promptServer(t, nil))
	for want, params := range map[string]*mcp.GetPromptParams{
		"user: Say hello.":                {Name: "hello"},
		`user: Review "a" <b>`:            {Name: "notes_review", Arguments: map[string]string{"topic": `"a" <b>`}},
		"-32602 topic: must not be empty": {Name: "notes_review", Arguments: map[string]string{"topic": ""}},
		"-32602 you may not call secret":  {Name: "secret"},
	} {
		var got string
		result, err := session.GetPrompt(t.Context(), params)
		if wire, ok := errors.AsType[*jsonrpc.Error](err); ok {
			got = fmt.Sprint(wire.Code, " ", wire.Message)
		} else if err == nil {
			got = fmt.Sprint(result.Messages[0].Role, ": ", result.Messages[0].Content.(*mcp.TextContent).Text)
		}
		if got != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}

func TestOnlyAQueryOfTextIsAPrompt(t *testing.T) {
	t.Parallel()
	_, err := newServer(t, router.Routes{
		"number": returns(1, router.Prompt("Counts.")),
		"write":  router.Mutation(func(context.Context, struct{}) (string, error) { return "", nil }, router.Prompt("Writes.")),
	}, nil)
	if err == nil || strings.Count(err.Error(), "a prompt must be a query that returns a string") != 2 {
		t.Errorf("got %v", err)
	}
}

func TestKeepNarrowsForAllClientsAndWithKeepForOne(t *testing.T) {
	t.Parallel()
	keep := func(p *router.Procedure) bool { return p.Path() == "notes.review" }
	shared := promptServer(t, nil)
	for _, session := range []*mcp.ClientSession{
		connect(as(t, "reader"), t, promptServer(t, &mcpbridge.Options{Keep: keep})),
		connect(mcpbridge.WithKeep(as(t, "reader"), keep), t, shared),
	} {
		if _, tools := list(t, session); len(tools) > 0 || !slices.Equal(promptNames(t, session), []string{"notes_review"}) {
			t.Errorf("the tools are %v, and the prompts %v", tools, promptNames(t, session))
		}
		_, promptErr := session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "hello"})
		_, toolErr := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "count"})
		if got := fmt.Sprint(promptErr, toolErr); !strings.Contains(got, `unknown prompt "hello"`) || !strings.Contains(got, `unknown tool "count"`) {
			t.Errorf("got %s", got)
		}
	}
	if got := promptNames(t, connect(as(t, "reader"), t, shared)); len(got) != 2 {
		t.Errorf("another client's prompts are %v", got)
	}
}
