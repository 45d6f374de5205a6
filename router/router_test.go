package router_test

import (
	"context"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type nest []nest

type loop struct {
	*loop //nolint:unused // Only reflection reads it.
}

type chain struct {
	Next *chain `default:"{}"`
}

type left struct {
	Name string
}

type right struct {
	Name string
}

func TestNewNamesEachMistake(t *testing.T) {
	t.Parallel()
	stream := func(context.Context, struct{}) (iter.Seq2[router.Update[int], error], error) { return nil, nil }
	for want, route := range map[string]router.Route{
		"input: string is not a plain struct":                  accepts[string](),
		"input: *router_test.left is not a plain struct":       accepts[*left](),
		"input: time.Time is not a plain struct":               accepts[time.Time](),
		"output: router_test.nest is recursive with no struct": returns(nest{}, nil),
		"output: loop: router_test.loop embeds itself":         returns(loop{}, nil),
		"input: Next: a field of a recursive type cannot":      accepts[chain](),
		"input: N: *router.Nullable[int] must be a plain":      accepts[struct{ N *router.Nullable[int] }](),
		"input: C: chan int has no JSON form":                  accepts[struct{ C chan int }](),
		"input: Name: embed its struct by value":               accepts[struct{ *left }](),
		"a subscription cannot be an MCP tool":                 router.Subscription(stream, router.MCP("Streams.")),
		"the route is nil":                                     nil,
		`input: N: validate tag "sensible": Undefined valid`: accepts[struct {
			N *int `validate:"omitempty,sensible"`
		}](),
		`input: L: validate tag "sensible"`: accepts[struct {
			L []string `validate:"dive,sensible"`
		}](),
		`input: N: validate tag "max=many"`: accepts[struct {
			N int `validate:"required,max=many"`
		}](),
		`input: M: validate tag "keys" has no "endkeys"`: accepts[struct {
			M map[string]int `validate:"dive,keys,max=3"`
		}](),
		"input: N: default: must be an integer": accepts[struct {
			N int `default:"many"`
		}](),
		"input: N: default: must be at most 5": accepts[struct {
			N int `default:"6" validate:"max=5"`
		}](),
		"input: N: a required field cannot have a default": accepts[struct {
			N int `default:"6" validate:"required"`
		}](),
		"input: right: Name: two fields": accepts[struct {
			left
			right
		}](),
	} {
		_, err := router.New(router.Routes{"a": router.Routes{"b": route}}, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "a.b: "+want) {
			t.Errorf("got %v, want a.b: %s", err, want)
		}
	}
	if _, err := router.New(router.Routes{"a.b": accepts[left]()}, nil); err == nil {
		t.Error("a name with a dot was accepted")
	}
}

func TestProceduresDescribeTheTree(t *testing.T) {
	t.Parallel()
	r := build(t, router.Routes{
		"z": router.Mutation(echo[left], router.MCP("Echoes.")),
		"a": router.Routes{"y": accepts[left](), "x": router.Routes{"deep": accepts[right]()}},
	}, nil)
	var got [][]any
	for _, p := range r.Procedures() {
		got = append(got, []any{p.Path(), p.Kind(), p.IsTool(), p.Description(), p.InputType().Name()})
	}
	want := [][]any{
		{"a.x.deep", router.KindQuery, false, "", "right"},
		{"a.y", router.KindQuery, false, "", "left"},
		{"z", router.KindMutation, true, "Echoes.", "left"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
