// Package brief cuts a large result down for a caller who pays by the token,
// and keeps what it cut for a later call.
//
// A tool takes part by embedding [Option] in its input and, unless it returns
// plain text, [Result] in its result. Its handler does nothing more. A brief tag
// on a field of the result changes how that field is cut:
//
//	brief:"newest"  the list is oldest first, so its end is kept
//	brief:"repeat"  the text says again what other fields say, so none of it is kept
//
// The verdict and the counts stay. Each list keeps its first items and each text its first lines,
// but a list that runs oldest first keeps its newest. The compiler's raw output, which repeats the
// diagnostics, is left out. What was cut is kept for the account that asked.
package brief

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"reflect"
	"sort"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// MaxBytes bounds a brief result, even as indented JSON.
const MaxBytes = 4000

// One of these ends the description of each tool that takes [Option].
const (
	Advice = " Prefer brief: true."
	// TextAdvice is for a tool that reads a file, since whoever writes it back needs all of it.
	TextAdvice = " For a glance, use brief: true."
)

// Option is embedded in the input of a tool whose result can pass 8 KB.
type Option struct {
	Brief bool `json:"brief,omitempty" jsonschema_description:"Cut the result to 4 KB."`
}

func (o Option) wantsBrief() bool { return o.Brief }

// Result is embedded, last, in the result of such a tool.
type Result struct {
	Brief *Note `json:"brief,omitempty" jsonschema_description:"What brief left out, if anything."`
}

func (r *Result) setNote(note *Note) { r.Brief = note }

// A Note says what a result lacks, and how to get it.
type Note struct {
	Cut  []Cut  `json:"cut"`
	ID   string `json:"id"`
	Hint string `json:"hint"`
}

// A Cut is a list or a text that is not shown whole.
type Cut struct {
	Field string `json:"field"`
	Shown int    `json:"shown"`
	Total int    `json:"total" jsonschema_description:"Items of a list, or bytes of a text."`

	rest func() string
}

const hint = "get_rest {id, field} reads what was cut, and runs nothing again."

// textField stands for the whole of a result that is plain text.
const textField = "text"

// Middleware shortens the result of each call that asks for it.
func (s *Shelf) Middleware(next router.Handler) router.Handler {
	return func(ctx context.Context, call *router.Call) (any, error) {
		result, err := next(ctx, call)
		if in, ok := call.Input.(interface{ wantsBrief() bool }); !ok || !in.wantsBrief() || err != nil {
			return result, err
		}
		id := rand.Text()[:12]
		short, cuts := shorten(result, id)
		s.keep(id, call.Caller, cuts)
		return short, nil
	}
}

// shorten returns result under the loosest limits that let it fit.
func shorten(result any, id string) (short any, cuts []Cut) {
	fits := func(l limits) bool {
		short, cuts = cutTo(l, result, id)
		text, _ := json.MarshalIndent(short, "", "  ") // The router reports a result that does not encode.
		return len(text) <= MaxBytes
	}
	if !fits(unlimited) {
		fits(ladder[sort.Search(len(ladder)-1, func(i int) bool { return fits(ladder[i]) })])
	}
	return short, cuts
}

// cutTo returns a copy of result that is within l and says what it lacks.
func cutTo(l limits, result any, id string) (any, []Cut) {
	c := cutter{limits: l}
	if text, ok := result.(string); ok {
		if text = c.text(text, textField, l.text); c.cuts != nil {
			text += fmt.Sprintf("\n[Cut after %d of %d bytes. get_rest {\"id\": %q, \"field\": %q} reads on.]", c.cuts[0].Shown, c.cuts[0].Total, id, textField)
		}
		return text, c.cuts
	}
	short := copyOf(reflect.ValueOf(result))
	c.cut(short, place{})
	if c.cuts != nil {
		short.Addr().Interface().(interface{ setNote(*Note) }).setNote(&Note{Cut: c.cuts, ID: id, Hint: hint})
	}
	return short.Interface(), c.cuts
}
