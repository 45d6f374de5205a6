package procedures

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const backslashAdvice = `write a Windows path with forward slashes or doubled backslashes, as in "C:/tf2/tf"`

// noteMarks start the keys that stand in for comments, such as "_note", "//" and "$schema".
const noteMarks = "_/$#"

// decodeConfig reads a config as people write it, and names the line and key of a mistake.
func decodeConfig(data []byte, config *Config) error {
	text, err := toUTF8(data)
	if err != nil {
		return err
	}
	if at := bytes.IndexAny(text, string(utf8.RuneError)+"\x00"); at >= 0 {
		return fmt.Errorf("line %d: is not UTF-8; save the file as UTF-8", lineAt(text, at))
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("the file is empty; the smallest config is {}")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		return explainSyntax(text, syntax)
	}
	reader := configReader{text: text, tokens: json.NewDecoder(bytes.NewReader(text))}
	reader.tokens.UseNumber()
	return reader.read(reflect.ValueOf(config).Elem(), "")
}

// toUTF8 goes by the byte order mark, if there is one.
func toUTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(utf.BOMOverride(utf.UTF8.NewDecoder()), data)
	return text, err
}

func explainSyntax(text []byte, syntax *json.SyntaxError) error {
	at := max(int(syntax.Offset)-1, 0)
	before := bytes.TrimSpace(text[:at])
	cause := syntax.Error()
	found, _ := utf8.DecodeRune(text[at:])
	switch {
	case strings.Contains(cause, "escape"):
		cause = "a lone backslash; " + backslashAdvice
	case (text[at] == '}' || text[at] == ']') && bytes.HasSuffix(before, []byte(",")):
		at, cause = len(bytes.TrimRight(text[:at], " \t\r\n")), "a trailing comma, which JSON does not allow"
	case found == '/' || found == '#':
		cause = "a comment, which JSON does not allow"
	case found == '`':
		cause = "a Markdown fence; remove the lines of backticks"
	case strings.ContainsRune("'‘’“”„", found):
		cause = fmt.Sprintf(`the quote %c, where JSON takes only "`, found)
	case found == '\u00a0':
		cause = "a no-break space, as in text from a web page; type a plain one"
	case strings.Contains(cause, "looking for beginning") && unicode.IsLetter(found):
		cause = "a word that is not in double quotes"
	}
	return fmt.Errorf("line %d: %s", lineAt(text, at), cause)
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}

// configReader fills a struct from well-formed JSON. Unlike json.Unmarshal, it
// takes a blank string for unset and a numeric string for a number, and it
// knows the full key of what it refuses.
type configReader struct {
	text   []byte
	tokens *json.Decoder
}

func (r configReader) read(into reflect.Value, key string) error {
	token, err := r.tokens.Token()
	if err != nil {
		return err
	}
	text, isText := token.(string)
	if token == nil || isText && strings.TrimSpace(text) == "" {
		return nil
	}

	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch into.Kind() {
	case reflect.String:
		if !isText {
			return r.refuse(key, "must be text in double quotes")
		}
		into.SetString(text)
	case reflect.Int:
		number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(fmt.Sprint(token)), ".0")) // some programs write 27015.0
		if err != nil || number < 1 {
			return r.refuse(key, "must be a whole number, 1 or more")
		}
		into.SetInt(int64(number))
	case reflect.Bool:
		on, isBool := token.(bool)
		if !isBool {
			return r.refuse(key, "must be true or false")
		}
		into.SetBool(on)
	case reflect.Slice:
		if token != json.Delim('[') {
			return r.refuse(key, "must be a list in square brackets")
		}
		return r.readList(into, key)
	default:
		if token != json.Delim('{') {
			return r.refuse(key, "must be an object in braces")
		}
		return r.readObject(into, key)
	}
	return nil
}

func (r configReader) readList(into reflect.Value, key string) error {
	for r.tokens.More() {
		item := reflect.New(into.Type().Elem()).Elem()
		if err := r.read(item, key); err != nil {
			return err
		}
		if !item.IsZero() {
			into.Set(reflect.Append(into, item))
		}
	}
	_, err := r.tokens.Token()
	return err
}

func (r configReader) readObject(into reflect.Value, parent string) error {
	seen := map[string]bool{}
	for r.tokens.More() {
		token, err := r.tokens.Token()
		if err != nil {
			return err
		}
		name := fmt.Sprint(token)
		if into.Kind() == reflect.Struct && strings.IndexAny(name, noteMarks) == 0 {
			if err := r.tokens.Decode(new(json.RawMessage)); err != nil {
				return err
			}
			continue
		}
		key := strings.TrimPrefix(parent+"."+name, ".")
		if seen[name] {
			return r.refuse(key, "is given twice")
		}
		seen[name] = true
		if err := r.readMember(into, name, key); err != nil {
			return err
		}
	}
	_, err := r.tokens.Token()
	return err
}

func (r configReader) readMember(into reflect.Value, name, key string) error {
	if into.Kind() == reflect.Map {
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		entry := reflect.New(into.Type().Elem()).Elem()
		err := r.read(entry, key)
		into.SetMapIndex(reflect.ValueOf(name), entry)
		return err
	}

	var known []string
	for _, field := range reflect.VisibleFields(into.Type()) {
		switch fieldName, _, _ := strings.Cut(field.Tag.Get("json"), ","); fieldName {
		case "", "-":
		case name:
			return r.read(into.FieldByIndex(field.Index), key)
		default:
			known = append(known, fieldName)
		}
	}
	return r.refuse(key, "is not a setting; the keys here are "+strings.Join(known, ", "))
}

func (r configReader) refuse(key, rule string) error {
	if key == "" {
		key = "the config"
	}
	return fmt.Errorf("line %d: %s: %s", lineAt(r.text, int(r.tokens.InputOffset())), key, rule)
}
