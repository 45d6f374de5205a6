package cfgtree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

func newTree(t *testing.T, files map[string]string) *Tree {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return New(workspace.New(workspace.Options{Layout: workspace.Layout{Cfg: dir}}))
}

func run(t *testing.T, tree *Tree, name string) (steps []Step) {
	t.Helper()
	start, err := tree.Find(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	all, err := tree.Run(t.Context(), start)
	if err != nil {
		t.Fatal(err)
	}
	for step := range all {
		steps = append(steps, step)
	}
	return steps
}

func TestRunFollowsExecs(t *testing.T) {
	tree := newTree(t, map[string]string{
		"a.cfg":     "one // exec no\nEXEC sub\\b; sm_execcfg \"V1.2\"\nexec gone\nexecifexists extra.txt\nexec ../out",
		"sub/b.cfg": textfile.BOM + "two \"x\"\r\nexec a.cfg\r\n",
		"v1.2.cfg":  "three",
		"extra.txt": "exec v1.2",
	})
	var got []string
	for _, step := range run(t, tree, "a") {
		got = append(got, fmt.Sprintln(step.Chain, filepath.Base(strings.ToLower(step.Place())), step.Text, step.Err != nil, step.IsMissingExec()))
	}
	want := []string{
		"[] a.cfg:1 one false false\n",
		"[a.cfg:2] b.cfg:1 two \"x\" false false\n",
		"[a.cfg:2] b.cfg:2 exec a.cfg true false\n",
		"[a.cfg:2] v1.2.cfg:1 three false false\n",
		"[] a.cfg:3 exec gone true true\n",
		"[a.cfg:4 extra.txt:1] v1.2.cfg:1 three false false\n",
		"[] a.cfg:5 exec ../out true false\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestRunIsBoundedWhereExecsDouble(t *testing.T) {
	files := map[string]string{"40.cfg": "leaf"}
	for i := range 40 {
		files[fmt.Sprint(i, ".cfg")] = strings.Repeat(fmt.Sprintln("exec", i+1), 2)
	}
	steps := run(t, newTree(t, files), "0")
	if last := steps[len(steps)-1]; len(steps) > maxExecs || last.Err == nil || !strings.Contains(last.Err.Error(), "limit is 1000") {
		t.Errorf("there are %d steps, and the last has the error %v", len(steps), last.Err)
	}
}

func TestTraceOrdersSettingsAsTheyRun(t *testing.T) {
	tree := newTree(t, map[string]string{
		"autoexec.cfg":                "sv_x boot",
		"server.cfg":                  "sv_x unused",
		"mine.cfg":                    "exec shared\nsv_x server\nexec missing",
		"shared.cfg":                  "// sv_x no\nSV_X shared",
		"cp_well.cfg":                 "sv_x map",
		"cp_other.cfg":                "exec shared\nsv_x other\nexec cp_other",
		"sourcemod/sourcemod.cfg":     "sm_cvar sv_x sm",
		"sourcemod/a_plugin.cfg":      "sv_y 1\nexec shared",
		"sourcemod/sm_warmode_on.cfg": "sv_x war",
		"notes.txt":                   "sv_x no",
	})
	trace, err := tree.Trace(t.Context(), "sv_x", Boot{ServerCfg: "mine.cfg", Map: "cp_well"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range append(trace.Automatic, trace.Manual...) {
		got = append(got, fmt.Sprintf("%s:%d %s %s %v %v", filepath.Base(s.Path), s.Line, s.Value, s.Runs, s.Forced, s.Chain))
	}
	want := []string{
		"autoexec.cfg:1 boot startup false []",
		"mine.cfg:2 server mapChange false []",
		"cp_well.cfg:1 map mapChange false []",
		"sourcemod.cfg:1 sm mapChange true []",
		"shared.cfg:2 shared mapChange false [sourcemod/a_plugin.cfg:2]",
		"cp_other.cfg:2 other manual false []",
		"server.cfg:1 unused manual false []",
		"sm_warmode_on.cfg:1 war manual false []",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if unread := trace.Unread.Named(); len(unread) != 1 || !strings.Contains(unread[0], "cp_other.cfg:3") {
		t.Errorf("unread is %q, want the loop alone", unread)
	}
}

func TestTraceRunsTheConfigsOfRunningPlugins(t *testing.T) {
	tree := newTree(t, map[string]string{
		"sourcemod/a_copy.cfg":        "sv_x copy",
		"sourcemod/fun.cfg":           "// ConVars for plugin \"games\\dice.smx\"\r\nsv_x dice",
		"sourcemod/old.cfg":           "// ConVars for plugin \"gone.smx\"\nsv_x gone",
		"sourcemod/plugin.absent.cfg": "sv_x absent",
		"sourcemod/plugin.shop.cfg":   "sv_x shop",
	})
	trace, err := tree.Trace(t.Context(), "sv_x", Boot{Plugins: []string{"sub/Shop.smx", "dice.smx"}})
	var got []string
	for _, s := range append(trace.Automatic, trace.Manual...) {
		got = append(got, fmt.Sprint(s.Value, " ", s.Runs, " ", s.Assumed))
	}
	want := []string{"shop mapChange false", "dice mapChange false", "copy mapChange true", "gone manual false", "absent manual false"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for live, want := range map[string]string{"dice": "dice", "copy": "copy", "shop": "copy", "other": "copy"} {
		if got := trace.Winner(func(value string) bool { return value == live }); got.Value != want {
			t.Errorf("while the value is %s the winner is %+v, want %s", live, got, want)
		}
	}
}

func TestTraceFindsThePluginConfigsOfOtherFolders(t *testing.T) {
	heading := func(name string) string { return "// ConVars for plugin \"" + name + ".smx\"\n" }
	tree := newTree(t, map[string]string{
		"sourcemod/arena/arena.cfg": "sv_x arena",
		"sourcemod/old/shop.cfg":    heading("shop") + "sv_x second",
		"sourcemod/shop.cfg":        heading("shop") + "sv_x shop",
		"sourcemod/sub/rules.cfg":   "sv_x unnamed",
		"backup/shop.cfg":           heading("shop") + "sv_x backup",
		"games/main.cfg":            heading("dice") + "sv_x dice",
		"league/race.cfg":           "sv_x race",
		"vote.cfg":                  "sv_x vote",
	})
	trace, err := tree.Trace(t.Context(), "sv_x", Boot{Plugins: []string{"shop.smx", "dice.smx", "arena.smx", "race.smx", "vote.smx"}})
	var got []string
	for _, s := range append(trace.Automatic, trace.Manual...) {
		got = append(got, fmt.Sprint(s.Value, " ", s.Runs, " ", s.Assumed))
	}
	want := []string{
		"shop mapChange false", "second mapChange true", "dice mapChange false", "arena mapChange false", "race mapChange true",
		"unnamed mapChange true", "backup manual false", "vote manual false",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
