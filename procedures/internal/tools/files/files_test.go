package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// gives checks the whole of a call's result, as a client would decode it.
func gives(a *apptest.App, path string, input, want any) {
	a.T.Helper()
	if diff := cmp.Diff(want, apptest.Call[any](a, path, input)); diff != "" {
		a.T.Errorf("%s %v (-want +got):\n%s", path, input, diff)
	}
}

// warns checks that a call succeeds with a warning that holds want, or with none if want is empty.
func warns(a *apptest.App, path string, input args, want string) {
	a.T.Helper()
	got := apptest.Call[struct{ Warning string }](a, path, input).Warning
	if !strings.Contains(got, want) || want == "" && got != "" {
		a.T.Errorf("%s %v warns %q, want %q", path, input, got, want)
	}
}

func TestWriteThenReadFile(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for name, root := range map[string]string{
		"new dir/é.sp": "scripting", "../configs/a.ini": "configs", "../gamedata/a.txt": "gamedata", "../translations/de/a.txt": "translations",
	} {
		path := filepath.Join(a.Paths.Scripting, name)
		gives(a, "write_file", args{"path": name, "content": "é\r\nb\nc"}, args{"ok": true, "path": path, "root": root, "bytes": 7.0})
		gives(a, "read_file", args{"path": path}, "é\r\nb\nc")
		gives(a, "read_file", args{"path": name, "startLine": 2, "endLine": 2}, "b\n")
	}
	apptest.Call[any](a, "write_file", args{"path": "empty", "content": ""})
	gives(a, "read_file", args{"path": "empty"}, "")

	log := a.Plant("addons/sourcemod/logs/big.log", strings.Repeat("line\n", 300_000)+"caf\xE9")
	a.Refuses("read_file", args{"path": log}, router.PayloadTooLarge, "startLine")
	gives(a, "read_file", args{"path": log, "startLine": 300_001}, "caf\uFFFD")
	a.Refuses("write_file", args{"path": log, "content": ""}, router.Forbidden, "read-only")
}

func TestFileToolsRefuseBadInput(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	smx := a.Plant("addons/sourcemod/plugins/a.smx", "FFPS\x02\x01\x00")
	a.Refuses("read_file", args{"path": smx}, router.BadRequest, "binary")
	a.Refuses("edit_file", args{"path": smx, "old": "FFPS", "new": ""}, router.BadRequest, "binary")
	a.Refuses("read_file", args{"path": "gone.sp"}, router.NotFound, "gone.sp")
	a.Refuses("edit_file", args{"path": "gone.sp", "old": "a", "new": ""}, router.NotFound, "gone.sp")
	a.Refuses("delete_file", args{"path": "gone.sp"}, router.NotFound, "gone.sp")
	a.Refuses("delete_file", args{"path": "."}, router.BadRequest, "folder")
	a.Refuses("read_file", args{"path": "a", "startLine": 3, "endLine": 2}, router.BadRequest, "endLine")
	a.Refuses("write_file", args{"path": "a"}, router.BadRequest, "content")
	a.Refuses("write_file", args{"path": "a", "content": "\x00"}, router.BadRequest, "NUL")
	a.Refuses("write_file", args{"path": "a", "content": strings.Repeat("x", textfile.MaxBytes+1)}, router.PayloadTooLarge, "1 MiB")
	a.As("moderator").Refuses("read_file", args{"path": smx}, router.Forbidden, "")
}

