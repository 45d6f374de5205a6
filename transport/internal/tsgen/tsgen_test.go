package tsgen_test

import (
	"flag"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/doortest"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/tsgen"
)

var update = flag.Bool("update", false, "rewrite the snapshot of the TypeScript types")

func TestTypeScriptSnapshot(t *testing.T) {
	t.Parallel()
	const path = "../../testdata/clients/board.d.ts" // where the TypeScript compiler checks it
	got := tsgen.Declarations(doortest.NewBoard("a").Router())
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("run the test with -update if this change is meant:\n%s", diff)
	}
}
