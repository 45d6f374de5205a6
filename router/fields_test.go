package router_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// expectCalls gives each input to route, and checks each result against the output schema too.
func expectCalls(t *testing.T, route router.Route, outcomes map[string]string) *router.Procedure {
	t.Helper()
	r := build(t, router.Routes{"p": route}, nil)
	fits := judge(t, r.Procedures()[0].OutputSchema())
	for input, want := range outcomes {
		output, err := r.Call(as(t, ""), "p", []byte(input))
		if got := outcome(output, err); got != want {
			t.Errorf("%s\n got %s\nwant %s", input, got, want)
		}
		if err == nil && fits(output) != nil {
			t.Errorf("%s: %v", output, fits(output))
		}
	}
	return r.Procedures()[0]
}

func expectSchema(t *testing.T, schema []byte, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(schema), part) {
			t.Errorf("the schema lacks %s:\n%s", part, schema)
		}
	}
}

func TestOmitemptyMakesAFieldOptional(t *testing.T) {
	t.Parallel()
	type input struct {
		Limit  int    `json:"limit,omitempty" validate:"min=1"`
		Order  string `json:"order,omitempty" validate:"oneof=new old"`
		First  line   `json:"first,omitzero"`
		Second line   `json:"second" validate:"omitempty"`
		Name   string `json:"name,omitempty" validate:"required"`
	}
	p := expectCalls(t, router.Query(echo[input]), map[string]string{
		`{"name":"a"}`:                     `{"second":{"item":""},"name":"a"}`,
		`{"name":"a","first":{"item":""}}`: `{"second":{"item":""},"name":"a"}`,
		`{"name":"a","first":{"iten":""}}`: `BAD_REQUEST first.iten: unknown field; did you mean item? known fields: item`,
		`{"name":"a","limit":-1}`:          `BAD_REQUEST limit: must be at least 1`,
		`{"name":""}`:                      `BAD_REQUEST name: must not be empty`,
		`{}`:                               `BAD_REQUEST name: is required`,
	})
	expectSchema(t, p.InputSchema(), `"required":["name"]`)
}

func TestRulesOnKeys(t *testing.T) {
	t.Parallel()
	type input struct {
		Both map[string]int `json:"both,omitempty" validate:"dive,keys,min=2,max=3,endkeys,min=1"`
		Keys map[string]int `json:"keys,omitempty" validate:"dive,keys,alpha,endkeys"`
	}
	p := expectCalls(t, router.Query(echo[input]), map[string]string{
		`{"both":{"ab":1},"keys":{"a":0}}`: `{"both":{"ab":1},"keys":{"a":0}}`,
		`{"both":{"a":1}}`:                 `BAD_REQUEST both.a: the name must have at least 2 characters`,
		`{"both":{"ab":0}}`:                `BAD_REQUEST both.ab: must be at least 1`,
		`{"keys":{"1":0}}`:                 `BAD_REQUEST keys.1: the name must satisfy alpha`,
	})
	expectSchema(t, p.InputSchema(), `"propertyNames":{"type":"string","maxLength":3,"minLength":2}`)
}

func TestDefaults(t *testing.T) {
	t.Parallel()
	type paging struct {
		Size int `json:"size" default:"20" validate:"min=1"`
	}
	type input struct {
		Wait  int      `json:"wait" default:"30" validate:"min=0"`
		Order string   `json:"order" default:"new" validate:"oneof=new old"`
		Code  string   `json:"code" default:"007"`
		Deep  bool     `json:"deep" default:"true"`
		Tags  []string `json:"tags" default:"[\"a\"]"`
		Page  paging   `json:"page"`
	}
	// Were a default shared, the next call would see this change.
	spoil := func(_ context.Context, in input) (string, error) {
		seen := fmt.Sprint(in)
		clear(in.Tags)
		return seen, nil
	}
	const defaults = `"{30 new 007 true [a] {20}}"`
	p := expectCalls(t, router.Query(spoil), map[string]string{
		`{}`: defaults,
		`{"wait":null,"order":"","page":{"size":0}}`:  defaults,
		`{"wait":0,"code":"","deep":false,"tags":[]}`: `"{0 new  false [] {20}}"`,
	})
	expectSchema(t, p.InputSchema(), `"default":30`, `"default":"new"`, `"default":"007"`, `"default":true`, `"default":["a"]`, `"default":20`)
	if strings.Contains(string(p.InputSchema()), "required") {
		t.Errorf("a field with a default is required: %s", p.InputSchema())
	}
}