func TestEveryFileToolStaysInReach(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.File = filepath.Join(config.Paths.GameRoot, "cfg", "ours.cfg")
	apptest.PutFile(t, config.File, "a 1")
	a := apptest.Start(t, config)
	outside := a.Plant("theirs.cfg", "a 1")
	for path, cause := range map[string]string{outside: "outside", config.File: "private", filepath.Join(a.Config.DataDir, "a.cfg"): "private"} {
		for tool, input := range map[string]args{
			"read_file": {}, "list_dir": {}, "delete_file": {}, "cfg.list": {}, "cfg.read": {}, "files.open": {}, "history.list": {},
			"write_file": {"content": ""}, "cfg.write": {"content": ""}, "files.save": {"content": ""},
			"edit_file": {"old": "a", "new": ""}, "search_files": {"pattern": "a"},
			"cfg.get_cvar": {"cvar": "a"}, "cfg.set_cvar": {"cvar": "a", "value": "2"},
		} {
			input["path"] = path
			a.Refuses(tool, input, router.Forbidden, cause)
		}
		a.Refuses("cfg.exec", args{"name": path}, router.Forbidden, cause)
		a.Refuses("move_file", args{"from": path, "to": "./a.cfg", "copy": true}, router.Forbidden, cause)
		a.Refuses("move_file", args{"from": a.Plant("cfg/mine.cfg", ""), "to": path}, router.Forbidden, cause)
	}
	a.FileIs(outside, "a 1")
	a.FileIs(config.File, "a 1")
	if found := apptest.Call[files.Matches](a, "search_files", args{"pattern": "a 1"}); found.Count != 0 {
		t.Errorf("a search finds %v", found.Matches)
	}
}

func TestFileToolsExplainAServerWithNoFolders(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Paths.GameRoot = ""
	a := apptest.Start(t, config)
	for tool, input := range map[string]args{"read_file": {"path": "a"}, "list_dir": {}, "cfg.list": {}, "search_files": {"pattern": "a"}} {
		a.Refuses(tool, input, router.PreconditionFailed, "paths.gameRoot")
	}
	if run := apptest.Call[files.CfgRun](a, "cfg.exec", args{"name": "server"}); !run.RequiresConfirmation || !strings.Contains(run.Reason, "cannot be checked") {
		t.Errorf("a file that cannot be seen gives %+v", run)
	}
}

func TestReadFileFromItsEndAndWithNumbers(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for _, c := range []struct {
		text  string
		input args
		want  string
	}{
		{"a\r\nb\r\nc\r\n", args{"tail": 2}, "b\r\nc\r\n"},
		{"a\nb\nc", args{"tail": 1}, "c"},
		{"\na\n\n", args{"tail": 9}, "\na\n\n"},
		{"", args{"tail": 1, "numbered": true}, ""},
		{"a\nb\nc", args{"tail": 2, "numbered": true}, "2\tb\n3\tc"},
		{"a\nb\n", args{"tail": 9, "numbered": true}, "1\ta\n2\tb\n"},
		{textfile.BOM + "a\nb\n", args{"numbered": true}, "1\ta\n2\tb\n"},
		{"a\nb\nc\n", args{"startLine": 2, "endLine": 2, "numbered": true}, "2\tb\n"},
		{strings.Repeat("line\n", 300_000), args{"tail": 20_000}, strings.Repeat("line\n", 20_000)},
		{strings.Repeat("\xE9\x00\n\x00", 50_000), args{"tail": 2, "encoding": "utf-16le"}, "é\né\n"},
	} {
		c.input["path"] = a.Plant("addons/sourcemod/logs/a.log", c.text)
		gives(a, "read_file", c.input, c.want)
	}
	log := a.Plant("addons/sourcemod/logs/a.log", strings.Repeat("line\n", 300_000))
	a.Refuses("read_file", args{"path": log, "tail": 250_000}, router.PayloadTooLarge, "fewer lines")
	a.Refuses("read_file", args{"path": log, "tail": 1, "startLine": 1}, router.BadRequest, "tail")
	a.Refuses("read_file", args{"path": "a.log", "tail": 1}, router.NotFound, "did you mean "+log)

	// A read from the start would refuse the hole as binary.
	file, err := os.Create(log)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteAt([]byte("\nlast\n"), 64<<20); err != nil {
		t.Fatal(err)
	}
	gives(a, "read_file", args{"path": log, "tail": 1}, "last\n")
}

