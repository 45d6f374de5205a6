package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const toolsPageHead = "# Tools\n\n" +
	"<!-- Generated from the router by `task generate`. -->\n\n" +
	"`?` marks what is optional. Each tool that touches a game also takes `server?`, a name from `servers_list`.\n" +
	"The role is the lowest that may call the tool; stdio and `call` act as an admin.\n\n"

func TestToolsPageIsCurrent(t *testing.T) {
	t.Parallel()
	var index []string
	var sections strings.Builder
	app := realRouter(t)
	for _, p := range app.Router().Procedures() {
		if p.IsTool() {
			index = append(index, fmt.Sprintf("[%s](#%[1]s)", p.ToolName()))
			sections.WriteString(describeTool(t, p))
		}
	}
	matchSnapshot(t, "../../docs/tools.md", toolsPageHead+strings.Join(index, " · ")+"\n"+describeToolsets(t, app)+sections.String())
}

func describeToolsets(t *testing.T, app *procedures.App) string {
	t.Helper()
	table := "\n| [Toolset](agents.md#offer-fewer-tools) | Tools |\n|---|---|\n"
	for _, toolset := range []string{"develop", "operate", "classic"} {
		names, _ := toolsIn(t, app, toolset)
		table += fmt.Sprintf("| `%s` | %s |\n", toolset, strings.Join(names, ", "))
	}
	return table
}

func describeTool(t *testing.T, p *router.Procedure) string {
	t.Helper()
	var input, output jsonschema.Schema
	if json.Unmarshal(p.InputSchema(), &input) != nil || json.Unmarshal(p.OutputSchema(), &output) != nil {
		t.Fatalf("%s has a schema that cannot be read", p.Path())
	}
	roles := []string{"viewer", "moderator", "admin"}
	role := roles[slices.IndexFunc(roles, func(role string) bool { return p.Allows(router.Caller{ID: "1", Role: role}) == nil })]

	var page strings.Builder
	fmt.Fprintf(&page, "\n## %s\n\n*%s, %s.* %s\n\n", p.ToolName(), role, p.Kind(), escapeMarkdown(p.Description()))
	var rows strings.Builder
	for field := input.Properties.Oldest(); field != nil; field = field.Next() {
		if field.Key != "server" {
			fmt.Fprintf(&rows, "| `%s` | %s | %s |\n", fieldName(&input, field.Key), typeOf(field.Value)+defaultOf(field.Value), escapeMarkdown(field.Value.Description))
		}
	}
	if rows.Len() > 0 {
		fmt.Fprintf(&page, "| Argument | Type | |\n|---|---|---|\n%s\n", rows.String())
	}
	if output.Type == "string" {
		return page.String() + "Returns plain text.\n"
	}
	return page.String() + "Returns `" + shapeOf(&output) + "`.\n"
}

var escapeMarkdown = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "\n", " ").Replace
