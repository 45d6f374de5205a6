package mcpbridge_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type note struct {
	Text string `json:"text" validate:"required" jsonschema_description:"What it says, in full."`
}

func returns[T any](value T, opts ...router.Option) router.Route {
	return router.Query(func(context.Context, struct{}) (T, error) { return value, nil }, opts...)
}

func newServer(t *testing.T, routes router.Routes, opts *mcpbridge.Options) (*mcp.Server, error) {
	t.Helper()
	r, err := router.New(routes, &router.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return mcpbridge.NewServer(r, opts)
}

func notesServer(t *testing.T, opts *mcpbridge.Options) *mcp.Server {
	t.Helper()
	writer := router.Guard(func(c router.Caller) error {
		if c.Role != "writer" {
			return router.Errorf(router.Forbidden, "writers only")
		}
		return nil
	})
	server, err := newServer(t, router.Routes{
		"notes": router.Routes{
			"add_one": router.Mutation(func(_ context.Context, in note) (note, error) { return in, nil }, writer, router.MCP("Adds.")),
			"read":    returns("line \"one\"\nline two", router.MCP("Reads.")),
			"private": returns(1),
		},
		"sizes": returns([]int{1, 2}, router.MCP("Measures.")),
		"crash": router.Query(func(context.Context, struct{}) (note, error) { panic("hidden") }, router.MCP("Panics.")),
	}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func connect(ctx context.Context, t *testing.T, server *mcp.Server) *mcp.ClientSession {
	t.Helper()
	return connectWith(ctx, t, server, "", nil)
}

func connectWith(ctx context.Context, t *testing.T, server *mcp.Server, version string, opts *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, opts).Connect(ctx, near, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func as(t *testing.T, role string) context.Context {
	return router.WithCaller(t.Context(), router.Caller{Role: role})
}

func list(t *testing.T, session *mcp.ClientSession) (*mcp.ListToolsResult, []string) {
	t.Helper()
	result, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range result.Tools {
		names = append(names, tool.Name)
	}
	return result, names
}

func TestListingDescribesEachTool(t *testing.T) {
	t.Parallel()
	result, _ := list(t, connect(as(t, "writer"), t, notesServer(t, nil)))
	var want []*mcp.Tool
	if err := json.Unmarshal([]byte(`[{
		"name": "notes_add_one", "title": "Notes add one", "description": "Adds.",
		"annotations": {"destructiveHint": true},
		"inputSchema": {"type": "object", "additionalProperties": false, "required": ["text"],
			"properties": {"text": {"type": "string", "minLength": 1, "description": "What it says, in full."}}},
		"outputSchema": {"type": "object", "required": ["text"],
			"properties": {"text": {"type": "string", "description": "What it says, in full."}}}
	}, {
		"name": "notes_read", "title": "Notes read", "description": "Reads.",
		"annotations": {"readOnlyHint": true, "idempotentHint": true, "destructiveHint": false},
		"inputSchema": {"type": "object", "additionalProperties": false, "properties": {}}
	}]`), &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, result.Tools[1:3]); diff != "" {
		t.Error(diff)
	}
	if result.CacheScope != "private" {
		t.Errorf("a list that depends on the caller has the cache scope %q", result.CacheScope)
	}
}

func TestOneServerListsForEachCaller(t *testing.T) {
	t.Parallel()
	server := notesServer(t, &mcpbridge.Options{Keep: func(p *router.Procedure) bool { return p.Path() != "crash" }})
	for ctx, want := range map[context.Context][]string{
		as(t, "writer"): {"notes_add_one", "notes_read", "sizes"},
		as(t, "reader"): {"notes_read", "sizes"},
		t.Context():     nil,
	} {
		session := connect(ctx, t, server)
		if _, got := list(t, session); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
		for _, name := range []string{"crash", "notes_private", "notes.read", "nothing"} {
			_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name})
			if wire, ok := errors.AsType[*jsonrpc.Error](err); !ok || wire.Code != jsonrpc.CodeInvalidParams {
				t.Errorf("%s: got %v, want a protocol error", name, err)
			}
		}
	}
}

func TestResults(t *testing.T) {
	t.Parallel()
	server := notesServer(t, nil)
	type seen struct {
		IsError    bool
		Text       string
		Structured any
	}
	for _, tt := range []struct {
		role, tool, arguments string
		want                  seen
	}{
		{"writer", "notes_add_one", `{"text":"a<b"}`, seen{false, `{"text":"a<b"}`, map[string]any{"text": "a<b"}}},
		{"writer", "notes_add_one", `{}`, seen{true, "text: is required", nil}},
		{"reader", "notes_add_one", `{"text":"a"}`, seen{true, "writers only", nil}},
		{"reader", "notes_read", `null`, seen{false, "line \"one\"\nline two", nil}},
		{"reader", "sizes", `{}`, seen{false, "[1,2]", nil}},
		{"reader", "crash", `{}`, seen{true, "internal error; the cause is in the log", nil}},
	} {
		result, err := connect(as(t, tt.role), t, server).CallTool(t.Context(),
			&mcp.CallToolParams{Name: tt.tool, Arguments: json.RawMessage(tt.arguments)})
		if err != nil {
			t.Fatal(err)
		}
		got := seen{result.IsError, result.Content[0].(*mcp.TextContent).Text, result.StructuredContent}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s %s: %s", tt.tool, tt.arguments, diff)
		}
	}
}

func TestAnnotationsFollowTheHints(t *testing.T) {
	t.Parallel()
	write := func(context.Context, struct{}) (int, error) { return 0, nil }
	server, err := newServer(t, router.Routes{
		"add": router.Mutation(write, router.NonDestructive(), router.MCP("Adds.")),
		"set": router.Mutation(write, router.Idempotent(), router.MCP("Sets.")),
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	result, _ := list(t, connect(as(t, "writer"), t, server))
	want := []*mcp.ToolAnnotations{{DestructiveHint: new(false)}, {DestructiveHint: new(true), IdempotentHint: true}}
	if diff := cmp.Diff(want, []*mcp.ToolAnnotations{result.Tools[0].Annotations, result.Tools[1].Annotations}); diff != "" {
		t.Error(diff)
	}
}