func TestAppendToAFile(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	for _, c := range []struct{ text, added, want, warning string }{
		{"a\n", "b\n", "a\nb\n", ""},
		{"caf\xE9\r\n", "b\nc\n", "caf\xE9\r\nb\r\nc\r\n", ""},
		{"a", "\r\nb", "a\r\nb", ""},
		{"a", "b", "ab", "continues its last line"},
	} {
		path := a.Plant("cfg/maps.txt", c.text)
		warns(a, "write_file", args{"path": path, "content": c.added, "append": true}, c.warning)
		a.FileIs(path, c.want)
	}
	warns(a, "write_file", args{"path": "new.sp", "content": "a", "append": true}, "")
	gives(a, "read_file", args{"path": "new.sp"}, "a")
	a.Refuses("write_file", args{"path": a.Plant("cfg/wide.txt", "\xFF\xFEa\x00"), "content": "b", "append": true}, router.BadRequest, "UTF-16")
}

func TestWritingWhatSourceModCannotParseGivesAWarning(t *testing.T) {
	t.Parallel()
	const broken, warning = "\"Phrases\"\n{\n\t\"Hi\"\n\t{\n\t\t\"en\" \"Hi\"\n}\n", "SourceMod cannot parse this file: line 2"
	a := apptest.Offline(t)
	path := filepath.Join(a.Paths.SourceMod, "translations", "shop.phrases.txt")
	warns(a, "files.save", args{"path": path, "content": broken}, warning)
	a.FileIs(path, broken)
	warns(a, "edit_file", args{"path": path, "old": "en", "new": "de"}, warning)
	warns(a, "move_file", args{"from": path, "to": "translations/de/", "copy": true}, warning)
	warns(a, "write_file", args{"path": path, "content": "}\n", "append": true}, "")
	warns(a, "write_file", args{"path": "configs/shop.cfg", "content": broken}, warning)
}

func TestEditFile(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	path := a.Plant("addons/sourcemod/scripting/a.sp", "x\r\none\r\ntwo\r\nx")
	a.Refuses("edit_file", args{"path": "a.sp", "old": "x", "new": "y"}, router.BadRequest, "lines 1, 4")
	a.Refuses("edit_file", args{"path": "a.sp", "old": "three", "new": "y"}, router.BadRequest, "not found")
	gives(a, "edit_file", args{"path": "a.sp", "old": "one\ntwo", "new": "1\n2"},
		args{"ok": true, "path": path, "root": "scripting", "bytes": 10.0, "line": 2.0, "replacements": 1.0})
	apptest.Call[any](a, "edit_file", args{"path": "a.sp", "old": "x", "new": "", "all": true})
	a.FileIs(path, "\r\n1\r\n2\r\n")
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	const writers = 12
	a := apptest.Offline(t)
	path := a.Plant("cfg/a.cfg", "// end\n")
	var group sync.WaitGroup
	for i := range writers {
		for tool, input := range map[string]args{
			"cfg.set_cvar": {"path": path, "cvar": fmt.Sprint("sv_", i), "value": "1"},
			"edit_file":    {"path": path, "old": "// end", "new": fmt.Sprint("// ", i, "\n// end")},
		} {
			group.Go(func() {
				if _, err := a.Try(tool, input); err != nil {
					t.Error(err)
				}
			})
		}
	}
	group.Wait()
	if text := apptest.FileText(t, path); strings.Count(text, "\n") != 2*writers+1 {
		t.Errorf("the file holds:\n%s", text)
	}
}

func TestListDir(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	a.Plant("addons/sourcemod/scripting/include/a.inc", "")
	a.Plant("addons/sourcemod/scripting/b.sp", "123")
	a.Plant("addons/sourcemod/scripting/z.sp", "")
	show := func(listing files.DirListing) (text string) {
		for _, entry := range listing.Entries {
			text += fmt.Sprintf("%s %s %d, ", entry.Name, entry.Type, entry.Size)
		}
		return text + fmt.Sprint(listing.More)
	}
	first := apptest.Call[files.DirListing](a, "list_dir", args{"limit": 2})
	if got := show(first); got != "b.sp file 3, include dir 0, true" || first.Path != a.Paths.Scripting || first.Root != "scripting" {
		t.Errorf("the first page is %s, of %s", got, first.Path)
	}
	if got := show(apptest.Call[files.DirListing](a, "list_dir", args{"offset": 2})); got != "z.sp file 0, false" {
		t.Errorf("the second page is %s", got)
	}
	roots := apptest.Call[files.RootList](a, "files.roots", nil).Roots
	if logs := (files.RootFolder{"logs", filepath.Join(a.Paths.SourceMod, "logs"), true, true, false}); len(roots) != 14 || !slices.Contains(roots, logs) || !slices.Equal(roots, first.Roots) {
		t.Errorf("the roots are %v", roots)
	}
}

