package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/gamefstest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func search(a *apptest.App, input args) files.Matches {
	a.T.Helper()
	return apptest.Call[files.Matches](a, "search_files", input)
}

func TestSearchFiles(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	source := files.Match{Path: a.Plant("addons/sourcemod/scripting/sub/a.sp", "// x\r\nHeal(client);\r\n"), Line: 2, Text: "Heal(client);"}
	include := files.Match{Path: a.Plant("addons/sourcemod/scripting/z.inc", "Heal"), Line: 1, Text: "Heal"}
	cfg := files.Match{Path: a.Plant("cfg/a.cfg", "sm_heal 1"), Line: 1, Text: "sm_heal 1"}
	log := files.Match{Path: a.Plant("addons/sourcemod/logs/a.log", "Heal"), Line: 1, Text: "Heal"}
	a.Plant("addons/sourcemod/plugins/a.smx", "\x00Heal")
	for _, c := range []struct {
		input args
		want  []files.Match
		total int
		more  bool
	}{
		{args{"pattern": `^Heal.*;$`}, []files.Match{source}, 1, false},
		{args{"pattern": "heal", "ignoreCase": true, "limit": 3}, []files.Match{source, include, cfg}, 3, false},
		{args{"pattern": "eal", "limit": 1}, []files.Match{source}, 3, true},
		{args{"pattern": "eal", "offset": 2}, []files.Match{cfg}, 3, false},
		{args{"pattern": "eal", "glob": "**/*.CFG"}, []files.Match{cfg}, 1, false},
		{args{"pattern": "eal", "glob": "*.{sp,inc}"}, []files.Match{source, include}, 2, false},
		{args{"pattern": "eal", "glob": `.\sub\*.sp`}, []files.Match{source}, 1, false},
		{args{"pattern": "eal", "glob": "addons/sourcemod/**"}, []files.Match{source, include}, 2, false},
		{args{"pattern": "Heal(", "literal": true}, []files.Match{source}, 1, false},
		{args{"pattern": "Heal", "path": "../logs"}, []files.Match{log}, 1, false},
	} {
		if diff := cmp.Diff(files.Matches{Count: len(c.want), Total: c.total, Matches: c.want, More: c.more}, search(a, c.input)); diff != "" {
			t.Errorf("%v:\n%s", c.input, diff)
		}
	}
	a.Refuses("search_files", args{"pattern": "Heal("}, router.BadRequest, "set literal")
	a.Refuses("search_files", args{"pattern": "a\nb", "literal": true}, router.BadRequest, "line break")
	a.Refuses("search_files", args{"pattern": "a", "glob": "*.{sp"}, router.BadRequest, "glob")
	a.Refuses("search_files", args{"pattern": "a", "path": "gone"}, router.NotFound, "gone")
}

func TestSearchShowsTheLinesAround(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	path := a.Plant("cfg/a.cfg", "\uFEFFhit\r\nb\r\n\r\nhit\r\ne")
	want := []files.Match{
		{Path: path, Line: 1, Text: "hit", After: []string{"b", ""}},
		{Path: path, Line: 4, Text: "hit", Before: []string{"b", ""}, After: []string{"e"}},
	}
	if diff := cmp.Diff(want, search(a, args{"pattern": "hit", "context": 2}).Matches); diff != "" {
		t.Error(diff)
	}
}

func TestSearchSaysWhatItLeftOut(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	smx := a.Plant("addons/sourcemod/plugins/a.smx", strings.Repeat("\x00", 300_000))
	a.Plant("cfg/fine.cfg", "")
	gone := a.Paths.Scripting
	if err := os.RemoveAll(gone); err != nil {
		t.Fatal(err)
	}
	wanted := []string{
		gone + " does not exist",
		a.Plant("cfg/wide.cfg", "\xFF\xFE\xE9\x00") + ": it is saved as UTF-16",
		a.Plant("cfg/unmarked.cfg", "\xE9\x00") + ": it holds NUL bytes",
		a.Plant("cfg/old.cfg", "\n\xE9") + " may hold further matches: line 2",
	}
	found := search(a, args{"pattern": "é"})
	for _, want := range wanted {
		if len(found.Skipped) != len(wanted) || !strings.Contains(strings.Join(found.Skipped, "\n"), want) {
			t.Errorf("skipped is %q, want %q in it", found.Skipped, want)
		}
	}
	if want := "text files searched: 2; binary files passed over: 1; searched only when path names them: logs"; !strings.HasPrefix(found.Note, want) {
		t.Errorf("the note is %q", found.Note)
	}
	if note := search(a, args{"pattern": "a", "path": "cfg", "glob": "*.sp,*.cfg"}).Note; note != "text files searched: 0; files that glob left out: 4" {
		t.Errorf("with a glob that matches nothing, the note is %q", note)
	}
	if skipped := search(a, args{"pattern": "a", "path": smx}).Skipped; len(skipped) != 1 {
		t.Errorf("with the path of a binary file, skipped is %q", skipped)
	}
	a.Refuses("search_files", args{"pattern": "a", "path": "scripting"}, router.NotFound, gone)

	for i := range 25 {
		a.Plant(fmt.Sprint("cfg/many/", i, ".cfg"), "\xFE\xFF")
	}
	if skipped := search(a, args{"pattern": "a", "path": "cfg/many"}).Skipped; len(skipped) != 21 || skipped[20] != "and 5 more" {
		t.Errorf("of 25 files, skipped is %q", skipped)
	}
	if err := os.RemoveAll(a.Paths.GameRoot); err != nil {
		t.Fatal(err)
	}
	a.Refuses("search_files", args{"pattern": "a"}, router.PreconditionFailed, "no folder to search")
}

func TestListingsNameTheLinksThatTheyCannotFollow(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	gamefstest.Link(t, a.Plant("elsewhere/server.cfg", ""), filepath.Join(a.Paths.Cfg, "server.cfg"))
	for tool, input := range map[string]args{"list_dir": {"path": "cfg"}, "cfg.list": {}, "search_files": {"pattern": "a"}} {
		if got := apptest.Call[struct{ Skipped []string }](a, tool, input).Skipped; len(got) != 1 || !strings.Contains(got[0], "server.cfg leads outside") {
			t.Errorf("%s skips %q", tool, got)
		}
	}
	if got := apptest.Call[files.DirListing](a, "list_dir", args{"path": a.Paths.GameRoot}).Skipped; len(got) != 1 || !strings.HasSuffix(got[0], "under no root: 2") {
		t.Errorf("beside addons and elsewhere, the game's folder skips %q", got)
	}
}
