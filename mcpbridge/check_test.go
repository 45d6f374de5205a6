package mcpbridge

import (
	"context"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestSchemasThatClientsRefuse(t *testing.T) {
	t.Parallel()
	field := func(schema string) string { return `{"type":"object","properties":{"f":` + schema + `}}` }
	for schema, want := range map[string]string{
		`true`:              "input: MCP clients refuse a boolean schema",
		`{"type":"string"}`: "input: MCP clients refuse anything but one object",
		`{"type":"object"}`: "input: MCP clients refuse an object without properties",
		`{"type":"object","properties":{},"oneOf":[]}`:  "input: MCP clients refuse a top-level oneOf",
		`{"type":"object","properties":{},"$defs":{}}`:  "input: MCP clients refuse $defs",
		`{"type":"object","properties":{},"$schema":1}`: "input: MCP clients refuse $schema",
		field(`{"anyOf":[{"$ref":"#"}]}`):               "input.f: MCP clients refuse $ref",
		field(`{"type":["string","null"]}`):             "input.f: MCP clients refuse a list of types",
		field(`{"type":"array"}`):                       "input.f: MCP clients refuse an array without items",
		field(`{"type":"array","items":true}`):          "input.f[]: MCP clients refuse a boolean schema",
		field(`{"additionalProperties":{"$ref":"#"}}`):  "input.f.*: MCP clients refuse $ref",
	} {
		if _, err := checkRoot("input", []byte(schema)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", schema, err, want)
		}
	}
}

type bareList []int

func (bareList) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Type: "array"} }

func echo[T any](_ context.Context, in T) (T, error) { return in, nil }

func TestNewServerChecksEveryTool(t *testing.T) {
	t.Parallel()
	type freeForm struct {
		Any    any
		Anys   []any
		Map    map[string]any
		Object router.Object
		JSON   []router.JSON
		Ptr    *struct{}
	}
	tool := func(description string) router.Route { return router.Query(echo[freeForm], router.MCP(description)) }
	for want, routes := range map[string]router.Routes{
		"":                         {strings.Repeat("n", 40): tool(strings.Repeat("é", 2048))},
		"at most 40 letters":       {strings.Repeat("n", 41): tool("Long name.")},
		"a-b: the name":            {"a-b": tool("Dash.")},
		"longer than 2048":         {"a": tool(strings.Repeat("d", 2049))},
		"the description is empty": {"a": tool(" ")},
		"a: input.L: MCP clients":  {"a": router.Query(echo[struct{ L bareList }], router.MCP("Own schema."))},
	} {
		r, err := router.New(routes, nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err = NewServer(r, nil); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
