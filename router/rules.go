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
	// list and tag hold what a value must satisfy when it is there.
	list []rule
	tag  string
	// whenAbsent holds the rules, such as required_if, that other fields can trigger.
	whenAbsent string
	required   bool
}

type rule struct{ name, param string }

// parseRules sets s.rules, and returns the part of tag that follows "dive".
func (s *shape) parseRules(tag string) (elemTag string, err error) {
	var present, absent []string
	optional := s.pointer
	for rest := tag; rest != ""; {
		var text string
		text, rest, _ = strings.Cut(rest, ",")
		name, param, _ := strings.Cut(text, "=")
		switch {
		case name == "dive" && (s.form == formList || s.form == formMap):
			elemTag, rest = rest, ""
			continue
		case name == "-", name == "omitempty", name == "omitnil", name == "omitzero":
			optional = true
			continue
		case name == "required":
			s.rules.required = true
			if s.pointer || s.form == formStruct {
				continue
			}
		case strings.HasPrefix(name, "required_"):
			absent = append(absent, text)
			optional = true
		}
		zeroPasses, err := tryRule(s.typ, text)
		if err != nil {
			return "", fmt.Errorf("validate tag %q: %w", text, err)
		}
		s.rules.required = s.rules.required || !optional && !zeroPasses
		s.rules.list = append(s.rules.list, rule{name, param})
		present = append(present, text)
	}
	s.rules.tag, s.rules.whenAbsent = strings.Join(present, ","), strings.Join(absent, ",")
	return elemTag, nil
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
func (s *shape) isRequired() bool {
	return s.rules.required ||
		!s.pointer && slices.ContainsFunc(s.fields, func(f field) bool { return f.isRequired() })
}

// check returns what is wrong with v under tag, or nil. parent is the struct that holds v.
func (s *shape) check(v, parent reflect.Value, tag string) *fault {
	if tag == "" {
		return nil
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
