package errorlog

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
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

func TestAnIncludedFileIsFoundBesideTheOneThatIncludesIt(t *testing.T) {
	t.Parallel()
	const scripting = "/tf/addons/sourcemod/scripting/"
	remote := gamefstest.NewMemory(scripting)
	for name, function := range map[string]string{
		"bank/scripting/bank.sp": "Start", "bank/scripting/bank/natives.sp": "Pay", "bank/scripting/menu.sp": "Show",
		"basecomm/natives.sp": "Pay", "old/bank/natives.sp": "Pay", "menu.sp": "Show",
		"shop/items.sp": "Sell", "hats/items.sp": "Wear",
	} {
		if err := gamefs.WriteFile(t.Context(), remote, gamefs.Name{Root: path.Clean(scripting), Rel: name}, []byte("void "+function+"() {}"), gamefs.WriteOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	sources := NewSources(t.Context(), workspace.New(workspace.Options{Layout: workspace.Layout{FS: remote, Scripting: scripting}}))
	for _, tc := range []struct{ plugin, failing, outer, want string }{
		{"a", "bank/natives.sp::Pay", "bank.sp::Start", "bank/scripting/bank/natives.sp"},
		{"a", `bank\natives.sp::Pay`, `C:\src\bank\scripting\bank.sp::Start`, "bank/scripting/bank/natives.sp"},
		{"a", "menu.sp::Show", "bank.sp::Start", "bank/scripting/menu.sp"},
		{"bank", "bank/natives.sp::Pay", "caller.sp::Start", "bank/scripting/bank/natives.sp"},
		{"a", "/build/basecomm/natives.sp::Pay", "caller.sp::Start", "basecomm/natives.sp"},
		{"a", "items.sp::Wear", "caller.sp::Start", "hats/items.sp"},
		{"a", "bank/natives.sp::Pay", "caller.sp::Start", ""},
	} {
		e := parse(stamped(noon, "[SM] Exception reported: x", "[SM] Blaming: "+tc.plugin+".smx", "[SM]   [0] Line 1, "+tc.failing, "[SM]   [1] Line 1, "+tc.outer))[0]
		var got string
		if source := sources.Around(t.Context(), e); source != nil {
			got = strings.TrimPrefix(source.Path, scripting)
		}
		if got != tc.want {
			t.Errorf("%+v is found at %q", tc, got)
		}
	}
}
