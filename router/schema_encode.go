package router

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"github.com/invopop/jsonschema"
)

// encodeSchema gives the same text as the library, which encodes a nested schema
// again for each one around it, and so would take most of a program's start-up.
func encodeSchema(schema *jsonschema.Schema) json.RawMessage { return appendSchema(nil, schema) }

// schemaKeywords holds `"keyword":` for each field of a schema, or "" for a field that is none.
var schemaKeywords = sync.OnceValue(func() (keywords []string) {
	for f := range reflect.TypeFor[jsonschema.Schema]().Fields() {
		keyword := ""
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			keyword = `"` + name + `":`
		}
		keywords = append(keywords, keyword)
	}
	return keywords
})

func appendSchema(text []byte, schema *jsonschema.Schema) []byte {
	if schema == nil || len(schema.Extras) > 0 {
		return appendValue(text, schema)
	}
	fields, separator := reflect.ValueOf(schema).Elem(), byte('{')
	for i, keyword := range schemaKeywords() {
		if value := fields.Field(i); keyword != "" && !isOmitted(value) {
			text, separator = appendKeywordValue(append(append(text, separator), keyword...), schema, value.Interface()), ','
		}
	}
	if separator == '{' { // a boolean schema
		return appendValue(text, schema)
	}
	return append(text, '}')
}

func appendKeywordValue(text []byte, schema *jsonschema.Schema, value any) []byte {
	if nested, ok := value.(*jsonschema.Schema); ok {
		return appendSchema(text, nested)
	}
	if value != schema.Properties || schema.Properties.Len() == 0 {
		return appendValue(text, value)
	}
	separator := byte('{')
	for name, property := range schema.Properties.FromOldest() {
		text, separator = appendSchema(append(appendValue(append(text, separator), name), ':'), property), ','
	}
	return append(text, '}')
}

// isOmitted reports whether omitempty leaves v out.
func isOmitted(v reflect.Value) bool {
	if kind := v.Kind(); kind == reflect.Slice || kind == reflect.Map {
		return v.Len() == 0
	}
	return v.IsZero()
}

func appendValue(text []byte, value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		// Only a type's own JSONSchema method can bring in a value that does not encode.
		panic("router: " + err.Error())
	}
	return append(text, encoded...)
}
