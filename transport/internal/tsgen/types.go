package tsgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"
)

// A typeWriter turns schemas into TypeScript types. It writes each in place,
// except that a recursive one needs a name.
type typeWriter struct {
	aliases   []string
	named     int
	enclosing []*titledObject
}

type titledObject struct {
	title string
	alias string // once something inside has referred to it
}

func (w *typeWriter) of(schema *jsonschema.Schema, indent string) string {
	var union []string
	for _, alternative := range slices.Concat(schema.AnyOf, schema.OneOf) {
		union = append(union, w.of(alternative, indent))
	}
	for _, value := range schema.Enum {
		union = append(union, literal(value))
	}
	if union != nil {
		return strings.Join(union, " | ")
	}
	switch schema.Type {
	case "string", "number", "boolean", "null":
		return schema.Type
	case "integer":
		return "number"
	case "array":
		return "Array<" + w.of(cmp.Or(schema.Items, &jsonschema.Schema{}), indent) + ">"
	case "object":
		return w.maybeRecursive(schema, indent)
	}
	return "unknown"
}

// maybeRecursive writes an object. Where a struct recurs, the router's schema
// has an object with no properties and the title of one that contains it.
func (w *typeWriter) maybeRecursive(schema *jsonschema.Schema, indent string) string {
	if schema.Title == "" {
		return w.object(schema, indent)
	}
	for _, outer := range slices.Backward(w.enclosing) {
		if outer.title == schema.Title && schema.Properties.Len() == 0 {
			if outer.alias == "" {
				w.named++
				outer.alias = fmt.Sprintf("Recursive%d", w.named)
			}
			return outer.alias
		}
	}
	this := &titledObject{title: schema.Title}
	w.enclosing = append(w.enclosing, this)
	body := w.object(schema, indent)
	w.enclosing = w.enclosing[:len(w.enclosing)-1]
	if this.alias == "" {
		return body
	}
	w.aliases = append(w.aliases, fmt.Sprintf("type %s = %s;\n\n", this.alias, strings.ReplaceAll(body, "\n"+indent, "\n")))
	return this.alias
}

func (w *typeWriter) object(schema *jsonschema.Schema, indent string) string {
	if schema.Properties.Len() == 0 {
		values := "unknown"
		if other := schema.AdditionalProperties; literal(other) == "false" {
			values = "never"
		} else if other != nil {
			values = w.of(other, indent)
		}
		return "Record<string, " + values + ">"
	}
	var b strings.Builder
	b.WriteString("{\n")
	for name, property := range schema.Properties.FromOldest() {
		optional := "?"
		if slices.Contains(schema.Required, name) {
			optional = ""
		}
		writeDoc(&b, indent+"  ", property.Description)
		fmt.Fprintf(&b, "%s  %s%s: %s;\n", indent, propertyName(name), optional, w.of(property, indent+"  "))
	}
	return b.String() + indent + "}"
}