func TestTheEditorSavesOnlyOverTheVersionItOpened(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	path := a.Plant("cfg/a.cfg", textfile.BOM+"a 1\r\nb 1\r\n")
	opened := apptest.Call[files.OpenedFile](a, "files.open", args{"path": path})
	if opened.Content != "a 1\nb 1\n" || opened.ReadOnly {
		t.Fatalf("the file opens as %+v", opened)
	}
	save := func(version, content string) files.SavedFile {
		return apptest.Call[files.SavedFile](a, "files.save", args{"path": path, "version": version, "content": content})
	}
	saved := save(opened.Version, "a 2\nb 1\n")
	saved = save(saved.Version, "a 3\nb 1\n")
	a.FileIs(path, textfile.BOM+"a 3\r\nb 1\r\n")

	apptest.Call[any](a, "cfg.set_cvar", args{"path": path, "cvar": "b", "value": "theirs"})
	refused := save(saved.Version, "a 3\nb mine\n")
	if refused.OK || !refused.Conflict || !strings.HasSuffix(refused.Diff, " a 3\n-b theirs\n+b mine\n") {
		t.Errorf("a stale save gives %+v", refused)
	}
	if asNew := save("", "x"); asNew.OK || !strings.Contains(asNew.Error, "already exists") {
		t.Errorf("saving as a new file gives %+v", asNew)
	}
	a.FileIs(path, textfile.BOM+"a 3\r\nb theirs\r\n")
	saved = save(refused.Version, "a 3\nb mine\n")
	a.FileIs(path, textfile.BOM+"a 3\r\nb mine\r\n")

	apptest.Call[any](a, "delete_file", args{"path": path})
	if gone := save(saved.Version, "x"); gone.OK || !strings.Contains(gone.Error, "deleted") || !save(gone.Version, "x").OK {
		t.Errorf("saving a deleted file gives %+v", gone)
	}
	a.FileIs(path, "x")
}

func TestStartRemovesWhatAKilledWriteLeft(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	left := a.Plant("cfg/sub/.sourcemod-mcp-tmp-0123456789ABCDEF", "half a fi")
	ofOurs := filepath.Join(a.Config.DataDir, "servers/default/incidents", filepath.Base(left))
	apptest.PutFile(t, ofOurs, "{")
	a.Restart()
	for _, file := range []string{left, ofOurs} {
		apptest.Eventually(t, file+" is gone", func() bool {
			_, err := os.Stat(file)
			return os.IsNotExist(err)
		})
	}
}

func TestMistakenPathsAreExplained(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	cfg, core := a.Plant("cfg/server.cfg", ""), a.Plant("addons/sourcemod/configs/core.cfg", "")
	for name, meant := range map[string]string{"server.cfg": cfg, "core.cfg": core} {
		a.Refuses("read_file", args{"path": name}, router.NotFound, "did you mean "+meant)
		a.Refuses("edit_file", args{"path": name, "old": "a", "new": ""}, router.NotFound, "did you mean "+meant)
	}
	a.Refuses("write_file", args{"path": `Z:\tf\a.sp`, "content": ""}, router.Forbidden, "outside")
	a.Refuses("write_file", args{"path": "new/", "content": ""}, router.BadRequest, "folder")
	gives(a, "cfg.list", args{"path": "./"}, args{"path": a.Paths.Cfg, "root": "cfg", "cfgs": []any{"server.cfg"}, "subdirs": []any{}, "total": 1.0, "more": false})
}
