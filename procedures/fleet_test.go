package procedures_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// twoServers has the default server, and "eu", which is reached by RCON alone.
func twoServers(t *testing.T) (app *apptest.App, home, eu *plugintest.Simulator) {
	t.Helper()
	config := apptest.Config(t)
	home = apptest.Simulate(t, &config.ServerConfig, plugin.ViaRCON)
	var remote procedures.ServerConfig
	eu = apptest.Simulate(t, &remote, plugin.ViaRCON)
	config.Servers = map[string]procedures.ServerConfig{"eu": remote}
	home.Join(1, 2, "at home")
	eu.Join(2, 2, "in eu")
	return apptest.Start(t, config), home, eu
}

func firstPlayer(app *apptest.App, input args) string {
	app.T.Helper()
	return apptest.Call[plugin.State](app, "get_live_state", input).Players[0].Name
}

func TestChoosingAServer(t *testing.T) {
	t.Parallel()
	app, home, eu := twoServers(t)
	if got := firstPlayer(app, args{}) + ", " + firstPlayer(app, args{"server": "eu"}); got != "at home, in eu" {
		t.Errorf("the queries found %s", got)
	}
	app.Refuses("get_live_state", args{"server": "us"}, router.NotFound, "default, eu")
	app.Refuses("rcon_exec", args{"command": "echo x"}, router.BadRequest, "default, eu")

	apptest.Call[args](app, "rcon_exec", args{"server": "eu", "command": "echo x"})
	if slices.Contains(home.Commands(), "echo x") || !slices.Contains(eu.Commands(), "echo x") {
		t.Errorf("default ran %q, and eu ran %q", home.Commands(), eu.Commands())
	}
}

func TestKeyLimitedToOneServer(t *testing.T) {
	t.Parallel()
	app, _, _ := twoServers(t)
	limited := app.As("moderator", "eu")
	if got := firstPlayer(limited, args{}); got != "in eu" {
		t.Errorf("its only server has %q", got)
	}
	if list := apptest.Call[server.List](limited, "servers_list", nil); list.Count != 1 || list.Servers[0].Name != "eu" {
		t.Errorf("it lists %+v", list)
	}
	limited.Refuses("get_live_state", args{"server": "default"}, router.Forbidden, "limited to: eu")
	limited.Refuses("moderate", args{"server": "default", "action": "say", "message": "x"}, router.Forbidden, "limited to: eu")
}

func TestFrozenServerHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	app, home, _ := twoServers(t)
	firstPlayer(app, args{})
	thaw := home.Freeze()
	stuck := make(chan error, 1)
	go func() {
		_, err := app.Try("get_live_state", nil)
		stuck <- err
	}()

	want := []server.Summary{{Name: "default", Carrier: plugin.ViaNone, HasFiles: true}, {Name: "eu", Connected: true, Carrier: plugin.ViaRCON}}
	if diff := cmp.Diff(want, apptest.Call[server.List](app, "servers_list", nil).Servers); diff != "" {
		t.Error(diff)
	}
	if got := firstPlayer(app, args{"server": "eu"}); got != "in eu" || len(stuck) > 0 {
		t.Errorf("eu has %q, and the frozen server's call has ended: %v", got, len(stuck) > 0)
	}
	thaw()
	if err := <-stuck; err != nil {
		t.Logf("the frozen call ended with: %v", err)
	}
	if got := firstPlayer(app, args{}); got != "at home" {
		t.Errorf("after the thaw, default has %q", got)
	}
}

func TestServerWithoutFoldersExplainsItself(t *testing.T) {
	t.Parallel()
	app, _, _ := twoServers(t)
	for path, input := range map[string]args{
		"read_file":    {"path": "a.sp"},
		"cfg.list":     {},
		"compile":      {"source": "a.sp"},
		"run_scratch":  {"description": "x", "source": "x"},
		"eval":         {"code": "x"},
		"apply_plugin": {"source": "a.sp"},
		"search_api":   {"query": "x"},
		"get_handles":  {},
	} {
		input["server"] = "eu"
		app.Refuses(path, input, router.PreconditionFailed, "paths.")
	}
}
