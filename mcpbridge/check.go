package mcpbridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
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
	root, err := checkSchema(jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true)), side)
	isObject = root.typ == `"object"`
	switch {
	case root.isBoolean:
	case root.combinator != "":
		return false, refusal(side, "a top-level "+root.combinator)
	case side == "input" && !isObject:
		return false, refusal(side, "anything but one object")
	}
	return isObject, err
}

// withoutNull returns the schema of what a pointer points to, or any other schema as it is.
func withoutNull(raw json.RawMessage) (_ json.RawMessage, nullable bool) {
	var schema struct{ AnyOf []json.RawMessage }
	if !bytes.Contains(raw, []byte(`"anyOf"`)) || json.Unmarshal(raw, &schema) != nil || len(schema.AnyOf) != 2 || string(schema.AnyOf[1]) != `{"type":"null"}` {
		return raw, false
	}
	return schema.AnyOf[0], true
}

func refusal(at, what string) error { return fmt.Errorf("%s: MCP clients refuse %s", at, what) }

// An outline is what the checks need to know of one schema, without its parts.
type outline struct {
	typ                                string // as JSON
	reference, combinator              string // one such keyword that it has
	isBoolean, hasItems, hasProperties bool
}

// checkSchema reads the next schema. Decoding every schema whole would slow each start.
func checkSchema(in *jsontext.Decoder, at string) (o outline, err error) {
	if o.isBoolean = in.PeekKind() != '{'; o.isBoolean {
		return o, cmp.Or(in.SkipValue(), refusal(at, "a boolean schema"))
	}
	err = eachPart(in, func(keyword string) error { return o.checkKeyword(in, at, keyword) })
	switch {
	case o.reference != "":
		return o, refusal(at, o.reference)
	case strings.HasPrefix(o.typ, "["):
		return o, refusal(at, "a list of types")
	case o.typ == `"array"` && !o.hasItems:
		return o, refusal(at, "an array without items")
	case o.typ == `"object"` && !o.hasProperties:
		return o, refusal(at, "an object without properties")
	}
	return o, err
}

func (o *outline) checkKeyword(in *jsontext.Decoder, at, keyword string) error {
	checkAt := func(at string) error {
		_, err := checkSchema(in, at)
		return err
	}
	switch keyword {
	case "type":
		value, err := in.ReadValue()
		o.typ = string(value)
		return err
	case "$ref", "$defs", "$schema":
		o.reference = keyword
	case "items":
		o.hasItems = true
		return checkAt(at + "[]")
	case "properties":
		if o.hasProperties = in.PeekKind() == '{'; o.hasProperties {
			return eachPart(in, func(name string) error { return checkAt(at + "." + name) })
		}
	case "additionalProperties":
		if in.PeekKind() == '{' { // here alone a boolean is what every client expects
			return checkAt(at + ".*")
		}
	case "allOf", "anyOf", "oneOf":
		if o.combinator = keyword; in.PeekKind() == '[' {
			return eachPart(in, func(string) error { return checkAt(at) })
		}
	}
	return in.SkipValue()
}

// eachPart has check read each member of the next object, or each item of the next array, and gathers their faults.
func eachPart(in *jsontext.Decoder, check func(name string) error) (faults error) {
	opening, err := in.ReadToken()
	hasNames := opening.Kind() == '{'
	for err == nil && !slices.Contains([]jsontext.Kind{'}', ']', 0}, in.PeekKind()) {
		var name jsontext.Token
		if hasNames {
			name, err = in.ReadToken()
		}
		if fault := check(name.String()); fault != nil {
			faults = errors.Join(faults, fault)
		}
	}
	if err == nil {
		_, err = in.ReadToken()
	}
	return cmp.Or(err, faults)
}
