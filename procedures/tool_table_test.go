package procedures

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var update = flag.Bool("update", false, "rewrite "+toolTablePage)

const (
	toolTablePage = "../docs/reference/tool-table.md"
	toolTableHead = "# Roles, toolsets and time limits\n\n" +
		"<!-- Generated from the routes by `task generate`. -->\n\n" +
		"The role is the lowest that may call the tool. Clients use the hint to decide when to ask their user.\n" +
		"A call that reaches its time limit fails with `TIMEOUT`; if it changes something, its outcome is unknown.\n" +
		"`apply_plugin` is not stopped once it has begun to replace the plugin.\n\n" +
		"| Tool | Role | Toolsets | Time limit | Hint |\n|---|---|---|---|---|\n"
	promptTableHead = "\n## Prompts\n\nA prompt is offered to admins who have every tool that it names.\n\n" +
		"| Prompt | Arguments | Job |\n|---|---|---|\n"
)

func TestTheToolTableIsCurrent(t *testing.T) {
	t.Parallel()
	app, err := Open(t.Context(), Config{File: filepath.Join(t.TempDir(), "config.json")}, Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer app.Close()

	tools, prompts := toolTableHead, promptTableHead
	for _, p := range app.Router().Procedures() {
		if p.IsTool() {
			tools += toolRow(p)
		} else if job, isPrompt := p.Prompt(); isPrompt {
			prompts += promptRow(p, job)
		}
	}
	if *update {
		if err := os.WriteFile(toolTablePage, []byte(tools+prompts), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(toolTablePage)
	if diff := cmp.Diff(string(saved), tools+prompts); diff != "" {
		t.Errorf("%s is stale (%v); if the change is meant, run `task generate`\n%s", toolTablePage, err, diff)
	}
}

func toolRow(p *router.Procedure) string {
	roles := []string{"viewer", "moderator", "admin"}
	role := roles[slices.IndexFunc(roles, func(role string) bool { return p.Allows(router.Caller{ID: "1", Role: role}) == nil })]
	var sets []string
	for _, set := range router.AllMetaOf[toolset](p) {
		sets = append(sets, string(set))
	}
	limit := strings.NewReplacer("m0s", " min", "m", " min ", "s", " s").Replace(timeLimitOf(p).String())
	return fmt.Sprintf("| [%s](../tools.md#%[1]s) | %s | %s | %s | %s |\n", p.ToolName(), role, strings.Join(sets, ", "), limit, hintOf(p))
}

func hintOf(p *router.Procedure) string {
	hint := "destroys nothing"
	switch {
	case p.Kind() == router.KindQuery:
		return "read-only"
	case p.IsDestructive():
		hint = "destructive"
	}
	if p.IsIdempotent() {
		hint += ", repeatable"
	}
	return hint
}

func promptRow(p *router.Procedure, job string) string {
	var arguments []string
	for _, field := range reflect.VisibleFields(p.InputType()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			arguments = append(arguments, "`"+name+"`")
		}
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", p.ToolName(), strings.Join(arguments, ", "), job)
}
