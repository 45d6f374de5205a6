package server_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestWrongPasswordIsTriedOnce(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	game := apptest.Simulate(t, &config.ServerConfig, plugin.ViaRCON)
	config.RCON.Password = "wrong"
	app := apptest.Start(t, config)

	for range 10 {
		app.Refuses("rcon_exec", args{"command": "status"}, router.ServiceUnavailable, "password")
	}
	status := apptest.Call[server.BridgeStatus](app.As("viewer"), "bridge_status", args{"retryPassword": true})
	if status.Connected || !strings.Contains(status.Error, "password") || game.WrongPasswords() != 1 {
		t.Errorf("after %d attempts the status is %+v", game.WrongPasswords(), status)
	}
}

func TestLiveBridgeStatus(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		status := apptest.Call[server.BridgeStatus](app, "bridge_status", nil)
		if !status.Connected || !status.Responsive || status.Carrier != via || status.RoundTripMs <= 0 || status.Hibernating ||
			status.Versions.Protocol != 1 || status.Versions.Plugin == "" || !strings.HasPrefix(status.Versions.SourceMod, "1.") {
			t.Errorf("the status is %+v", status)
		}
		if via != plugin.ViaRCON {
			return
		}

		plugintest.RequireMock(t)
		game.Console("mock_hibernate 1")
		apptest.Eventually(t, "the status says why there are no frames", func() bool {
			status := apptest.Call[server.BridgeStatus](app, "bridge_status", nil)
			return status.Hibernating && status.NoFrames && strings.Contains(status.Problems[0].Remedy, "tf_allow_server_hibernation")
		})
		if state := apptest.Call[plugin.State](app, "get_live_state", nil); state.Map == "" {
			t.Errorf("while hibernating, the state is %+v", state)
		}
	})
}
