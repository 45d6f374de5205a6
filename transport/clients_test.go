package transport_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/transport"
)

const clientsDir = "testdata/clients"

var update = flag.Bool("update", false, "rewrite the snapshot of the TypeScript types")

func TestTypeScriptSnapshot(t *testing.T) {
	t.Parallel()
	path := filepath.Join(clientsDir, "board.d.ts")
	got := transport.TypeScript(newBoard("a").router())
	if *update {
		writeFile(t, path, got)
	}
	if diff := cmp.Diff(string(must(os.ReadFile(path))), got); diff != "" {
		t.Errorf("run the test with -update if this change is meant:\n%s", diff)
	}
}

// node runs a script of clientsDir, which fails the test by its exit code.
func node(t *testing.T, args ...string) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(clientsDir, "node_modules")); err != nil {
		t.Skip("the third-party clients are not installed: run npm ci in transport/" + clientsDir)
	}
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not on PATH")
	}
	cmd := exec.CommandContext(t.Context(), "node", args...)
	cmd.Dir = clientsDir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTypesSatisfyTheTRPCClientAndJSDoc(t *testing.T) {
	t.Parallel()
	node(t, "node_modules/typescript/bin/tsc", "--project", ".")
}

func TestRealTRPCClient(t *testing.T) {
	t.Parallel()
	url, _ := serve(t, newBoard("a").handler(transport.HTTPOptions{}))
	node(t, "trpc-board.js", url)
}
