package brief

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// limits say how much of each list and text is kept.
type limits struct {
	items int
	// details is for a list inside an item, such as an error's stack, and for a free-form object.
	details int
	text    int // bytes
}

var unlimited = limits{math.MaxInt, math.MaxInt, math.MaxInt}

// ladder goes from loose to tight. It shows fewer items before it shows less of each.
var ladder = func() (steps []limits) {
	for n := 36; n > 0; n-- {
		steps = append(steps, limits{items: n, details: max(n, 12), text: 200 + 100*n})
	}
	return append(steps, limits{1, 3, 120}, limits{1, 1, 60}, limits{0, 0, 40})
}()

// A place is where a value is in a result.
type place struct {
	path   string
	tag    string // the field's brief tag
	inItem bool
}

func (p place) member(name, tag string) place {
	return place{path: strings.TrimPrefix(p.path+"."+textfile.Cut(name, 64, "…"), "."), tag: tag, inItem: p.inItem}
}

// A cutter shortens a value in place. It first copies whatever the value points
// to, because a handler may share its lists with other calls.
type cutter struct {
	limits limits
	cuts   []Cut
}

func copyOf(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	return c
}

func (c *cutter) cut(v reflect.Value, at place) {
	switch kind := v.Kind(); {
	case v.IsZero(), v.Type() == reflect.TypeFor[json.Number]():
	case v.Type() == reflect.TypeFor[router.JSON]():
		v.SetBytes(c.freeForm(v.Bytes(), at))
	case kind == reflect.String && at.tag == "repeat":
		v.SetString(c.text(v.String(), at.path, 0))
	case kind == reflect.String:
		v.SetString(c.text(v.String(), at.path, c.limits.text))
	case kind == reflect.Pointer:
		v.Set(copyOf(v.Elem()).Addr())
		c.cut(v.Elem(), at)
	case kind == reflect.Interface:
		inner := copyOf(v.Elem())
		c.cut(inner, at)
		v.Set(inner)
	case kind == reflect.Struct:
		c.fields(v, at)
	case kind == reflect.Slice:
		c.list(v, at)
	case kind == reflect.Map:
		c.members(v, at)
	}
}

func (c *cutter) text(text, path string, limit int) string {
	if len(text) <= limit {
		return text
	}
	start := startOf(text, limit)
	c.cuts = append(c.cuts, Cut{Field: path, Shown: len(start), Total: len(text), rest: func() string { return text[len(start):] }})
	return start
}

// startOf returns at most limit bytes of text, in whole lines unless that would waste half of them.
func startOf(text string, limit int) string {
	start := textfile.Cut(text, limit, "")
	if end := strings.LastIndexByte(start, '\n') + 1; len(text) > limit && end > limit/2 {
		return start[:end]
	}
	return start
}

func (c *cutter) fields(v reflect.Value, at place) {
	for field, value := range v.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "-":
		case field.Anonymous && name == "" && value.Kind() == reflect.Struct:
			c.fields(value, at)
		case field.IsExported():
			c.cut(value, at.member(cmp.Or(name, field.Name), field.Tag.Get("brief")))
		}
	}
}

func (c *cutter) list(v reflect.Value, at place) {
	total, shown := v.Len(), min(v.Len(), c.limits.items)
	if at.inItem {
		shown = min(total, c.limits.details)
	}
	kept, rest := v.Slice(0, shown), v.Slice(shown, total)
	if at.tag == "newest" {
		rest, kept = v.Slice(0, total-shown), v.Slice(total-shown, total)
	}
	if shown < total {
		c.cuts = append(c.cuts, Cut{Field: at.path, Shown: shown, Total: total, rest: func() string {
			return jsonLines(rest.Len(), func(i int) any { return rest.Index(i).Interface() })
		}})
	}
	v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, shown), kept))
	for i := range shown {
		c.cut(v.Index(i), place{path: fmt.Sprintf("%s[%d]", at.path, i), inItem: true})
	}
}

func (c *cutter) members(v reflect.Value, at place) {
	whole, keys := copyOf(v), v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	shown := min(len(keys), c.limits.details)
	if rest := keys[shown:]; len(rest) > 0 {
		c.cuts = append(c.cuts, Cut{Field: at.path, Shown: shown, Total: len(keys), rest: func() string {
			return jsonLines(len(rest), func(i int) any { return map[string]any{rest[i].String(): whole.MapIndex(rest[i]).Interface()} })
		}})
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, key := range keys[:shown] {
		value := copyOf(whole.MapIndex(key))
		c.cut(value, at.member(key.String(), ""))
		v.SetMapIndex(key, value)
	}
}

// freeForm cuts JSON that is held as its text.
func (c *cutter) freeForm(raw []byte, at place) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return raw
	}
	before := len(c.cuts)
	if c.cut(reflect.ValueOf(&value).Elem(), at); len(c.cuts) == before {
		return raw
	}
	return []byte(jsonLines(1, func(int) any { return value }))
}

func jsonLines(n int, item func(int) any) string {
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for i := range n {
		_ = encoder.Encode(item(i)) // It is part of a result, so it encodes.
	}
	return lines.String()
}
