package router

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"

	"github.com/invopop/jsonschema"
)

var formats = map[string]string{"email": "email", "uri": "uri", "url": "uri", "uuid": "uuid", "ipv4": "ipv4", "ipv6": "ipv6"}

// foldRules writes the validate rules that JSON Schema can express into schema.
func (s *shape) foldRules(schema *jsonschema.Schema) {
	if s.form == formInteger {
		foldRange(schema, s.typ)
	}
	for _, r := range s.rules.list {
		switch s.form {
		case formString:
			foldString(schema, r)
		case formInteger, formNumber:
			foldNumber(schema, r)
		case formList:
			foldCount(&schema.MinItems, &schema.MaxItems, r)
			schema.UniqueItems = schema.UniqueItems || r == rule{name: "unique"}
		case formMap, formObject:
			foldCount(&schema.MinProperties, &schema.MaxProperties, r)
		case formBool:
			if r.name == "required" {
				schema.Const = true
			}
		}
	}
	if s.key != nil && len(s.key.rules.list) > 0 {
		schema.PropertyNames = &jsonschema.Schema{Type: "string"}
		s.key.foldRules(schema.PropertyNames)
	}
	if schema.Not != nil && excludesZero(schema) {
		schema.Not = nil
	}
}

func enumOf(f form, choices []string) []any {
	enum := make([]any, len(choices))
	for i, c := range choices {
		if enum[i] = c; f != formString {
			enum[i] = json.Number(c)
		}
	}
	return enum
}

func foldString(schema *jsonschema.Schema, r rule) {
	switch r.name {
	case "required":
		foldCount(&schema.MinLength, &schema.MaxLength, rule{"min", "1"})
	case "oneof":
		schema.Enum = enumOf(formString, r.choices())
	default:
		foldCount(&schema.MinLength, &schema.MaxLength, r)
		if format, ok := formats[r.name]; ok {
			schema.Format = format
		}
	}
}

func foldNumber(schema *jsonschema.Schema, r rule) {
	if r.name == "required" {
		schema.Not = &jsonschema.Schema{Const: 0}
	}
	if r.name == "oneof" {
		schema.Enum = enumOf(formNumber, r.choices())
	}
	// A bound such as 1h or 0x10 means something to the validator alone.
	if !json.Valid([]byte(r.param)) {
		return
	}
	switch n := json.Number(r.param); r.name {
	case "min", "gte":
		schema.Minimum = n
	case "max", "lte":
		schema.Maximum = n
	case "gt":
		schema.ExclusiveMinimum = n
	case "lt":
		schema.ExclusiveMaximum = n
	case "len", "eq":
		schema.Minimum, schema.Maximum = n, n
	}
}

func excludesZero(schema *jsonschema.Schema) bool {
	minimum, _ := schema.Minimum.Float64()
	above, err := schema.ExclusiveMinimum.Float64()
	return minimum > 0 || err == nil && above >= 0
}

// foldRange gives the bounds of an integer type, other than those of 64 bits, which would be noise.
func foldRange(schema *jsonschema.Schema, t reflect.Type) {
	unsigned := t.Kind() >= reflect.Uint
	if unsigned {
		schema.Minimum = "0"
	}
	if t.Bits() == 64 {
		return
	}
	highest := int64(math.MaxInt64) >> (63 - t.Bits())
	if !unsigned {
		highest >>= 1
		schema.Minimum = json.Number(strconv.FormatInt(-highest-1, 10))
	}
	schema.Maximum = json.Number(strconv.FormatInt(highest, 10))
}

// foldCount narrows the bounds on a length.
func foldCount(lowest, highest **uint64, r rule) {
	n, err := strconv.ParseUint(r.param, 0, 64)
	if err != nil {
		return
	}
	atLeast := func(n uint64) {
		if *lowest == nil || **lowest < n {
			*lowest = &n
		}
	}
	switch r.name {
	case "min", "gte":
		atLeast(n)
	case "gt":
		atLeast(n + 1)
	case "max", "lte":
		*highest = &n
	case "lt":
		*highest = new(n - 1)
	case "len":
		atLeast(n)
		*highest = &n
	}
}
