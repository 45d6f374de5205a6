package router

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A fault is what is wrong with an input, and where.
type fault struct{ path, problem string }

// under puts the fault below a step of the path, ".name" or "[3]".
func (f *fault) under(step string) *fault {
	f.path = step + f.path
	return f
}

// A span is one JSON value inside the input. Unlike a [json.RawMessage] it is
// not a copy, so a deep input is held in memory only once.
type span []byte

func (s *span) UnmarshalJSON(data []byte) error {
	*s = data
	return nil
}

const (
	// maxDepth bounds the work on a recursive type, since each level is read again by the one above.
	maxDepth = 64
	// maxNameLength is as much of an unknown name as a message shows.
	maxNameLength = 64
)

// decodeInput fills the struct v from raw. encoding/json reads the tokens, but
// the walk is ours: left alone it would ignore case and unknown names, and could not tell absent from zero.
func (s *shape) decodeInput(raw json.RawMessage, v reflect.Value) error {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 {
		raw = json.RawMessage("{}")
	}
	f := s.mismatch()
	if raw[0] != '"' { // A field may come wrapped in a string, but middleware reads the whole as an object.
		f = s.decode(span(raw), v, 0)
	}
	if f == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, new(JSON))); ok {
		return Errorf(ParseError, "input: not valid JSON at byte %d", syntax.Offset)
	}
	return Errorf(BadRequest, "%s: %s", cmp.Or(strings.TrimPrefix(f.path, "."), "input"), f.problem)
}

func isNull(raw []byte) bool { return string(raw) == "null" }

func (s *shape) decode(raw span, v reflect.Value, depth int) *fault {
	if s.nullable {
		value, set, null := partsOf(v)
		if v, *set, *null = value, true, isNull(raw); *null {
			return nil
		}
	}
	if isNull(raw) && s.form != formAny {
		return &fault{problem: fmt.Sprintf("must be %s, not null", s.form)}
	}
	if depth > maxDepth {
		return &fault{problem: fmt.Sprintf("is nested more than %d deep", maxDepth)}
	}
	if s.pointer {
		v.Set(reflect.New(s.typ))
		v = v.Elem()
	}
	switch raw = s.unquote(raw); s.form {
	case formStruct:
		return s.decodeStruct(raw, v, depth)
	case formList:
		return s.decodeList(raw, v, depth)
	case formMap:
		return s.decodeMap(raw, v, depth)
	case formInteger:
		return s.decodeInteger(raw, v)
	}
	err := json.Unmarshal(s.quote(raw), v.Addr().Interface())
	if worded, ok := errors.AsType[*Error](err); ok { // by the type's own UnmarshalText or UnmarshalJSON
		return &fault{problem: worded.Message}
	}
	if err != nil {
		return s.mismatch()
	}
	return nil
}

func (s *shape) mismatch() *fault { return &fault{problem: "must be " + string(s.form)} }

// memberStep names a member that the caller chose, at a length fit for a message.
func memberStep(name string) string { return fmt.Sprintf(".%.*s", maxNameLength, name) }

func (s *shape) decodeList(raw span, v reflect.Value, depth int) *fault {
	var items []span
	if json.Unmarshal(raw, &items) != nil {
		return s.mismatch()
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(s.typ, len(items), len(items)))
	} else if v.Len() != len(items) {
		return &fault{problem: s.explain(rule{"len", strconv.Itoa(v.Len())})}
	}
	for i, item := range items {
		if f := s.elem.decodeElement(item, v.Index(i), depth+1); f != nil {
			return f.under(fmt.Sprintf("[%d]", i))
		}
	}
	return nil
}

func (s *shape) decodeMap(raw span, v reflect.Value, depth int) *fault {
	var members map[string]span
	if json.Unmarshal(raw, &members) != nil {
		return s.mismatch()
	}
	v.Set(reflect.MakeMapWithSize(s.typ, len(members)))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		key, value := reflect.ValueOf(name).Convert(s.typ.Key()), reflect.New(s.typ.Elem()).Elem()
		if f := s.key.check(key, reflect.Value{}, s.key.rules.tag); f != nil {
			return &fault{path: memberStep(name), problem: "the name " + f.problem}
		}
		if f := s.elem.decodeElement(members[name], value, depth+1); f != nil {
			return f.under(memberStep(name))
		}
		v.SetMapIndex(key, value)
	}
	return nil
}

func (s *shape) decodeElement(raw span, v reflect.Value, depth int) *fault {
	if f := s.decode(raw, v, depth); f != nil {
		return f
	}
	return s.check(v, reflect.Value{}, s.rules.tag)
}

// decodeInteger also takes 5.0 and 1e3, which JSON Schema counts as integers.
func (s *shape) decodeInteger(raw span, v reflect.Value) *fault {
	if json.Unmarshal(raw, v.Addr().Interface()) == nil {
		return nil
	}
	n, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || n != math.Trunc(n) {
		return s.mismatch()
	}
	if n == 0 {
		return nil
	}
	if json.Unmarshal(strconv.AppendFloat(nil, n, 'f', 0, 64), v.Addr().Interface()) != nil {
		return &fault{problem: "is out of range"}
	}
	return nil
}
