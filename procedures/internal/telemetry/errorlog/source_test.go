package errorlog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

func TestSourcesAround(t *testing.T) {
	t.Parallel()
	const code = "void Tick()\n{\n\tThrowError(\"x\");\n}\n"
	dir := t.TempDir()
	scripting := filepath.Join(dir, "scripting")
	for name, content := range map[string]string{
		"scripting/a.sp": code, "scripting/big/a.sp": code, "scripting/deep/only.sp": code, "scripting/notes.txt": code,
		"scripting/one/twin.sp": code, "scripting/two/twin.sp": code, "outside.sp": code,
		"scripting/saved.sp":    "\uFEFF" + strings.ReplaceAll(code, "\n", "\r\n"),
		"scripting/namesake.sp": strings.ReplaceAll(code, "Tick", "Other"), "scripting/short.sp": "void Tick() {}\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sources := NewSources(t.Context(), workspace.New(workspace.Options{Layout: workspace.Layout{Scripting: scripting}}))
	around := func(file string, at time.Time) *Source {
		return sources.Around(t.Context(), Entry{At: at, File: file, Line: 3, Stack: []string{"[0] ThrowError", "[1] Line 3, " + file + "::Clock.Tick"}})
	}

	lines := []SourceLine{{1, "void Tick()", false}, {2, "{", false}, {3, "\tThrowError(\"x\");", true}, {4, "}", false}}
	for logged, found := range map[string]string{
		"a.sp": "a.sp", filepath.Join(scripting, "big", "a.sp"): "big/a.sp", `D:\Team Fortress 2\scripting\big\a.sp`: "big/a.sp",
		"/home/stranger/a.sp": "a.sp", "only.sp": "deep/only.sp", "saved.sp": "saved.sp",
		"twin.sp": "", "namesake.sp": "", "short.sp": "", "notes.txt": "", "../outside.sp": "", filepath.Join(dir, "outside.sp"): "", "": "",
	} {
		var want *Source
		if found != "" {
			want = &Source{Path: filepath.Join(scripting, found), Lines: lines}
		}
		if diff := cmp.Diff(want, around(logged, time.Now())); diff != "" {
			t.Errorf("%s (-want +got):\n%s", logged, diff)
		}
	}
	if !around("a.sp", time.Now().Add(-time.Hour)).Changed {
		t.Error("a file that was saved after the error is not marked as changed")
	}
}
