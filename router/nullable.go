package router

import (
	"encoding/json"
	"reflect"
)

// Nullable is a field of an update that tells three cases apart: the caller
// left it out, gave null to clear it, or gave a value. For any other optional
// field, null means the same as leaving it out.
//
// The field's validate tag applies to the value, and never to null.
type Nullable[T any] struct {
	// Value is the zero value unless the caller gave one.
	Value T
	// Set reports whether the field was given, as a value or as null.
	Set bool
	// Null reports whether it was given as null.
	Null bool
}

// MarshalJSON writes the value, or null if there is none. Tag the field
// omitzero to leave it out when it is not set.
func (n Nullable[T]) MarshalJSON() ([]byte, error) {
	if !n.Set || n.Null {
		return []byte("null"), nil
	}
	return marshal(n.Value)
}

// UnmarshalJSON reads a value or null.
func (n *Nullable[T]) UnmarshalJSON(data []byte) error {
	*n = Nullable[T]{Set: true, Null: isNull(data)}
	return json.Unmarshal(data, &n.Value)
}

// nullable lets reflection reach a Nullable of any T.
type nullable interface {
	parts() (value reflect.Value, set, null *bool)
}

func (n *Nullable[T]) parts() (value reflect.Value, set, null *bool) {
	return reflect.ValueOf(&n.Value).Elem(), &n.Set, &n.Null
}

func partsOf(v reflect.Value) (value reflect.Value, set, null *bool) {
	return v.Addr().Interface().(nullable).parts()
}

// unwrapNullable returns T for a Nullable[T], and any other type as it is.
func unwrapNullable(t reflect.Type) (_ reflect.Type, ok bool) {
	if t.Kind() != reflect.Struct || !implements[nullable](t) {
		return t, false
	}
	value, _ := t.FieldByName("Value")
	return value.Type, true
}