func TestNullableTellsClearingFromLeaving(t *testing.T) {
	t.Parallel()
	type update struct {
		Note router.Nullable[string]     `json:"note,omitzero" validate:"max=3" jsonschema_description:"A note."`
		Due  router.Nullable[*time.Time] `json:"due,omitzero"`
		Line router.Nullable[line]       `json:"line,omitzero"`
		Tags router.Nullable[[]string]   `json:"tags,omitzero" validate:"min=1"`
	}
	const cleared, filled = `{"note":null,"due":null,"line":null,"tags":null}`, `{"note":"","due":"2026-01-02T03:04:05Z","line":{"item":"<"},"tags":["a"]}`
	p := expectCalls(t, router.Query(echo[update]), map[string]string{
		`{}`:                   `{}`,
		`{"due":"","tags":[]}`: `{}`,
		cleared:                cleared,
		filled:                 filled,
		`{"note":"long"}`:      `BAD_REQUEST note: must have at most 3 characters`,
	})
	expectSchema(t, p.InputSchema(), `"note":{"anyOf":[{"type":"string","maxLength":3},{"type":"null"}],"description":"A note."}`)
}

type task struct {
	Title    string `json:"title" validate:"required"`
	Priority int    `json:"priority" default:"2"`
	Subtasks []task `json:"subtasks"`
	After    *task  `json:"after,omitempty"`
}

func TestRecursiveTypes(t *testing.T) {
	t.Parallel()
	nested := func(depth int) string {
		return strings.Repeat(`{"title":"a","priority":1,"subtasks":[],"after":`, depth) + `{"title":"b","priority":1,"subtasks":[]}` + strings.Repeat("}", depth)
	}
	p := expectCalls(t, router.Query(echo[task]), map[string]string{
		`{"title":"a","subtasks":[{"title":"b"}]}`:                 `{"title":"a","priority":2,"subtasks":[{"title":"b","priority":2,"subtasks":[]}]}`,
		`{"title":"a","subtasks":[{"title":"b","subtasks":[{}]}]}`: `BAD_REQUEST subtasks[0].subtasks[0].title: is required`,
		nested(63): nested(63),
		nested(64): "BAD_REQUEST " + strings.Repeat("after.", 64) + "title: is nested more than 64 deep",
	})
	const repeat = `"items":{"properties":{},"type":"object","title":"task","description":"Has the same fields as the task that contains it."}`
	expectSchema(t, p.InputSchema(), repeat, `"required":["title"],"title":"task"`)
	expectSchema(t, p.OutputSchema(), repeat)

	type wrapper struct {
		task
		Other task `json:"other,omitzero"`
	}
	expectCalls(t, router.Query(echo[wrapper]), map[string]string{
		`{"title":"a","other":{"title":"b","after":{"title":5,"priority":"x"}}}`: `BAD_REQUEST other.after.priority: must be an integer`,
	})
}

func TestChoicesReachTheOutputSchema(t *testing.T) {
	t.Parallel()
	type output struct {
		State  string   `json:"state" validate:"oneof=open done"`
		Level  int      `json:"level" validate:"omitempty,oneof=1 2"`
		Colour string   `json:"colour,omitempty" validate:"omitempty,oneof=red"`
		Days   []string `json:"days" validate:"dive,oneof=sat sun"`
		Either string   `json:"either" validate:"oneof=none|email"`
	}
	p := expectCalls(t, returns(output{State: "open", Either: "a@example.com"}, nil), map[string]string{
		``: `{"state":"open","level":0,"days":[],"either":"a@example.com"}`,
	})
	expectSchema(t, p.OutputSchema(), `"enum":["open","done"]`, `"enum":[1,2,0]`, `"enum":["red"]`, `"enum":["sat","sun"]`)
}

type colour struct{ Name string }

func (c *colour) UnmarshalText(text []byte) error {
	switch c.Name = string(text); c.Name {
	case "red":
		return nil
	case "s3cret":
		return errors.New("s3cret is no colour")
	}
	return router.Errorf(router.BadRequest, "must be a colour such as red")
}

func TestATypeWordsItsOwnRefusal(t *testing.T) {
	t.Parallel()
	type input struct {
		Ink colour `json:"ink,omitzero"`
	}
	expectCalls(t, router.Query(func(_ context.Context, in input) (string, error) { return in.Ink.Name, nil }), map[string]string{
		`{"ink":"red"}`:    `"red"`,
		`{"ink":""}`:       `""`,
		`{"ink":"loud"}`:   `BAD_REQUEST ink: must be a colour such as red`,
		`{"ink":"s3cret"}`: `BAD_REQUEST ink: must be a string in the right format`,
	})
}
