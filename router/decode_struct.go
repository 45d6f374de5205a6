package router

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

func (s *shape) decodeStruct(raw span, v reflect.Value, depth int) *fault {
	var members map[string]span
	if json.Unmarshal(raw, &members) != nil {
		return s.mismatch()
	}
	if f := s.findUnknown(members, depth == 0); f != nil {
		return f
	}
	for _, field := range s.fields {
		given, f := field.fill(members[field.name], v, depth+1)
		if f != nil {
			return f.under("." + field.name)
		}
		if !given {
			delete(members, field.name)
		}
	}
	// Rules run once every field is in place, since one may refer to another.
	for _, field := range s.fields {
		tag := field.rules.tag
		if members[field.name] == nil {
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

// fill sets the field of parent from raw, which is nil if the input lacks it.
// An optional field that holds a blank which its type or its rules forbid counts as not given.
func (f field) fill(raw span, parent reflect.Value, depth int) (given bool, _ *fault) {
	v := parent.FieldByIndex(f.index)
	if raw == nil {
		f.setDefault(v)
		return false, nil
	}
	problem := f.decode(raw, v, depth)
	// A struct has checked its own fields by now, so only a fault calls for a second look at it.
	if problem == nil && f.form == formStruct || f.isRequired() || !f.isBlank(raw) {
		return true, problem
	}
	if problem == nil && f.check(v, parent, f.rules.alone) == nil {
		return true, nil
	}
	v.SetZero()
	f.setDefault(v)
	return false, nil
}

func (s *shape) findUnknown(members map[string]span, isRoot bool) *fault {
	var unknown []string
	for name, value := range members {
		if s.fieldIndex(name) >= 0 {
			continue
		}
		miscased := slices.ContainsFunc(s.fields, func(f field) bool { return strings.EqualFold(f.name, name) })
		if miscased || !isRoot || !isClientNote(name, value) {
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
	name, problem := slices.Min(unknown), "unknown field; "
	if near, ok := nearest(name, known); ok {
		problem += "did you mean " + near + "? "
	}
	return &fault{path: memberStep(name), problem: problem + "known fields: " + cmp.Or(strings.Join(known, ", "), "none")}
}

// nearest returns the known name that name most likely misspells.
func nearest(name string, known []string) (near string, ok bool) {
	if len(name) > maxNameLength {
		return "", false
	}
	fewest := max(2, len(name)/3) + 1
	for _, candidate := range known {
		edits := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if edits < fewest && 2*edits <= len(candidate) {
			near, fewest = candidate, edits
		}
	}
	return near, near != ""
}
