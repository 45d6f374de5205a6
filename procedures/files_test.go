package procedures

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// plant writes a file under the game folder, and returns its path.
func (a *testApp) plant(name, content string) string {
	a.t.Helper()
	path := filepath.Join(a.paths.GameRoot, name)
	putFile(a.t, path, content)
	return path
}

func (a *testApp) fileIs(path, want string) {
	a.t.Helper()
	if got := fileText(a.t, path); got != want {
		a.t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

// gives checks the whole of a call's result, as a client would decode it.
func (a *testApp) gives(path string, input, want any) {
	a.t.Helper()
	if diff := cmp.Diff(want, call[any](a, path, input)); diff != "" {
		a.t.Errorf("%s %v (-want +got):\n%s", path, input, diff)
	}
}

func TestWriteThenReadFile(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	for name, root := range map[string]string{
		"new dir/é.sp": "scripting", "../configs/a.ini": "configs", "../gamedata/a.txt": "gamedata", "../translations/de/a.txt": "translations",
	} {
		path := filepath.Join(a.paths.Scripting, name)
		a.gives("write_file", args{"path": name, "content": "é\r\nb\nc"}, args{"ok": true, "path": path, "root": root, "bytes": 7.0})
		a.gives("read_file", args{"path": path}, "é\r\nb\nc")
		a.gives("read_file", args{"path": name, "startLine": 2, "endLine": 2}, "b\n")
	}
	call[any](a, "write_file", args{"path": "empty", "content": ""})
	a.gives("read_file", args{"path": "empty"}, "")

	log := a.plant("addons/sourcemod/logs/big.log", strings.Repeat("line\n", 300_000)+"caf\xE9")
	a.refuses("read_file", args{"path": log}, router.PayloadTooLarge, "startLine")
	a.gives("read_file", args{"path": log, "startLine": 300_001}, "caf\uFFFD")
	a.refuses("write_file", args{"path": log, "content": ""}, router.Forbidden, "read-only")
}

func TestFileToolsRefuseBadInput(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	smx := a.plant("addons/sourcemod/plugins/a.smx", "FFPS\x02\x01\x00")
	a.refuses("read_file", args{"path": smx}, router.BadRequest, "binary")
	a.refuses("edit_file", args{"path": smx, "old": "FFPS", "new": ""}, router.BadRequest, "binary")
	a.refuses("read_file", args{"path": "gone.sp"}, router.NotFound, "gone.sp")
	a.refuses("edit_file", args{"path": "gone.sp", "old": "a", "new": ""}, router.NotFound, "gone.sp")
	a.refuses("delete_file", args{"path": "gone.sp"}, router.NotFound, "gone.sp")
	a.refuses("delete_file", args{"path": "."}, router.BadRequest, "folder")
	a.refuses("read_file", args{"path": "a", "startLine": 3, "endLine": 2}, router.BadRequest, "endLine")
	a.refuses("write_file", args{"path": "a"}, router.BadRequest, "content")
	a.refuses("write_file", args{"path": "a", "content": "\x00"}, router.BadRequest, "NUL")
	a.refuses("write_file", args{"path": "a", "content": strings.Repeat("x", textfile.MaxBytes+1)}, router.PayloadTooLarge, "1 MiB")
	a.as("moderator").refuses("read_file", args{"path": smx}, router.Forbidden, "")
}

func TestEveryFileToolStaysInReach(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.File = filepath.Join(config.Paths.GameRoot, "cfg", "ours.cfg")
	putFile(t, config.File, "a 1")
	a := startApp(t, config)
	outside := a.plant("theirs.cfg", "a 1")
	for path, cause := range map[string]string{outside: "outside", config.File: "private", filepath.Join(a.config.DataDir, "a.cfg"): "private"} {
		for tool, input := range map[string]args{
			"read_file": {}, "list_dir": {}, "delete_file": {}, "cfg.list": {}, "cfg.read": {}, "files.open": {}, "history.list": {},
			"write_file": {"content": ""}, "cfg.write": {"content": ""}, "files.save": {"content": ""},
			"edit_file": {"old": "a", "new": ""}, "search_files": {"pattern": "a"},
			"cfg.get_cvar": {"cvar": "a"}, "cfg.set_cvar": {"cvar": "a", "value": "2"},
		} {
			input["path"] = path
			a.refuses(tool, input, router.Forbidden, cause)
		}
		a.refuses("cfg.exec", args{"name": path}, router.Forbidden, cause)
	}
	a.fileIs(outside, "a 1")
	a.fileIs(config.File, "a 1")
	if found := call[fileMatches](a, "search_files", args{"pattern": "a 1"}); found.Count != 0 {
		t.Errorf("a search finds %v", found.Matches)
	}
}

func TestFileToolsExplainAServerWithNoFolders(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.Paths.GameRoot = ""
	a := startApp(t, config)
	for tool, input := range map[string]args{"read_file": {"path": "a"}, "list_dir": {}, "cfg.list": {}, "search_files": {"pattern": "a"}} {
		a.refuses(tool, input, router.PreconditionFailed, "paths.gameRoot")
	}
	if run := call[cfgRun](a, "cfg.exec", args{"name": "server"}); !run.RequiresConfirmation || !strings.Contains(run.Reason, "cannot be checked") {
		t.Errorf("a file that cannot be seen gives %+v", run)
	}
}

func TestEditFile(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	path := a.plant("addons/sourcemod/scripting/a.sp", "x\r\none\r\ntwo\r\nx")
	a.refuses("edit_file", args{"path": "a.sp", "old": "x", "new": "y"}, router.BadRequest, "lines 1, 4")
	a.refuses("edit_file", args{"path": "a.sp", "old": "three", "new": "y"}, router.BadRequest, "not found")
	a.gives("edit_file", args{"path": "a.sp", "old": "one\ntwo", "new": "1\n2"},
		args{"ok": true, "path": path, "root": "scripting", "bytes": 10.0, "line": 2.0, "replacements": 1.0})
	call[any](a, "edit_file", args{"path": "a.sp", "old": "x", "new": "", "all": true})
	a.fileIs(path, "\r\n1\r\n2\r\n")
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	const writers = 12
	a := offlineApp(t)
	path := a.plant("cfg/a.cfg", "// end\n")
	var group sync.WaitGroup
	for i := range writers {
		for tool, input := range map[string]args{
			"cfg.set_cvar": {"path": path, "cvar": fmt.Sprint("sv_", i), "value": "1"},
			"edit_file":    {"path": path, "old": "// end", "new": fmt.Sprint("// ", i, "\n// end")},
		} {
			group.Go(func() {
				if _, err := a.try(tool, input); err != nil {
					t.Error(err)
				}
			})
		}
	}
	group.Wait()
	if text := fileText(t, path); strings.Count(text, "\n") != 2*writers+1 {
		t.Errorf("the file holds:\n%s", text)
	}
}

func TestListDir(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	a.plant("addons/sourcemod/scripting/include/a.inc", "")
	a.plant("addons/sourcemod/scripting/b.sp", "123")
	a.plant("addons/sourcemod/scripting/z.sp", "")
	show := func(listing dirListing) (text string) {
		for _, entry := range listing.Entries {
			text += fmt.Sprintf("%s %s %d, ", entry.Name, entry.Type, entry.Size)
		}
		return text + fmt.Sprint(listing.More)
	}
	first := call[dirListing](a, "list_dir", args{"limit": 2})
	if got := show(first); got != "b.sp file 3, include dir 0, true" || first.Path != a.paths.Scripting || first.Root != "scripting" {
		t.Errorf("the first page is %s, of %s", got, first.Path)
	}
	if got := show(call[dirListing](a, "list_dir", args{"offset": 2})); got != "z.sp file 0, false" {
		t.Errorf("the second page is %s", got)
	}
	roots := call[rootList](a, "files.roots", nil).Roots
	if logs := (rootFolder{"logs", filepath.Join(a.paths.SourceMod, "logs"), true, true}); len(roots) != 8 || !slices.Contains(roots, logs) || !slices.Equal(roots, first.Roots) {
		t.Errorf("the roots are %v", roots)
	}
}

func TestSearchFiles(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	source := fileMatch{a.plant("addons/sourcemod/scripting/sub/a.sp", "// x\r\nHeal(client);\r\n"), 2, "Heal(client);"}
	cfg := fileMatch{a.plant("cfg/a.cfg", "sm_heal 1"), 1, "sm_heal 1"}
	log := fileMatch{a.plant("addons/sourcemod/logs/a.log", "Heal"), 1, "Heal"}
	a.plant("addons/sourcemod/plugins/a.smx", "\x00Heal")
	for _, c := range []struct {
		input args
		want  []fileMatch
		more  bool
	}{
		{args{"pattern": `^Heal.*;$`}, []fileMatch{source}, false},
		{args{"pattern": "heal", "ignoreCase": true, "limit": 2}, []fileMatch{source, cfg}, false},
		{args{"pattern": "eal", "limit": 1}, []fileMatch{source}, true},
		{args{"pattern": "eal", "glob": "**/*.CFG"}, []fileMatch{cfg}, false},
		{args{"pattern": "Heal(", "literal": true}, []fileMatch{source}, false},
		{args{"pattern": "Heal", "path": "../logs"}, []fileMatch{log}, false},
		{args{"pattern": "nowhere"}, []fileMatch{}, false},
	} {
		if diff := cmp.Diff(fileMatches{Count: len(c.want), Matches: c.want, More: c.more}, call[fileMatches](a, "search_files", c.input)); diff != "" {
			t.Errorf("%v:\n%s", c.input, diff)
		}
	}
	a.refuses("search_files", args{"pattern": "Heal("}, router.BadRequest, "set literal")
	a.refuses("search_files", args{"pattern": "a", "glob": "sub/*.sp"}, router.BadRequest, "glob")
	a.refuses("search_files", args{"pattern": "a", "glob": "*.["}, router.BadRequest, "glob")
	a.refuses("search_files", args{"pattern": "a", "path": "gone"}, router.NotFound, "gone")
}

func TestTheEditorSavesOnlyOverTheVersionItOpened(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	path := a.plant("cfg/a.cfg", textfile.BOM+"a 1\r\nb 1\r\n")
	opened := call[openedFile](a, "files.open", args{"path": path})
	if opened.Content != "a 1\nb 1\n" || opened.ReadOnly {
		t.Fatalf("the file opens as %+v", opened)
	}
	save := func(version, content string) savedFile {
		return call[savedFile](a, "files.save", args{"path": path, "version": version, "content": content})
	}
	saved := save(opened.Version, "a 2\nb 1\n")
	saved = save(saved.Version, "a 3\nb 1\n")
	a.fileIs(path, textfile.BOM+"a 3\r\nb 1\r\n")

	call[any](a, "cfg.set_cvar", args{"path": path, "cvar": "b", "value": "theirs"})
	refused := save(saved.Version, "a 3\nb mine\n")
	if refused.OK || !refused.Conflict || !strings.HasSuffix(refused.Diff, " a 3\n-b theirs\n+b mine\n") {
		t.Errorf("a stale save gives %+v", refused)
	}
	if asNew := save("", "x"); asNew.OK || !strings.Contains(asNew.Error, "already exists") {
		t.Errorf("saving as a new file gives %+v", asNew)
	}
	a.fileIs(path, textfile.BOM+"a 3\r\nb theirs\r\n")
	saved = save(refused.Version, "a 3\nb mine\n")
	a.fileIs(path, textfile.BOM+"a 3\r\nb mine\r\n")

	call[any](a, "delete_file", args{"path": path})
	if gone := save(saved.Version, "x"); gone.OK || !strings.Contains(gone.Error, "deleted") || !save(gone.Version, "x").OK {
		t.Errorf("saving a deleted file gives %+v", gone)
	}
	a.fileIs(path, "x")
}

func TestStartRemovesWhatAKilledWriteLeft(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	left := a.plant("cfg/sub/.sourcemod-mcp-tmp-0123456789ABCDEF", "half a fi")
	a.restart()
	eventually(t, "the temporary file is gone", func() bool {
		_, err := os.Stat(left)
		return os.IsNotExist(err)
	})
}

func TestMistakenPathsAreExplained(t *testing.T) {
	t.Parallel()
	a := offlineApp(t)
	cfg, core := a.plant("cfg/server.cfg", ""), a.plant("addons/sourcemod/configs/core.cfg", "")
	a.refuses("cfg.read", args{"path": "cfg/server.cfg"}, router.NotFound, "did you mean "+cfg)
	for name, meant := range map[string]string{"cfg/server.cfg": cfg, "server.cfg": cfg, "configs/core.cfg": core, "addons/sourcemod/configs/core.cfg": core} {
		a.refuses("read_file", args{"path": name}, router.NotFound, "did you mean "+meant)
		a.refuses("edit_file", args{"path": name, "old": "a", "new": ""}, router.NotFound, "did you mean "+meant)
	}
	a.refuses("write_file", args{"path": `Z:\tf\a.sp`, "content": ""}, router.Forbidden, "outside")
	a.refuses("write_file", args{"path": "new/", "content": ""}, router.BadRequest, "folder")
	a.gives("cfg.list", args{"path": "./"}, args{"path": a.paths.Cfg, "root": "cfg", "cfgs": []any{"server.cfg"}, "subdirs": []any{}, "more": false})
}
