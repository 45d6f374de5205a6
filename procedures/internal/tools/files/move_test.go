package files_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestAMoveIsOneChange(t *testing.T) {
	t.Parallel()
	const build = "FFPS\x00\xFF"
	a := apptest.Offline(t)
	from, to := a.Plant("addons/sourcemod/plugins/a.smx", build), filepath.Join(a.Paths.Plugins, "off", "a.smx")
	for _, target := range []string{"plugins/off/", "plugins/off", "addons/sourcemod/plugins/off/a.smx"} {
		gives(a, "move_file", args{"from": "plugins/a.smx", "to": target}, args{"ok": true, "from": from, "path": to, "root": "plugins"})
		a.FileIs(to, build)
		if apptest.Exists(from) {
			t.Error("the file is still in its old place")
		}
		apptest.Call[any](a, "history.undo", args{"id": lastChange(a).ID})
		a.FileIs(from, build)
		if apptest.Exists(to) {
			t.Error("the undo left the file in its new place")
		}
	}
}

func TestACopyKeepsEveryByteAndShowsNoPassword(t *testing.T) {
	t.Parallel()
	const text = "rcon_password hunter2 // caf\xE9\r\n"
	a := apptest.Offline(t)
	from := a.Plant("cfg/server.cfg", text)
	apptest.Call[any](a, "move_file", args{"from": from, "to": "cfg/server.bak", "copy": true})
	apptest.Call[any](a, "move_file", args{"from": "cfg/server.bak", "to": "cfg/server.old"})
	a.FileIs(from, text)
	a.FileIs(filepath.Join(a.Paths.Cfg, "server.old"), text)
	if listed, err := a.Try("history.list", nil); err != nil || strings.Contains(string(listed), "hunter2") {
		t.Errorf("the history is %s, %v", listed, err)
	}
}

func TestARefusedMoveChangesNothing(t *testing.T) {
	t.Parallel()
	a := apptest.Offline(t)
	one, two, log := a.Plant("cfg/one.cfg", "1"), a.Plant("cfg/two.cfg", "2"), a.Plant("addons/sourcemod/logs/a.log", "3")
	for _, copied := range []bool{false, true} {
		move := func(from, to string) args { return args{"from": from, "to": to, "copy": copied} }
		a.Refuses("move_file", move(one, two), router.Conflict, "already exists")
		a.Refuses("move_file", move(one, "cfg"), router.BadRequest, "already at")
		a.Refuses("move_file", move(one, "three.cfg"), router.BadRequest, "could mean")
		a.Refuses("move_file", move("cfg/gone.cfg", two), router.NotFound, "gone.cfg")
		a.Refuses("move_file", move("cfg", "./old"), router.BadRequest, "folder")
		a.Refuses("move_file", move(one, filepath.Dir(log)), router.Forbidden, "read-only")
	}
	a.Refuses("move_file", args{"from": log, "to": "./a.txt"}, router.Forbidden, "read-only")
	a.FileIs(one, "1")
	a.FileIs(two, "2")
	gives(a, "history.list", nil, args{"count": 0.0, "entries": []any{}, "more": false})
}
