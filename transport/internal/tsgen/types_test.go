package tsgen_test

import (
	"context"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/tsgen"
)

type task struct {
	State    string `json:"state" validate:"oneof=open done"`
	Subtasks []task `json:"subtasks"`
	After    *task  `json:"after"`
}

func TestRecursionChoicesAndNull(t *testing.T) {
	t.Parallel()
	type update struct {
		Note router.Nullable[string] `json:"note"`
	}
	r, err := router.New(router.Routes{"find": router.Query(func(context.Context, update) (*task, error) { return &task{}, nil })}, nil)
	if err != nil {
		t.Fatal(err)
	}
	got := tsgen.Declarations(r)
	for _, want := range []string{
		"note?: string | null;",
		"output: Recursive1 | null;",
		"type Recursive1 = {\n  state: \"open\" | \"done\";\n",
		"  subtasks: Array<Recursive1>;\n",
		"  after: Recursive1 | null;\n};",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
