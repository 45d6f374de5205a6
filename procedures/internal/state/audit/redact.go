package audit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Beyond these sizes a text, or a whole input, is recorded as its length.
const (
	maxTextBytes  = 1 << 10
	maxInputBytes = 8 << 10
)

// unreadField stands for all that the procedure's input has no field for.
const unreadField = "(unread)"

// A rule says how a value is recorded. The first two are values of the audit tag.
type rule string

const (
	asLength  rule = "length"
	asCommand rule = "command"
	asText    rule = "text"
	// asFreeForm is for JSON whose members no one has tagged.
	asFreeForm rule = "free-form"
)

// freeFormRules names the only texts that are kept from free-form JSON.
var freeFormRules = map[string]rule{
	"command": asCommand,
	"cvar":    asText, "name": asText, "op": asText, "plugin": asText, "scenario": asText,
}

var knownRules sync.Map // by the type of input

// rulesOf gives the rule for each JSON field of an input struct.
func rulesOf(input reflect.Type) map[string]rule {
	if known, ok := knownRules.Load(input); ok {
		return known.(map[string]rule)
	}
	rules := map[string]rule{}
	for _, field := range reflect.VisibleFields(input) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && !field.Anonymous {
			rules[cmp.Or(name, field.Name)] = ruleOf(field)
		}
	}
	knownRules.Store(input, rules)
	return rules
}

func ruleOf(field reflect.StructField) rule {
	switch tag := rule(field.Tag.Get("audit")); {
	case tag == asCommand:
		return asCommand
	case tag != "": // a misspelt tag hides too
		return asLength
	}
	t := field.Type
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() == reflect.String {
		return asText
	}
	return asFreeForm
}

// A redaction takes the secrets out of one call's record. It reads the raw
// input, so it treats a call that was refused or malformed like any other.
type redaction struct {
	mask   secret.Mask
	hidden bool // whether anything was left out
}

func (r *redaction) input(rules map[string]rule, raw json.RawMessage) router.Object {
	kept := router.Object{}
	members, err := decodeMembers(raw)
	if len(bytes.TrimSpace(raw)) > 0 && err != nil {
		return router.Object{unreadField: r.hide(string(raw))}
	}
	unread := 0
	for name, value := range members {
		switch rule, known := rules[name]; {
		case !known:
			unread += len(name) + sizeOf(value)
		case sizeOf(value) > maxInputBytes: // not worth walking, least of all for a stranger
			kept[name] = r.hide(value)
		default:
			kept[name] = r.member(members, name, rule)
		}
	}
	if unread > 0 {
		kept[unreadField] = r.length(unread)
	}
	if sizeOf(kept) > maxInputBytes {
		return router.Object{unreadField: r.hide(string(raw))}
	}
	return kept
}

// decodeMembers leaves as raw JSON each list or object that is too large to be
// recorded, since decoding one of megabytes takes seconds.
func decodeMembers(raw json.RawMessage) (members router.Object, err error) {
	var large map[string]json.RawMessage
	if len(raw) <= maxInputBytes || json.Unmarshal(raw, &large) != nil {
		err = json.Unmarshal(raw, &members)
		return members, err
	}
	members = router.Object{}
	for name, text := range large {
		var value any = text
		if len(text) <= maxInputBytes || text[0] == '"' {
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.UseNumber()
			value = nil
			err = cmp.Or(err, decoder.Decode(&value))
		}
		members[name] = value
	}
	return members, err
}

func (r *redaction) member(object map[string]any, name string, rule rule) any {
	if secret.IsName(name) || name == "value" && !namesHarmlessCvar(object) {
		rule = asLength
	}
	return r.value(object[name], rule)
}

// namesHarmlessCvar reports whether object says what its "value" is for, and that is no password.
func namesHarmlessCvar(object map[string]any) bool {
	cvar, _ := object["cvar"].(string)
	name, _ := object["name"].(string)
	both := cvar + " " + name
	return both != " " && len(both) <= maxTextBytes && !secret.IsName(both)
}

func (r *redaction) value(value any, rule rule) any {
	if rule == asLength {
		return r.hide(value)
	}
	switch value := value.(type) {
	case string:
		return r.text(value, rule)
	case map[string]any:
		return r.freeForm(value)
	case []any:
		if rule == asCommand { // a line given as its words
			return r.hide(value)
		}
		kept := slices.Clone(value)
		for i, item := range value {
			kept[i] = r.value(item, rule)
		}
		return kept
	}
	return value
}

func (r *redaction) freeForm(object map[string]any) map[string]any {
	kept := map[string]any{}
	for name := range object {
		kept[r.text(name, asText).(string)] = r.member(object, name, cmp.Or(freeFormRules[name], asFreeForm))
	}
	return kept
}

func (r *redaction) text(text string, rule rule) any {
	var object router.Object
	switch {
	case rule == asFreeForm && strings.HasPrefix(strings.TrimSpace(text), "{") && json.Unmarshal([]byte(text), &object) == nil:
		return r.freeForm(object)
	case rule == asFreeForm, len(text) > maxTextBytes:
		return r.hide(text)
	case rule == asText && strings.Contains(text, "\n"): // code in the wrong field, most likely
		return r.hide(text)
	}
	kept := r.mask.Prose(text)
	if rule == asCommand {
		kept = r.mask.Command(text)
	}
	r.hidden = r.hidden || kept != text
	return kept
}

func (r *redaction) hide(value any) string { return r.length(sizeOf(value)) }

func (r *redaction) length(size int) string {
	r.hidden = true
	return secret.Length(size)
}

func sizeOf(value any) int {
	switch value := value.(type) {
	case string:
		return len(value)
	case json.RawMessage:
		return len(value)
	}
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return len(encoded)
}
