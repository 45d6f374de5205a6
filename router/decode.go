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

// decodeInput fills the struct v from raw. encoding/json reads the tokens, but
// the walk is ours: left alone it would ignore case and nulls, which a schema does not.
func (s *shape) decodeInput(raw json.RawMessage, v reflect.Value) error {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 {
		raw = json.RawMessage("{}")
	}
	f := s.decode(raw, v)
	if f == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, new(JSON))); ok {
		return Errorf(ParseError, "input: not valid JSON at byte %d", syntax.Offset)
	}
	return Errorf(BadRequest, "%s: %s", cmp.Or(strings.TrimPrefix(f.path, "."), "input"), f.problem)
}

func isNull(raw []byte) bool { return string(raw) == "null" }

func (s *shape) decode(raw json.RawMessage, v reflect.Value) *fault {
	if isNull(raw) && s.form != formAny {
		return &fault{problem: fmt.Sprintf("must be %s, not null", s.form)}
	}
	if s.pointer {
		v.Set(reflect.New(s.typ))
		v = v.Elem()
	}
	switch s.form {
	case formStruct:
		return s.decodeStruct(raw, v)
	case formList:
		return s.decodeList(raw, v)
	case formMap:
		return s.decodeMap(raw, v)
	case formInteger:
		return s.decodeInteger(raw, v)
	}
	if json.Unmarshal(raw, v.Addr().Interface()) != nil {
		return s.mismatch()
	}
	return nil
}

func (s *shape) mismatch() *fault { return &fault{problem: "must be " + string(s.form)} }

func (s *shape) decodeStruct(raw json.RawMessage, v reflect.Value) *fault {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return s.mismatch()
	}
	if f := s.findUnknown(members); f != nil {
		return f
	}
	for _, field := range s.fields {
		if member, ok := members[field.name]; ok {
			if f := field.decode(member, v.FieldByIndex(field.index)); f != nil {
				return f.under("." + field.name)
			}
		}
	}
	// Rules run once every field is in place, since one may refer to another.
	for _, field := range s.fields {
		tag := field.rules.tag
		if _, ok := members[field.name]; !ok {
			if field.isRequired() {
				return &fault{path: "." + field.name, problem: "is required"}
			}
			tag = field.rules.whenAbsent
		}
		if f := field.check(v.FieldByIndex(field.index), v, tag); f != nil {
			return f.under("." + field.name)
		}
	}
	return nil
}

func (s *shape) findUnknown(members map[string]json.RawMessage) *fault {
	var unknown []string
	for name := range members {
		if s.fieldIndex(name) < 0 {
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	known := make([]string, len(s.fields))
	for i, f := range s.fields {
		known[i] = f.name
	}
	return &fault{
		path:    memberStep(slices.Min(unknown)),
		problem: "unknown field; known fields: " + cmp.Or(strings.Join(known, ", "), "none"),
	}
}

// memberStep names a member that the caller chose, at a length fit for a message.
func memberStep(name string) string { return fmt.Sprintf(".%.64s", name) }

func (s *shape) decodeList(raw json.RawMessage, v reflect.Value) *fault {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		return s.mismatch()
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(s.typ, len(items), len(items)))
	} else if v.Len() != len(items) {
		return &fault{problem: s.explain(rule{"len", strconv.Itoa(v.Len())})}
	}
	for i, item := range items {
		if f := s.elem.decodeElement(item, v.Index(i)); f != nil {
			return f.under(fmt.Sprintf("[%d]", i))
		}
	}
	return nil
}

func (s *shape) decodeMap(raw json.RawMessage, v reflect.Value) *fault {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return s.mismatch()
	}
	v.Set(reflect.MakeMapWithSize(s.typ, len(members)))
	for _, name := range slices.Sorted(maps.Keys(members)) {
		value := reflect.New(s.typ.Elem()).Elem()
		if f := s.elem.decodeElement(members[name], value); f != nil {
			return f.under(memberStep(name))
		}
		v.SetMapIndex(reflect.ValueOf(name).Convert(s.typ.Key()), value)
	}
	return nil
}

func (s *shape) decodeElement(raw json.RawMessage, v reflect.Value) *fault {
	if f := s.decode(raw, v); f != nil {
		return f
	}
	return s.check(v, reflect.Value{}, s.rules.tag)
}

// decodeInteger also takes 5.0 and 1e3, which JSON Schema counts as integers.
func (s *shape) decodeInteger(raw json.RawMessage, v reflect.Value) *fault {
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
