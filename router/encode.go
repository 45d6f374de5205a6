package router

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// encode returns result as JSON that satisfies the output schema.
func (s *shape) encode(result any) (_ json.RawMessage, err error) {
	if raw, ok := result.(json.RawMessage); ok && len(raw) > 0 {
		if !jsontext.Value(raw).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			return nil, errors.New("the output is not JSON")
		}
		return raw, nil
	}
	defer recoverInto(&err)
	raw, err := marshal(result)
	if err != nil {
		return nil, fmt.Errorf("encoding the output: %w", err)
	}
	return s.fillNulls(raw)
}

// marshal leaves <, > and & as they are, because models read this text.
func marshal(v any) (json.RawMessage, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

var emptyValues = map[form]string{formList: "[]", formMap: "{}", formObject: "{}", formBytes: `""`}

// fillNulls replaces the nulls that stand for nil slices and maps with empty
// ones. It works on the text, because the handler may share the value itself.
func (s *shape) fillNulls(raw json.RawMessage) (json.RawMessage, error) {
	if empty, ok := emptyValues[s.form]; ok && !s.mayBeNull() && isNull(raw) {
		return json.RawMessage(empty), nil
	}
	hasParts := s.elem != nil || len(s.fields) > 0
	if !hasParts || isNull(raw) || !bytes.Contains(raw, []byte("null")) {
		return raw, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	var filled []byte
	copied := 0
	for decoder.More() {
		part, value, err := s.nextPart(decoder)
		if err != nil {
			return nil, err
		}
		end := int(decoder.InputOffset())
		filled = append(filled, raw[copied:end-len(value)]...)
		if value, err = part.fillNulls(value); err != nil {
			return nil, err
		}
		filled, copied = append(filled, value...), end
	}
	return append(filled, raw[copied:]...), nil
}

// nextPart reads the next item or member of a value of this shape.
func (s *shape) nextPart(decoder *json.Decoder) (part *shape, value json.RawMessage, err error) {
	part = s.elem
	if s.form != formList {
		name, err := decoder.Token()
		if err != nil {
			return nil, nil, err
		}
		if i := s.fieldIndex(name.(string)); i >= 0 {
			part = s.fields[i].shape
		}
	}
	if part == nil {
		part = &shape{form: formAny}
	}
	err = decoder.Decode(&value)
	return part, value, err
}
