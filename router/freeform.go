package router

import (
	"bytes"
	"encoding/json"
	"errors"
)

// JSON is any JSON value, kept as its text. The zero value is null.
type JSON []byte

// MarshalJSON returns the text.
func (j JSON) MarshalJSON() ([]byte, error) {
	if len(j) == 0 {
		return []byte("null"), nil
	}
	return j, nil
}

// UnmarshalJSON keeps a copy of data.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = bytes.Clone(data)
	return nil
}

// Object is a JSON object with any members. In an input it may also be given
// as a string that holds one, as some agents do. Its numbers decode as
// [json.Number], so that long ids keep every digit.
type Object map[string]any

// UnmarshalJSON reads an object, or a string that holds one.
func (o *Object) UnmarshalJSON(data []byte) error {
	var text string
	if bytes.HasPrefix(data, []byte(`"`)) && json.Unmarshal(data, &text) == nil {
		data = bytes.TrimSpace([]byte(text))
		if !bytes.HasPrefix(data, []byte("{")) || !json.Valid(data) {
			return errors.New("the string does not hold a JSON object")
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(o))
}
