package router

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"
)

func (s *shape) inputSchema() json.RawMessage {
	schema := reflectSchema(s.typ, nil)
	s.fitInput(schema)
	return encodeSchema(schema)
}

func (s *shape) outputSchema() json.RawMessage {
	schema := reflectSchema(s.typ, nil)
	field{shape: s}.fitOutput(schema)
	return encodeSchema(schema)
}

// eachPart calls fit on the schemas of the items, values or fields of s. The first two come as a field with no name.
func (s *shape) eachPart(schema *jsonschema.Schema, fit func(field, *jsonschema.Schema)) {
	if describesItself(s.typ) || s.isRepeat {
		return
	}
	switch s.form {
	case formList:
		fit(field{shape: s.elem}, schema.Items)
	case formMap:
		schema.Properties = jsonschema.NewProperties()
		if schema.AdditionalProperties != nil {
			fit(field{shape: s.elem}, schema.AdditionalProperties)
		}
	case formStruct:
		for _, f := range s.fields {
			if property, ok := schema.Properties.Get(f.name); ok {
				fit(f, property)
			}
		}
	}
}

// fitInput makes schema describe the plain way to write each input that decode accepts.
func (s *shape) fitInput(schema *jsonschema.Schema) {
	s.eachPart(schema, func(part field, partSchema *jsonschema.Schema) {
		part.fitInput(partSchema)
		if part.fallback != nil {
			partSchema.Default = json.RawMessage(part.fallback)
		}
	})
	s.foldRules(schema)
	s.require(schema, field.isRequired)
	s.nameRecursion(schema)
	if s.form == formObject {
		addAlternative(schema, &jsonschema.Schema{Type: "string", ContentMediaType: "application/json", Pattern: `^\s*\{`})
	}
	if s.nullable && s.form != formAny {
		addAlternative(schema, &jsonschema.Schema{Type: "null"})
	}
}

// fitOutput makes schema accept whatever encode gives, and fields that are added later.
func (f field) fitOutput(schema *jsonschema.Schema) {
	f.eachPart(schema, field.fitOutput)
	f.require(schema, func(f field) bool { return !f.omitEmpty && !f.behindPointer })
	f.nameRecursion(schema)
	f.foldChoices(schema)
	if f.form == formStruct {
		schema.AdditionalProperties = nil
	}
	if f.form != formAny && (f.nullable || f.pointer && !f.omitEmpty) {
		addAlternative(schema, &jsonschema.Schema{Type: "null"})
	}
}

// foldChoices gives an output the enum of its oneof rule. The zero value is
// among the choices where the rule lets it by and encoding/json writes it.
func (f field) foldChoices(schema *jsonschema.Schema) {
	i := slices.IndexFunc(f.rules.list, func(r rule) bool { return r.name == "oneof" })
	zero, ok := zeroChoices[f.form]
	if i < 0 || !ok {
		return
	}
	choices := f.rules.list[i].choices()
	if f.rules.optional && !f.omitEmpty && !f.mayBeNull() && !slices.Contains(choices, zero) {
		choices = append(choices, zero)
	}
	schema.Enum = enumOf(f.form, choices)
}

var zeroChoices = map[form]string{formString: "", formInteger: "0"}

// nameRecursion stands in for the $ref that clients refuse. A recursive struct
// is written out once, and is an open object with the same title where it recurs.
func (s *shape) nameRecursion(schema *jsonschema.Schema) {
	if !s.isRepeat && len(s.repeats) == 0 {
		return
	}
	name, _, _ := strings.Cut(s.typ.Name(), "[")
	schema.Title = cmp.Or(name, "item")
	if s.isRepeat {
		schema.Description = strings.TrimSpace(schema.Description + " Has the same fields as the " + schema.Title + " that contains it.")
	}
}

func (s *shape) require(schema *jsonschema.Schema, required func(field) bool) {
	if describesItself(s.typ) || s.isRepeat {
		return
	}
	schema.Required = nil
	for _, f := range s.fields {
		if required(f) {
			schema.Required = append(schema.Required, f.name)
		}
	}
}

// addAlternative widens schema with anyOf, because some clients refuse a list of types.
func addAlternative(schema, alternative *jsonschema.Schema) {
	first := *schema
	first.Description = ""
	*schema = jsonschema.Schema{Description: schema.Description, AnyOf: []*jsonschema.Schema{&first, alternative}}
}
