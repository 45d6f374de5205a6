package router

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A form is how a Go type appears in JSON. Its value completes "must be".
type form string

const (
	formString  form = "a string"
	formBytes   form = "a base64 string"
	formTime    form = "a time such as 2006-01-02T15:04:05Z"
	formText    form = "a string in the right format"
	formBool    form = "true or false"
	formInteger form = "an integer"
	formNumber  form = "a number"
	formList    form = "an array"
	formMap     form = "an object of named values"
	formStruct  form = "an object"
	formObject  form = "an object, or a string that holds one"
	formAny     form = "a value in the right format"
)

// A shape is a Go type with its rules, worked out once. Decoding, encoding and
// both schemas read it, which is what keeps them in agreement.
type shape struct {
	typ     reflect.Type // never a pointer
	pointer bool
	form    form
	rules   rules
	elem    *shape  // of a list or map
	fields  []field // of a struct
}

type field struct {
	*shape
	name  string
	index []int
	// Either of these lets encoding/json leave the field out.
	omitEmpty, behindPointer bool
}

// describe works out the shape of t under a validate tag. parents are the types that contain it.
func describe(t reflect.Type, tag string, parents []reflect.Type) (*shape, error) {
	s := &shape{typ: pointee(t), pointer: t.Kind() == reflect.Pointer}
	if slices.Contains(parents, s.typ) {
		return nil, fmt.Errorf("%s is recursive", s.typ)
	}
	parents = append(parents, s.typ)
	if s.form = formOf(s.typ); s.form == "" {
		return nil, fmt.Errorf("%s has no JSON form", s.typ)
	}
	elemTag, err := s.parseRules(tag)
	if err != nil {
		return nil, err
	}
	switch s.form {
	case formList, formMap:
		s.elem, err = describe(s.typ.Elem(), elemTag, parents)
	case formStruct:
		err = s.addFields(s.typ, field{}, parents)
	}
	return s, err
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func formOf(t reflect.Type) form {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return formTime
	case t == reflect.TypeFor[Object]():
		return formObject
	case t == reflect.TypeFor[json.Number]():
		return formNumber
	case t.PkgPath() == "":
		// A predeclared or unnamed type has no methods of its own to look for.
	case implements[encoding.TextMarshaler](t), implements[encoding.TextUnmarshaler](t):
		return formText
	case implements[json.Marshaler](t), implements[json.Unmarshaler](t):
		return formAny
	}
	return formOfKind(t)
}

func formOfKind(t reflect.Type) form {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return formString
	case kind == reflect.Bool:
		return formBool
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return formInteger
	case kind == reflect.Float32, kind == reflect.Float64:
		return formNumber
	case kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return formBytes
	case kind == reflect.Slice, kind == reflect.Array:
		return formList
	case kind == reflect.Map && t.Key().Kind() == reflect.String:
		return formMap
	case kind == reflect.Struct:
		return formStruct
	case kind == reflect.Interface:
		return formAny
	}
	return ""
}

// addFields adds the fields of t, which is s's own type or is embedded in it at outer.
func (s *shape) addFields(t reflect.Type, outer field, parents []reflect.Type) error {
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		name, rest, _ := strings.Cut(tag, ",")
		options := strings.Split(rest, ",")
		here := field{name: cmp.Or(name, f.Name), index: slices.Concat(outer.index, f.Index), behindPointer: outer.behindPointer}
		var err error
		switch {
		case tag == "-":
		case f.Anonymous && name == "" && pointee(f.Type).Kind() == reflect.Struct:
			err = s.embed(f.Type, here, parents)
		case !f.IsExported():
		case slices.Contains(options, "string"):
			err = fmt.Errorf("the json option %q is not supported", "string")
		default:
			here.omitEmpty = slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
			if here.shape, err = describe(f.Type, f.Tag.Get("validate"), parents); err == nil {
				err = s.addField(here)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", here.name, err)
		}
	}
	return nil
}

func (s *shape) embed(t reflect.Type, at field, parents []reflect.Type) error {
	if slices.Contains(parents, pointee(t)) {
		return fmt.Errorf("%s is recursive", pointee(t))
	}
	at.behindPointer = at.behindPointer || t.Kind() == reflect.Pointer
	return s.addFields(pointee(t), at, append(parents, pointee(t)))
}

// addField lets a field hide a more deeply embedded one, as encoding/json does.
// It refuses the clashes that encoding/json settles by silently dropping both.
func (s *shape) addField(f field) error {
	i := s.fieldIndex(f.name)
	if i < 0 {
		s.fields = append(s.fields, f)
		return nil
	}
	switch other := s.fields[i]; {
	case len(f.index) == len(other.index), f.typ != other.typ:
		return fmt.Errorf("two fields of %s have this name", s.typ)
	case len(f.index) < len(other.index):
		s.fields[i] = f
	}
	return nil
}

func (s *shape) fieldIndex(name string) int {
	return slices.IndexFunc(s.fields, func(f field) bool { return f.name == name })
}

// checkSettable refuses an input that embeds a pointer, whose fields would be neither there nor absent.
func (s *shape) checkSettable() error {
	if s.elem != nil {
		return s.elem.checkSettable()
	}
	for _, f := range s.fields {
		if f.behindPointer {
			return fmt.Errorf("%s: embed its struct by value, not by pointer", f.name)
		}
		if err := f.checkSettable(); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}
