// Package tsgen writes the TypeScript types of a router's procedures.
package tsgen

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

//go:embed router.d.ts
var routerTypes string

// Declarations returns the declaration file for r.
func Declarations(r *router.Router) string {
	var b strings.Builder
	var types typeWriter
	b.WriteString("// Code generated from the router. DO NOT EDIT.\n\nexport interface Procedures {\n")
	for _, p := range r.Procedures() {
		const indent = "    "
		writeDoc(&b, "  ", p.Description())
		fmt.Fprintf(&b, "  %q: {\n    kind: %q;\n", p.Path(), p.Kind())
		fmt.Fprintf(&b, "    input: %s;\n", types.of(parseSchema(p.InputSchema()), indent))
		fmt.Fprintf(&b, "    output: %s;\n  };\n", types.of(parseSchema(p.OutputSchema()), indent))
	}
	b.WriteString("}\n\n" + strings.Join(types.aliases, "") + "type Tree = ")
	writeTree(&b, r.Procedures(), "", "")
	b.WriteString("\n" + routerTypes)
	return b.String()
}

// writeTree writes the procedures under prefix as nested objects. They come depth first.
func writeTree(b *strings.Builder, procedures []*router.Procedure, prefix, indent string) {
	b.WriteString("{\n")
	for len(procedures) > 0 {
		name, _, nested := strings.Cut(strings.TrimPrefix(procedures[0].Path(), prefix), ".")
		fmt.Fprintf(b, "%s  %s: ", indent, propertyName(name))
		if !nested {
			fmt.Fprintf(b, "Procedure<%q>;\n", procedures[0].Path())
			procedures = procedures[1:]
			continue
		}
		group := prefix + name + "."
		n := slices.IndexFunc(procedures, func(p *router.Procedure) bool { return !strings.HasPrefix(p.Path(), group) })
		if n < 0 {
			n = len(procedures)
		}
		writeTree(b, procedures[:n], group, indent+"  ")
		procedures = procedures[n:]
	}
	b.WriteString(indent + "};\n")
}

func parseSchema(raw json.RawMessage) *jsonschema.Schema {
	schema := &jsonschema.Schema{}
	_ = json.Unmarshal(raw, schema) // The same library wrote it.
	return schema
}

var identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

func propertyName(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return literal(name)
}

func literal(value any) string {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return string(text)
}

func writeDoc(b *strings.Builder, indent, text string) {
	if text != "" {
		fmt.Fprintf(b, "%s/** %s */\n", indent, strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "*/", `*\/`))
	}
}
