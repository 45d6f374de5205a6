package main

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// An oldBinary is the path of an earlier version's binary.
type oldBinary string

func earlierRelease(t *testing.T) oldBinary {
	t.Helper()
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("builds the last release, which is slow, and which needs Unix sockets")
	}
	return oldBinary(buildRelease(t))
}

func (r oldBinary) command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, args...)
	cmd.Path, cmd.Args[0] = string(r), string(r)
	return cmd
}

// wantKept checks that now holds each value that before did. It may have more fields, and a list may have more items at either end.
func wantKept(t *testing.T, what string, before, now any) {
	t.Helper()
	if !keeps(before, now) {
		t.Errorf("%s has lost something (-before +now):\n%s", what, cmp.Diff(before, now))
	}
}

func keeps(before, now any) bool {
	switch before := before.(type) {
	case object:
		fields, _ := now.(object)
		for name, value := range before {
			if name != "lastUsedAt" && !keeps(value, fields[name]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := now.([]any)
		for _, item := range items {
			if len(before) > 0 && keeps(before[0], item) {
				before = before[1:]
			}
		}
		return len(before) == 0
	}
	return before == now
}

func TestTheLastReleasesStoresOpenWhole(t *testing.T) {
	t.Parallel()
	old := earlierRelease(t)
	game, dir, sections := simulatedGame(t)
	sections["socket"] = object{"port": freePort(t), "pluginToken": "plugin-token-of-a-test", "serverToken": "server-token-of-a-test"}
	config := writeConfig(t, sections)
	settings := fileText(t, config)
	originals := map[string]string{"cfg/server.cfg": "\ufeffsv_gravity 800 // caf\xe9\r\n", "addons/sourcemod/scripting/gone.sp": "// kept for undo\n"}
	for name, text := range originals {
		putFile(t, filepath.Join(dir, name), text)
	}

	s := startSite(t, old.command(t, "serve", config))
	owner := s.setUp()
	_, link, _ := strings.Cut(owner.mutate("accounts.create", object{"name": "Nächte", "role": "moderator"})["url"].(string), "#")
	key := bearer(owner.mutate("keys.create", object{"name": "helper", "role": "admin", "expiresInDays": 7})["key"].(string))
	agent := s.agent(key)
	callTool(t, agent, "cfg_set_cvar", object{"path": "server.cfg", "cvar": "sv_gravity", "value": "400"})
	callTool(t, agent, "delete_file", object{"path": "gone.sp"})
	callTool(t, agent, "write_file", object{"path": "new.sp", "content": "// new\n"})
	game.Say(game.Join(1, 2, "Ann"), "kept for ever")
	eventually(t, "the chat is stored", func() bool {
		return strings.Contains(fmt.Sprint(owner.query("get_event_log", nil)), "kept for ever")
	})
	lists := map[string]string{
		"accounts.list": "accounts", "keys.list": "keys", "sessions.list": "sessions",
		"activity.list": "entries", "history.list": "entries", "get_event_log": "entries",
	}
	before := map[string][]any{}
	for path, field := range lists {
		if before[path], _ = owner.query(path, nil)[field].([]any); len(before[path]) == 0 {
			t.Fatalf("%s has no %s", path, field)
		}
	}
	s.kill() // which leaves the last writes in SQLite's log

	owner.site = startServe(t, config)
	for path, field := range lists {
		wantKept(t, path, before[path], owner.query(path, nil)[field])
	}
	owner.visit().mutate("auth.sign_in", object{"name": "owner", "password": ownerPassword})
	owner.visit().mutate("auth.set_password", object{"token": link, "password": ownerPassword})
	if status := owner.knock(&http.Client{Transport: key}); status != http.StatusOK {
		t.Errorf("the key gets %d", status)
	}
	for _, change := range before["history.list"] {
		owner.mutate("history.undo", object{"id": change.(object)["id"]})
	}
	for name, want := range originals {
		if got := fileText(t, filepath.Join(dir, name)); got != want {
			t.Errorf("after the undo, %s holds %q", name, got)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "addons/sourcemod/scripting/new.sp")); err == nil {
		t.Error("the new file is still there after the undo")
	}
	if got := fileText(t, config); got != settings {
		t.Errorf("the config has become %s", got)
	}
}

// The last release is killed while it runs a scratch script and watches a new build.
// Its own init wrote the config and the bridge plugin.
func TestLiveWhatTheLastReleaseLeftUnfinishedIsTakenBack(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	old, game := earlierRelease(t), plugintest.StartLive(t, plugintest.LiveOptions{Socket: true})
	_, rconPort, _ := net.SplitHostPort(game.RCONAddress)
	config := filepath.Join(t.TempDir(), "config.json")
	finish(t, old.command(t, "init", game.GameDir, config, "--rcon-port", rconPort, "--socket-port", strconv.Itoa(freePort(t)))).want(t, 0)
	settings := fileText(t, config)
	game.Load("mcp_bridge")

	cmd := old.command(t, config)
	agent := connectTo(t, cmd)
	writeShop := func(version string) {
		putFile(t, filepath.Join(game.GameDir, "addons/sourcemod/scripting/shop.sp"), `public Plugin myinfo = {name = "Shop `+version+`"};`)
	}
	runs := func(text string) bool { return strings.Contains(game.Console("sm plugins list"), text) }
	writeShop("one")
	callTool(t, agent, "apply_plugin", object{"source": "shop.sp"})
	callTool(t, agent, "run_scratch", object{"description": "idle", "source": "public void OnPluginStart() {}"})
	if !runs("Shop one") || !runs("mcp_scratch_") {
		t.Fatal(game.Console("sm plugins list"))
	}
	writeShop("two")
	go func() {
		_, _ = agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "apply_plugin", Arguments: object{"source": "shop.sp", "watchMs": 10_000}})
	}()
	eventually(t, "the new build runs", func() bool { return runs("Shop two") })
	_ = cmd.Process.Kill()
	_ = agent.Wait() // reports the kill

	agent, _ = connectStdio(t, config)
	eventually(t, "the earlier build runs, and the script does not", func() bool { return runs("Shop one") && !runs("mcp_scratch_") })
	wantEval := func(when string) {
		t.Helper()
		if got := callTool(t, agent, "eval", object{"code": `PrintToServer("%d", 6 * 7);`}); !strings.Contains(fmt.Sprint(got["output"]), "42") {
			t.Errorf("%s, eval gives %v", when, got)
		}
	}
	wantEval("with the last release's plugin")

	runProgram(t, "init", game.GameDir, config).want(t, 0, "Kept")
	game.Console("sm plugins reload mcp_bridge")
	eventually(t, "the new plugin connects", func() bool { return callTool(t, agent, "bridge_status", nil)["responsive"] == true })
	wantEval("with the new plugin")
	if got := fileText(t, config); got != settings {
		t.Errorf("the config has become %s", got)
	}
}
