package router

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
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

// isText reports whether the form is written as a JSON string.
func (f form) isText() bool {
	return f == formString || f == formText || f == formTime || f == formBytes
}

// A shape is a Go type with its rules, worked out once. Decoding, encoding and
// both schemas read it, which is what keeps them in agreement.
type shape struct {
	typ      reflect.Type // never a pointer or a Nullable
	pointer  bool
	nullable bool
	form     form
	rules    rules
	key      *shape  // of a map
	elem     *shape  // of a list or map
	fields   []field // of a struct

	// A struct that contains itself lists those inner shapes in repeats. Each of
	// them shares its fields, so a walk with no value to end it must stop there.
	repeats  []*shape
	isRepeat bool
}

func (s *shape) mayBeNull() bool { return s.pointer || s.nullable }

type field struct {
	*shape
	name  string
	index []int
	// Either of these lets encoding/json leave the field out.
	omitEmpty, behindPointer bool
	fallback                 span // from the default tag
}

type taggedType struct {
	typ reflect.Type
	tag string
}

// knownShapes holds the shapes that are the same wherever they stand. Most fields share a few.
var knownShapes sync.Map

// describe returns the shape of t under a validate tag, which may be shared. parents are the shapes that contain it.
func describe(t reflect.Type, tag string, parents []*shape) (*shape, error) {
	if known, ok := knownShapes.Load(taggedType{t, tag}); ok {
		return known.(*shape), nil
	}
	s, err := newShape(t, tag, parents)
	if err == nil && !s.hasRepeat() {
		knownShapes.Store(taggedType{t, tag}, s)
	}
	return s, err
}

func (s *shape) hasRepeat() bool {
	return s.isRepeat || s.elem != nil && s.elem.hasRepeat() || slices.ContainsFunc(s.fields, field.hasRepeat)
}

func newShape(t reflect.Type, tag string, parents []*shape) (*shape, error) {
	t, nullable := unwrapNullable(t)
	s := &shape{typ: pointee(t), pointer: t.Kind() == reflect.Pointer, nullable: nullable}
	if _, ok := unwrapNullable(s.typ); ok {
		return nil, fmt.Errorf("%s must be a plain Nullable, not a pointer to one or one inside another", t)
	}
	if s.form = formOf(s.typ); s.form == "" {
		return nil, fmt.Errorf("%s has no JSON form", s.typ)
	}
	keyTag, elemTag, err := s.parseRules(tag)
	if err != nil {
		return nil, err
	}
	switch s.form {
	case formList, formMap:
		err = s.describeElements(keyTag, elemTag, parents)
	case formStruct:
		err = s.describeFields(parents)
	}
	return s, err
}

func (s *shape) describeElements(keyTag, elemTag string, parents []*shape) (err error) {
	for _, parent := range slices.Backward(parents) {
		if parent.form == formStruct {
			break
		}
		if parent.typ == s.typ {
			return fmt.Errorf("%s is recursive with no struct in between", s.typ)
		}
	}
	if s.form == formMap {
		s.key = &shape{typ: s.typ.Key(), form: formString}
		if _, _, err := s.key.parseRules(keyTag); err != nil {
			return err
		}
	}
	s.elem, err = describe(s.typ.Elem(), elemTag, append(parents, s))
	return err
}

func (s *shape) describeFields(parents []*shape) error {
	if i := slices.IndexFunc(parents, func(parent *shape) bool { return parent.typ == s.typ }); i >= 0 {
		parents[i].repeats, s.isRepeat = append(parents[i].repeats, s), true
		return nil
	}
	err := s.addFields([]reflect.Type{s.typ}, field{}, append(parents, s))
	for _, repeat := range s.repeats {
		repeat.fields = s.fields
	}
	return err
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

// addFields adds the fields of the last of types: s's own type, then each that
// is embedded in the one before, down to the place outer.
func (s *shape) addFields(types []reflect.Type, outer field, parents []*shape) error {
	for f := range types[len(types)-1].Fields() {
		tag := f.Tag.Get("json")
		name, rest, _ := strings.Cut(tag, ",")
		options := strings.Split(rest, ",")
		here := field{name: cmp.Or(name, f.Name), index: slices.Concat(outer.index, f.Index), behindPointer: outer.behindPointer}
		var err error
		switch {
		case tag == "-":
		case f.Anonymous && name == "" && pointee(f.Type).Kind() == reflect.Struct:
			err = s.embed(f.Type, types, here, parents)
		case !f.IsExported():
		case slices.Contains(options, "string"):
			err = fmt.Errorf("the json option %q is not supported", "string")
		default:
			here.omitEmpty = slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero")
			if here.shape, err = describe(f.Type, f.Tag.Get("validate"), parents); err == nil {
				if text, ok := f.Tag.Lookup("default"); ok {
					here.fallback = here.parseDefault(text)
				}
				err = s.addField(here)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", here.name, err)
		}
	}
	return nil
}

func (s *shape) embed(t reflect.Type, types []reflect.Type, at field, parents []*shape) error {
	if slices.Contains(types, pointee(t)) {
		return fmt.Errorf("%s embeds itself", pointee(t))
	}
	at.behindPointer = at.behindPointer || t.Kind() == reflect.Pointer
	return s.addFields(append(types, pointee(t)), at, parents)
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

// checkInput refuses what only an input cannot have: a bad default, or an
// embedded pointer, whose fields would be neither there nor absent.
func (s *shape) checkInput() error {
	if s.elem != nil {
		return s.elem.checkInput()
	}
	if s.isRepeat {
		return nil
	}
	if i := slices.IndexFunc(s.fields, func(f field) bool { return f.behindPointer }); i >= 0 {
		return fmt.Errorf("%s: embed its struct by value, not by pointer", s.fields[i].name)
	}
	for _, f := range s.fields {
		err := f.checkInput()
		if err == nil {
			err = f.checkDefault(s.typ)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}
