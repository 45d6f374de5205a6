package mcpbridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxNameLength        = 40
	maxDescriptionLength = 2048
)

var nameCharacters = regexp.MustCompile(`^\w+$`)

func checkText(name, description string) error {
	switch {
	case len(name) > maxNameLength || !nameCharacters.MatchString(name):
		return fmt.Errorf("the name %s must be at most %d letters, digits and underscores", name, maxNameLength)
	case strings.TrimSpace(description) == "":
		return errors.New("the description is empty")
	case utf8.RuneCountInString(description) > maxDescriptionLength:
		return fmt.Errorf("the description is longer than %d characters", maxDescriptionLength)
	}
	return nil
}

// checkRoot reports whether a tool's input or output schema describes an
// object, and fails if it holds something that clients refuse.
func checkRoot(side string, raw json.RawMessage) (isObject bool, err error) {
	var schema map[string]any
	if err := json.Unmarshal(raw, &schema); err != nil {
		return false, refusal(side, "a boolean schema")
	}
	for _, keyword := range combinators {
		if _, ok := schema[keyword]; ok {
			return false, refusal(side, "a top-level "+keyword)
		}
	}
	isObject = schema["type"] == "object"
	if side == "input" && !isObject {
		return false, refusal(side, "anything but one object")
	}
	return isObject, checkSchema(side, schema)
}

// withoutNull returns the schema of what a pointer points to, or any other schema as it is.
func withoutNull(raw json.RawMessage) (_ json.RawMessage, nullable bool) {
	var schema struct{ AnyOf []json.RawMessage }
	if !bytes.Contains(raw, []byte(`"anyOf"`)) || json.Unmarshal(raw, &schema) != nil || len(schema.AnyOf) != 2 || string(schema.AnyOf[1]) != `{"type":"null"}` {
		return raw, false
	}
	return schema.AnyOf[0], true
}

var combinators = []string{"allOf", "anyOf", "oneOf"}

func refusal(at, what string) error { return fmt.Errorf("%s: MCP clients refuse %s", at, what) }

func checkSchema(at string, node any) error {
	schema, ok := node.(map[string]any)
	if !ok {
		return refusal(at, "a boolean schema")
	}
	for _, keyword := range []string{"$ref", "$defs", "$schema"} {
		if _, ok := schema[keyword]; ok {
			return refusal(at, keyword)
		}
	}
	switch _, list := schema["type"].([]any); {
	case list:
		return refusal(at, "a list of types")
	case schema["type"] == "array" && schema["items"] == nil:
		return refusal(at, "an array without items")
	case schema["type"] == "object" && schema["properties"] == nil:
		return refusal(at, "an object without properties")
	}
	return checkParts(at, schema)
}

func checkParts(at string, schema map[string]any) error {
	var errs []error
	properties, _ := schema["properties"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		errs = append(errs, checkSchema(at+"."+name, properties[name]))
	}
	if items, ok := schema["items"]; ok {
		errs = append(errs, checkSchema(at+"[]", items))
	}
	// Here alone a boolean is what every client expects.
	if values, ok := schema["additionalProperties"].(map[string]any); ok {
		errs = append(errs, checkSchema(at+".*", values))
	}
	for _, keyword := range combinators {
		alternatives, _ := schema[keyword].([]any)
		for _, alternative := range alternatives {
			errs = append(errs, checkSchema(at, alternative))
		}
	}
	return errors.Join(errs...)
}
