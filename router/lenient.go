package router

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
)

// A schema says how to write an input, but real clients rewrite what their
// model wrote. The decoder takes each such rewriting that has only one meaning.

// unquote returns the JSON inside a string such as "5" or "[1, 2]", for a shape
// that is not itself written as a string. It returns anything else as it is.
func (s *shape) unquote(raw span) span {
	if raw[0] != '"' || s.form.isText() || s.form == formAny || s.form == formObject {
		return raw
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return raw
	}
	if inner := bytes.TrimSpace([]byte(text)); json.Valid(inner) && inner[0] != '"' && !isNull(inner) {
		return inner
	}
	return raw
}

// quote turns a number or a boolean into the string that spells it, for a shape
// that is written as a string. It returns anything else as it is.
func (s *shape) quote(raw span) span {
	if raw[0] == '"' || len(raw) > maxNumberLength || s.form != formString && s.form != formText {
		return raw
	}
	// JavaScript rounds a number from 2^53 on, so a long id may already name something else.
	n, err := strconv.ParseFloat(string(raw), 64)
	isExactNumber := err == nil && math.Abs(n) < 1<<53
	if isExactNumber || string(raw) == "true" || string(raw) == "false" {
		return strconv.AppendQuote(nil, string(raw))
	}
	return raw
}

const (
	maxNumberLength = 32
	// maxBlankLength keeps a large faulty input from being searched for blanks at each of its levels.
	maxBlankLength = 2048
)

// isBlank reports whether raw is what a client that fills in every field sends
// when it has nothing to say: null, "", or the shape's own zero value.
func (s *shape) isBlank(raw span) bool {
	if isNull(raw) || string(raw) == `""` {
		return true
	}
	switch raw = s.unquote(raw); s.form {
	case formBool:
		return string(raw) == "false"
	case formInteger, formNumber:
		n, err := strconv.ParseFloat(string(raw), 64)
		return err == nil && n == 0
	case formList:
		return isEmpty(raw, '[')
	case formMap, formObject:
		return isEmpty(raw, '{')
	case formStruct:
		return len(raw) <= maxBlankLength && s.hasOnlyBlanks(raw)
	}
	return false
}

func isEmpty(raw span, opening byte) bool {
	return raw[0] == opening && len(bytes.TrimSpace(raw[1:])) == 1
}

func (s *shape) hasOnlyBlanks(raw span) bool {
	var members map[string]span
	if json.Unmarshal(raw, &members) != nil {
		return false
	}
	for name, member := range members {
		if i := s.fieldIndex(name); i < 0 || !s.fields[i].isBlank(member) {
			return false
		}
	}
	return true
}

// isClientNote reports whether a member of an input is one that a client adds
// for its own use, as n8n does. Only these are ignored: any other unknown name
// may be a wish, such as dryRun, that the caller would think was granted.
func isClientNote(name string, value span) bool {
	switch name {
	case "toolCallId", "sessionId", "chatInput", "_meta":
		return true
	case "action":
		return string(value) == `"sendMessage"`
	}
	return false
}
