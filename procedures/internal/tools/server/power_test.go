//go:build unix

package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestPowerRunsTheConfigsCommandBehindTheGate(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	game := apptest.Simulate(t, &config.ServerConfig, plugin.ViaRCON)
	dir, script := filepath.Dir(config.File), config.Paths.GameRoot+"/cfg/stop.sh"
	apptest.PutFile(t, script, `printf '%s|' "$@" > ran; echo "no such session, $2" >&2; exit 3`)
	config.Commands = &procedures.Commands{Start: []string{"./missing"}, Stop: []string{"sh", script, "$HOME; a", game.RCONPassword}}
	app := apptest.Start(t, config)

	app.Refuses("server_power", apptest.Args{"action": "restart", "confirm": true}, router.PreconditionFailed, "no commands.restart")
	app.Refuses("server_power", apptest.Args{"action": "stop; id", "confirm": true}, router.BadRequest, "action")
	app.Refuses("write_file", apptest.Args{"path": script, "content": "id"}, router.Forbidden, "a program that sourcemod-mcp runs")
	if held := apptest.Call[server.Powered](app, "server_power", apptest.Args{"action": "stop"}); !held.RequiresConfirmation || apptest.Exists(dir+"/ran") {
		t.Errorf("without confirm: %+v", held)
	}
	got := apptest.Call[server.Powered](app, "server_power", apptest.Args{"action": "stop", "confirm": true})
	if got.OK || got.State != "up" || !strings.Contains(got.Error, "status 3") || !strings.Contains(got.Output, "no such session") || strings.Contains(got.Output, game.RCONPassword) {
		t.Errorf("a command that fails gives %+v", got)
	}
	app.FileIs(dir+"/ran", "$HOME; a|"+game.RCONPassword+"|")
	if got := apptest.Call[server.Powered](app, "server_power", apptest.Args{"action": "start", "confirm": true}); !got.OK || got.Note == "" {
		t.Errorf("starting a game that is up gives %+v", got)
	}
}

func TestLivePowerWaitsForTheGameItself(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config := apptest.Config(t)
	apptest.UseRCON(t, &config.ServerConfig, game.RCONAddress, game.RCONPassword)
	asked := filepath.Join(t.TempDir(), "asked")
	touch := []string{"touch", asked}
	config.Commands = &procedures.Commands{Start: touch, Stop: touch, Restart: touch}
	app := apptest.Start(t, config)

	// The command returns at once, as a supervisor's does, and the game follows later.
	for _, step := range []struct {
		action, state string
		happen        func()
	}{{"restart", "up", game.Restart}, {"stop", "down", game.Kill}, {"start", "up", game.Restart}} {
		_ = os.Remove(asked)
		done := make(chan string, 1)
		var reports atomic.Int32
		go func() {
			ctx := router.WithProgress(router.WithCaller(t.Context(), app.Caller), func(router.Progress) { reports.Add(1) })
			result, _ := app.Router().Call(ctx, "server_power", []byte(`{"action": "`+step.action+`", "confirm": true}`))
			done <- string(result)
		}()
		apptest.Eventually(t, "the command has run", func() bool { return apptest.Exists(asked) })
		select {
		case early := <-done:
			t.Fatalf("%s gave %s before the game did anything", step.action, early)
		case <-time.After(1500 * time.Millisecond):
		}
		step.happen()
		if got, want := <-done, `{"ok":true,"state":"`+step.state+`"}`; got != want {
			t.Errorf("%s gave %s, want %s", step.action, got, want)
		}
		if reports.Load() == 0 {
			t.Errorf("%s reported no progress", step.action)
		}
	}
}
