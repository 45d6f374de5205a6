package procedures_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
)

// The page's three blocks are laid over the tree. Its own test must then pass, and so must the rules for every tool.
func TestTheDevelopmentPagesToolWorks(t *testing.T) {
	if apptest.Exists("internal/tools/server/hostname.go") {
		t.Skip("the page has been followed in this tree")
	}
	t.Parallel()
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(apptest.FileText(t, "../docs/development.md"), -1)
	if len(blocks) != 3 {
		t.Fatalf("the page has %d blocks of Go, want the function, the route and the test", len(blocks))
	}
	const table = "return router.Routes{\n"
	replace := map[string]string{}
	for name, text := range map[string]string{
		"internal/tools/server/hostname.go":      blocks[0][1],
		"routes.go":                              strings.Replace(apptest.FileText(t, "routes.go"), table, table+blocks[1][1], 1),
		"internal/tools/server/hostname_test.go": blocks[2][1],
	} {
		replace[name] = filepath.Join(t.TempDir(), "file.go")
		apptest.PutFile(t, replace[name], text)
	}
	overlay := filepath.Join(t.TempDir(), "overlay.json")
	text, _ := json.Marshal(map[string]any{"Replace": replace})
	apptest.PutFile(t, overlay, string(text))

	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs go on PATH")
	}
	const tests = "^TestHostname$|EveryProcedure|WhatNeedsLess|EveryTool|NoTool|Verdict|NoDescription"
	output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off", "-v", "-run", tests, ".", "./internal/tools/server").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: TestHostname ") {
		t.Errorf("%v\n%s", err, output)
	}
}
