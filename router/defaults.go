package router

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// parseDefault returns the JSON that a default tag stands for. The tag of a
// field that is written as a string holds that string without its quotes.
func (s *shape) parseDefault(tag string) span {
	if !s.form.isText() && json.Valid([]byte(tag)) {
		return span(tag)
	}
	quoted, _ := marshal(tag) // A string always encodes.
	return span(quoted)
}

// checkDefault refuses a default that the field itself would refuse.
func (f field) checkDefault(parent reflect.Type) error {
	if f.fallback == nil {
		return nil
	}
	if f.rules.required {
		return errors.New("a required field cannot have a default")
	}
	// Its own fields would take their defaults in turn, without end.
	if f.holdsRepeat() {
		return errors.New("a field of a recursive type cannot have a default")
	}
	holder := reflect.New(parent).Elem()
	v := holder.FieldByIndex(f.index)
	problem := f.decode(f.fallback, v, 1)
	if problem == nil {
		problem = f.check(v, holder, f.rules.alone)
	}
	if problem != nil {
		return fmt.Errorf("default%s: %s", problem.path, problem.problem)
	}
	return nil
}

func (s *shape) holdsRepeat() bool {
	return s.isRepeat || s.elem != nil && s.elem.holdsRepeat() ||
		slices.ContainsFunc(s.fields, func(f field) bool { return f.holdsRepeat() })
}

// setDefault fills a field that was not given. It decodes the default anew for
// each call, so that no two calls share a slice or a map.
func (f field) setDefault(v reflect.Value) {
	switch {
	case f.fallback != nil:
		_ = f.decode(f.fallback, v, 1) // New has checked it.
	case !f.mayBeNull():
		for _, inner := range f.fields {
			inner.setDefault(v.FieldByIndex(inner.index))
		}
	}
}
