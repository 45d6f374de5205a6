package files_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestEveryToolTakesAPathFromTheGamesFolder(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	game := filepath.Base(a.Paths.GameRoot)
	for _, typed := range []string{"cfg/server.cfg", `cfg\server.cfg`, game + "/cfg/server.cfg", "../cfg/server.cfg"} {
		path := a.Plant("cfg/server.cfg", "sv_x 1\n")
		for _, c := range []struct {
			tool  string
			input args
			want  string
		}{
			{"cfg.set_cvar", args{"cvar": "sv_x", "value": "2"}, `"updated"`},
			{"cfg.get_cvar", args{"cvar": "sv_x"}, `"value":"2"`},
			{"cfg.write", args{"content": "sv_x 3"}, `"root":"cfg"`},
			{"cfg.read", args{}, "sv_x 3"},
			{"history.list", args{"limit": 1}, "+sv_x 3"},
			{"write_file", args{"content": "sv_x 4"}, `"root":"cfg"`},
			{"edit_file", args{"old": "4", "new": "5"}, `"root":"cfg"`},
			{"read_file", args{}, "sv_x 5"},
			{"files.open", args{}, "sv_x 5"},
			{"search_files", args{"pattern": "sv_x"}, "sv_x 5"},
			{"delete_file", args{}, `"root":"cfg"`},
		} {
			if c.input["path"] = typed; strings.HasPrefix(typed, "..") && !strings.HasPrefix(c.tool, "cfg.") {
				c.input["path"] = "../../" + typed
			}
			if got := apptest.Call[json.RawMessage](a, c.tool, c.input); !strings.Contains(string(got), c.want) {
				t.Errorf("%s on %s gives %s", c.tool, typed, got)
			}
		}
		if left := a.FindFiles(func(file string) bool { return filepath.Base(file) == "server.cfg" }); left != nil {
			t.Errorf("%s is not always %s: %q is left", typed, path, left)
		}
	}
}

func TestANewFileLandsWhereItWasMeant(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	shop := filepath.Join(t.TempDir(), "shop")
	if err := os.Mkdir(shop, 0o755); err != nil {
		t.Fatal(err)
	}
	config.Workspaces = []string{shop}
	a := apptest.Start(t, config)
	for typed, want := range map[string]string{
		"translations/shop.phrases.txt":            filepath.Join(a.Paths.SourceMod, "translations/shop.phrases.txt"),
		"addons/sourcemod/configs/shop/a.ini":      filepath.Join(a.Paths.SourceMod, "configs/shop/a.ini"),
		"addons/sourcemod/scripting/include/a.inc": filepath.Join(a.Paths.Scripting, "include/a.inc"),
		"cfg/sourcemod/shop.cfg":                   filepath.Join(a.Paths.Cfg, "sourcemod/shop.cfg"),
		"custom/mine/cfg/a.cfg":                    filepath.Join(a.Paths.GameRoot, "custom/mine/cfg/a.cfg"),
		"shop/scripting/shop.sp":                   filepath.Join(shop, "scripting/shop.sp"),
	} {
		warns(a, "write_file", args{"path": typed, "content": "// " + typed}, "")
		a.FileIs(want, "// "+typed)
	}

	server, core := a.Plant("cfg/server.cfg", ""), a.Plant("addons/sourcemod/configs/core.cfg", "")
	a.Refuses("write_file", args{"path": "server.cfg", "content": "a"}, router.BadRequest, server)
	a.Refuses("write_file", args{"path": "shop.phrases.txt", "content": "a", "append": true}, router.BadRequest, "translations")
	warns(a, "write_file", args{"path": "./server.cfg", "content": "a"}, "")
	warns(a, "write_file", args{"path": "other.cfg", "content": "a"}, "the game reads nothing in the scripting folder")
	warns(a, "cfg.write", args{"path": "core.cfg", "content": "a"}, core+" is unchanged")
}

func TestHistoryFindsAFileByAnyOfItsPaths(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	apptest.Call[any](a, "write_file", args{"path": "configs/shop/a.ini", "content": ""})
	apptest.Call[any](a, "write_file", args{"path": "configs/shop.ini", "content": ""})
	for typed, want := range map[string]int{"configs/shop.ini": 1, "shop.ini": 1, "addons/sourcemod/configs/shop": 1, "configs/": 2, "configs/shpo.ini": 0} {
		if page := apptest.Call[files.HistoryPage](a, "history.list", args{"path": typed}); page.Count != want || (want == 0) != strings.Contains(page.Note, "shpo.ini") {
			t.Errorf("%s gives %+v, want %d entries", typed, page, want)
		}
	}
}

func TestAFileWithAScratchNameIsKeptOrRefused(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	warns(a, "write_file", args{"path": "mcp_scratch_mine.sp", "content": "mine"}, "")
	source := lastChange(a).Path
	for _, swept := range []string{"../plugins/mcp_scratch_a.sp", "plugins/disabled/mcp_scratch_a.smx", "plugins/mcp_scratch_build_1/a.txt", "cfg/sourcemod/plugin.mcp_scratch_a.cfg"} {
		a.Refuses("write_file", args{"path": swept, "content": ""}, router.BadRequest, "scratch scripts")
		a.Refuses("move_file", args{"from": source, "to": swept}, router.BadRequest, "scratch scripts")
	}
	a.Refuses("cfg.set_cvar", args{"path": "sourcemod/plugin.mcp_scratch_a.cfg", "cvar": "a", "value": "1"}, router.BadRequest, "scratch scripts")
	warns(a, "write_file", args{"path": filepath.Join(a.Paths.Scratch, "mcp_scratch_a.sp"), "content": ""}, "scratch scripts")
	a.Restart().FileIs(filepath.Join(a.Paths.Scripting, "mcp_scratch_mine.sp"), "mine")
}
