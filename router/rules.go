package router

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"
)

// valueValidator judges one value at a time. Shapes do the walking, because
// only the decoder knows whether a field was absent or zero.
var valueValidator = sync.OnceValue(func() *validator.Validate {
	v := validator.New()
	v.SetTagName("-")
	return v
})

// rules is a parsed validate tag.
type rules struct {
	// tag holds what a value must satisfy when it is there, and list the part of it that a schema may show.
	list []rule
	tag  string
	// alone is the part of tag that refers to no other field.
	alone string
	// whenAbsent holds the rules, such as required_if, that other fields can trigger.
	whenAbsent string
	// required and optional are what the tag says outright.
	required, optional bool
	// refusesZero is set by a rule that the zero value breaks, unless omitempty came first.
	refusesZero bool
}

type rule struct{ name, param string }

// refersToOthers reports whether the rule reads another field, as gtfield and excluded_with do.
func (r rule) refersToOthers() bool {
	return strings.Contains(r.name, "field") || strings.HasPrefix(r.name, "required_") || strings.HasPrefix(r.name, "excluded_")
}

// parseRules sets s.rules, and returns the parts of tag that "dive" gives to the keys and the elements.
func (s *shape) parseRules(tag string) (keyTag, elemTag string, err error) {
	var present, alone, absent []string
	for rest := tag; rest != ""; {
		var text string
		text, rest, _ = strings.Cut(rest, ",")
		name, param, _ := strings.Cut(text, "=")
		switch {
		case name == "dive" && (s.form == formList || s.form == formMap):
			elemTag, rest = rest, ""
			continue
		case name == "-", name == "omitempty", name == "omitnil", name == "omitzero":
			s.rules.optional = true
			continue
		case name == "required":
			s.rules.required = true
			if s.mayBeNull() || s.form == formStruct {
				continue
			}
		case strings.HasPrefix(name, "required_"):
			absent = append(absent, text)
			s.rules.optional = true
		}
		zeroPasses, err := tryRule(s.typ, text)
		if err != nil {
			return "", "", fmt.Errorf("validate tag %q: %w", text, err)
		}
		s.rules.refusesZero = s.rules.refusesZero || !s.rules.optional && !zeroPasses
		present = append(present, text)
		if !(rule{name, param}).refersToOthers() {
			alone = append(alone, text)
		}
		// A schema shows no choice of rules, such as "oneof=none|email".
		if !strings.Contains(text, "|") {
			s.rules.list = append(s.rules.list, rule{name, param})
		}
	}
	s.rules.tag, s.rules.alone, s.rules.whenAbsent = strings.Join(present, ","), strings.Join(alone, ","), strings.Join(absent, ",")
	if keys, ok := strings.CutPrefix(elemTag, "keys,"); ok && s.form == formMap {
		if keyTag, elemTag, ok = strings.Cut(keys, ",endkeys"); !ok {
			return "", "", errors.New(`validate tag "keys" has no "endkeys"`)
		}
	}
	return keyTag, strings.TrimPrefix(elemTag, ","), nil
}

// tryRule runs a rule on t's zero value, since the validator reports a bad rule only by panicking.
func tryRule(t reflect.Type, text string) (zeroPasses bool, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("%v", v)
		}
	}()
	return valueValidator().VarWithValue(reflect.Zero(t).Interface(), struct{}{}, text) == nil, nil
}

// isRequired reports whether an input that lacks this field is refused.
func (f field) isRequired() bool {
	switch {
	case f.rules.required:
		return true
	case f.mayBeNull(), f.omitEmpty, f.fallback != nil:
		return false
	}
	return f.rules.refusesZero || !f.rules.optional && slices.ContainsFunc(f.fields, field.isRequired)
}

// check returns what is wrong with v under tag, or nil. parent is the struct that holds v.
func (s *shape) check(v, parent reflect.Value, tag string) *fault {
	if tag == "" {
		return nil
	}
	if s.nullable {
		value, _, null := partsOf(v)
		if v = value; *null {
			return nil
		}
	}
	var other any
	if parent.IsValid() {
		other = parent.Addr().Interface()
	}
	err := valueValidator().VarWithValue(v.Interface(), other, tag)
	if broken, ok := errors.AsType[validator.ValidationErrors](err); ok {
		return &fault{problem: s.explain(rule{broken[0].Tag(), broken[0].Param()})}
	}
	return nil
}

var comparisons = map[string]string{
	"min": "at least", "gte": "at least", "gt": "more than",
	"max": "at most", "lte": "at most", "lt": "less than",
	"len": "exactly",
}

var units = map[form]string{formString: "character", formList: "item", formMap: "member", formObject: "member"}

// explain words a broken rule. It never quotes the value, which may be a secret.
func (s *shape) explain(r rule) string {
	comparison, unit := comparisons[r.name], units[s.form]
	switch {
	case comparison != "" && unit != "" && r.param == "1":
		return fmt.Sprintf("must have %s 1 %s", comparison, unit)
	case comparison != "" && unit != "":
		return fmt.Sprintf("must have %s %s %ss", comparison, r.param, unit)
	case comparison != "":
		return fmt.Sprintf("must be %s %s", comparison, r.param)
	case r.name == "oneof":
		return "must be one of " + strings.Join(r.choices(), ", ")
	case r.name == "unique":
		return "must not repeat an item"
	case r.name == "required" && s.form == formBool:
		return "must be true"
	case r.name == "required" && (s.form == formInteger || s.form == formNumber):
		return "must not be 0"
	case r.name == "required":
		return "must not be empty"
	case strings.HasPrefix(r.name, "required_"):
		return fmt.Sprintf("is required (%s %s)", strings.TrimPrefix(r.name, "required_"), r.param)
	case r.param != "":
		return fmt.Sprintf("must satisfy %s=%s", r.name, r.param)
	}
	return "must satisfy " + r.name
}

var choice = regexp.MustCompile(`'[^']*'|\S+`)

// choices splits the parameter of oneof as the validator does.
func (r rule) choices() []string {
	choices := choice.FindAllString(r.param, -1)
	for i, c := range choices {
		choices[i] = strings.ReplaceAll(c, "'", "")
	}
	return choices
}
