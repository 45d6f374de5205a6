package router

import (
	"encoding/json"
	"reflect"

	"github.com/invopop/jsonschema"
)

func (s *shape) inputSchema() json.RawMessage {
	schema := s.reflectSchema()
	s.fitInput(schema)
	return encodeSchema(schema)
}

func (s *shape) outputSchema() json.RawMessage {
	schema := s.reflectSchema()
	s.fitOutput(schema)
	return encodeSchema(schema)
}

func (s *shape) reflectSchema() *jsonschema.Schema {
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, RequiredFromJSONSchemaTags: true, Mapper: specialSchema}
	schema := reflector.ReflectFromType(s.typ)
	schema.Version = ""
	return schema
}

func encodeSchema(schema *jsonschema.Schema) json.RawMessage {
	raw, err := schema.MarshalJSON()
	if err != nil {
		// Only a type's own JSONSchema method can bring in a value that does not encode.
		panic("router: " + err.Error())
	}
	return raw
}

func describesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[interface{ JSONSchema() *jsonschema.Schema }]())
}

// specialSchema covers the types whose JSON is not what their Go kind suggests.
func specialSchema(t reflect.Type) *jsonschema.Schema {
	if describesItself(t) {
		return nil
	}
	switch formOf(t) {
	case formAny:
		return anySchema()
	case formObject:
		return objectSchema()
	case formText:
		return &jsonschema.Schema{Type: "string"}
	case formNumber:
		return &jsonschema.Schema{Type: "number"}
	}
	return nil
}

func objectSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
}

// anySchema accepts everything. The library would write an empty schema as
// true, which some clients refuse, so it carries a title.
func anySchema() *jsonschema.Schema { return &jsonschema.Schema{Title: "Any JSON value"} }

// eachPart calls fit on the schemas of the items, values or fields of s.
func (s *shape) eachPart(schema *jsonschema.Schema, fit func(*shape, *jsonschema.Schema)) {
	if describesItself(s.typ) {
		return
	}
	switch s.form {
	case formList:
		fit(s.elem, schema.Items)
	case formMap:
		schema.Properties = jsonschema.NewProperties()
		if schema.AdditionalProperties != nil {
			fit(s.elem, schema.AdditionalProperties)
		}
	case formStruct:
		for _, f := range s.fields {
			if property, ok := schema.Properties.Get(f.name); ok {
				fit(f.shape, property)
			}
		}
	}
}

// fitInput makes schema accept exactly what decode does.
func (s *shape) fitInput(schema *jsonschema.Schema) {
	s.eachPart(schema, (*shape).fitInput)
	s.foldRules(schema)
	s.require(schema, func(f field) bool { return f.isRequired() })
	if s.form == formObject {
		addAlternative(schema, &jsonschema.Schema{Type: "string", ContentMediaType: "application/json", Pattern: `^\s*\{`})
	}
}

// fitOutput makes schema accept whatever encode gives, and fields that are added later.
func (s *shape) fitOutput(schema *jsonschema.Schema) {
	s.eachPart(schema, func(part *shape, partSchema *jsonschema.Schema) {
		part.fitOutput(partSchema)
		if part.pointer && part.form != formAny && !s.omitsNil(part) {
			addAlternative(partSchema, &jsonschema.Schema{Type: "null"})
		}
	})
	s.require(schema, func(f field) bool { return !f.omitEmpty && !f.behindPointer })
	if s.form == formStruct {
		schema.AdditionalProperties = nil
	}
}

func (s *shape) omitsNil(part *shape) bool {
	for _, f := range s.fields {
		if f.shape == part {
			return f.omitEmpty
		}
	}
	return false
}

func (s *shape) require(schema *jsonschema.Schema, required func(field) bool) {
	if describesItself(s.typ) {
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
