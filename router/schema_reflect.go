package router

import (
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"
)

// reflectSchema returns the schema of t as its Go type and its jsonschema tags
// give it, with nothing behind a $ref. enclosing are the structs that contain t.
//
// The library would follow a recursive type for ever, so each struct inside t
// is reflected by a call of its own, which knows what encloses it.
func reflectSchema(t reflect.Type, enclosing []reflect.Type) *jsonschema.Schema {
	entered := false
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, RequiredFromJSONSchemaTags: true}
	reflector.Mapper = func(part reflect.Type) *jsonschema.Schema {
		isRoot := !entered
		entered = true
		if value, ok := unwrapNullable(part); ok {
			return reflectSchema(value, enclosing)
		}
		switch {
		case describesItself(part):
			return nil
		case formOf(part) != formStruct:
			return specialSchema(part)
		case slices.Contains(enclosing, part):
			return objectSchema()
		case isRoot:
			enclosing = append(slices.Clip(enclosing), part)
			return nil
		}
		return reflectSchema(part, enclosing)
	}
	schema := reflector.ReflectFromType(t)
	schema.Version = ""
	return schema
}

func describesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[interface{ JSONSchema() *jsonschema.Schema }]())
}

// specialSchema covers the types whose JSON is not what their Go kind suggests.
func specialSchema(t reflect.Type) *jsonschema.Schema {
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
