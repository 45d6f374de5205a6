package router_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func idle(context.Context, struct{}) (string, error) { return "", nil }

func procedureOf(t *testing.T, route router.Route) *router.Procedure {
	t.Helper()
	r, err := router.New(router.Routes{"notes": router.Routes{"add": route}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r.Procedures()[0]
}

func TestMetaIsFoundByItsType(t *testing.T) {
	type group string
	p := procedureOf(t, router.Query(idle, router.Meta(group("a")), router.Meta(time.Second), router.Meta(group("b"))))
	if got, ok := router.MetaOf[group](p); got != "b" || !ok {
		t.Errorf("MetaOf = %q, %v, want the last group", got, ok)
	}
	if got := router.AllMetaOf[group](p); !slices.Equal(got, []group{"a", "b"}) {
		t.Errorf("AllMetaOf = %q", got)
	}
	if got, _ := router.MetaOf[fmt.Stringer](p); got != time.Second {
		t.Errorf("by an interface, MetaOf = %v", got)
	}
	if got, ok := router.MetaOf[string](p); ok {
		t.Errorf("a group passed for the string %q", got)
	}
}

func TestHints(t *testing.T) {
	for name, c := range map[string]struct {
		route                   router.Route
		destructive, idempotent bool
	}{
		"query":      {router.Query(idle), false, true},
		"mutation":   {router.Mutation(idle), true, false},
		"adding":     {router.Mutation(idle, router.NonDestructive()), false, false},
		"repeatable": {router.Mutation(idle, router.Idempotent()), true, true},
	} {
		if p := procedureOf(t, c.route); p.IsDestructive() != c.destructive || p.IsIdempotent() != c.idempotent {
			t.Errorf("%s: destructive %v, idempotent %v", name, p.IsDestructive(), p.IsIdempotent())
		}
	}
}

func TestToolName(t *testing.T) {
	if got := procedureOf(t, router.Query(idle)).ToolName(); got != "notes_add" {
		t.Errorf("ToolName = %q", got)
	}
}

func TestProgressReachesOnlyTheNearestListener(t *testing.T) {
	var heard []string
	ctx := router.WithProgress(t.Context(), func(p router.Progress) { heard = append(heard, p.Message) })
	router.ReportProgress(t.Context(), router.Progress{Message: "unheard"})
	router.ReportProgress(ctx, router.Progress{Message: "heard"})
	router.ReportProgress(router.WithProgress(ctx, nil), router.Progress{Message: "silenced"})
	if !slices.Equal(heard, []string{"heard"}) {
		t.Errorf("heard %q", heard)
	}
}
