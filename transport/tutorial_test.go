package transport_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	goBlock  = regexp.MustCompile("(?s)```go\n(.*?)```")
	exchange = regexp.MustCompile(`(?m)^→ (\w+) (.*)\n← (.*)$`)
)

// buildTutorial compiles the page's Go blocks as one file of this module, without writing into the module.
func buildTutorial(t *testing.T, page string) (program string) {
	t.Helper()
	var source strings.Builder
	for _, block := range goBlock.FindAllStringSubmatch(page, -1) {
		source.WriteString(block[1])
	}
	dir := t.TempDir()
	file, overlay, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "todo.exe")
	replacement := must(json.Marshal(map[string]any{"Replace": map[string]string{filepath.Join("..", "tutorial", "main.go"): file}}))
	for path, content := range map[string]string{file: source.String(), overlay: string(replacement)} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "-o", program, "../tutorial").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

func TestTheTutorialCompilesAndAnswersAsItShows(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command, which Wine lacks")
	}
	page := string(must(os.ReadFile("../docs/library.md")))
	client := mcp.NewClient(&mcp.Implementation{Name: "reader"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(buildTutorial(t, page))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	calls := exchange.FindAllStringSubmatch(page, -1)
	if len(calls) == 0 || len(calls) != strings.Count(page, "\n→ ") {
		t.Fatalf("only %d of the page's calls could be read", len(calls))
	}
	for _, call := range calls {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: call[1], Arguments: json.RawMessage(call[2])})
		if err != nil {
			t.Fatalf("%s: %v", call[0], err)
		}
		if got := result.Content[0].(*mcp.TextContent).Text; got != call[3] {
			t.Errorf("the page shows\n%s\nbut the answer is\n  %s", call[0], got)
		}
	}
}
