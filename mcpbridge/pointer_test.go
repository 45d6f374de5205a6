package mcpbridge_test

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestAToolMayReturnAPointer(t *testing.T) {
	t.Parallel()
	server, err := newServer(t, router.Routes{
		"found":   returns(&note{Text: "a"}, router.MCP("Finds.")),
		"missing": returns((*note)(nil), router.MCP("Finds nothing.")),
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	session := connect(as(t, ""), t, server)
	listing, _ := list(t, session)
	for i, want := range []string{`{"text":"a"}`, "null"} {
		tool := listing.Tools[i]
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool.Name})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*mcp.TextContent).Text
		if text != want || result.IsError || (result.StructuredContent == nil) != (want == "null") || tool.OutputSchema != nil {
			t.Errorf("%s gave %s and %v, under the schema %v", tool.Name, text, result.StructuredContent, tool.OutputSchema)
		}
	}
}
