package procedures

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestWrongPasswordIsTriedOnce(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	game := simulate(t, &config.ServerConfig, plugin.ViaRCON)
	config.RCON.Password = "wrong"
	app := startApp(t, config)

	for range 10 {
		app.refuses("rcon_exec", args{"command": "status"}, router.ServiceUnavailable, "password")
	}
	status := call[bridgeStatus](app.as("viewer"), "bridge_status", args{"retryPassword": true})
	if status.Connected || !strings.Contains(status.Error, "password") || game.WrongPasswords() != 1 {
		t.Errorf("after %d attempts the status is %+v", game.WrongPasswords(), status)
	}
}

func TestOnlyModeratorsSeeAddresses(t *testing.T) {
	t.Parallel()
	app, game := simulatedApp(t, plugin.ViaRCON)
	game.Join(7, 2, "player")
	for role, sees := range map[string]bool{"viewer": false, "moderator": true} {
		if address := call[plugin.State](app.as(role), "get_live_state", nil).Players[0].Address; (address != "") != sees {
			t.Errorf("a %s gets the address %q", role, address)
		}
	}
}

func TestLiveBridgeStatus(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := liveApp(t, via)
		status := call[bridgeStatus](app, "bridge_status", nil)
		if !status.Connected || !status.Responsive || status.Carrier != via || status.RoundTripMs <= 0 || status.Hibernating ||
			status.Versions.Protocol != 1 || status.Versions.Plugin == "" || !strings.HasPrefix(status.Versions.SourceMod, "1.") {
			t.Errorf("the status is %+v", status)
		}
		if via != plugin.ViaRCON {
			return
		}

		plugintest.RequireMock(t)
		game.Console("mock_hibernate 1")
		eventually(t, "the status says why there are no frames", func() bool {
			status := call[bridgeStatus](app, "bridge_status", nil)
			return status.Hibernating && status.NoFrames && strings.Contains(status.Problems[0].Remedy, "tf_allow_server_hibernation")
		})
		if state := call[plugin.State](app, "get_live_state", nil); state.Map == "" {
			t.Errorf("while hibernating, the state is %+v", state)
		}
	})
}

func TestLiveStateWithAndWithoutThePlugin(t *testing.T) {
	t.Parallel()
	app, game := liveApp(t, plugin.ViaRCON)
	const name = `A's "B" %s`
	userID := game.Join(22202, 3, name)
	player := func() (plugin.Player, plugin.State) {
		state := call[plugin.State](app, "get_live_state", nil)
		if len(state.Players) != 1 || state.Humans != 1 {
			t.Fatalf("the state is %+v", state)
		}
		return state.Players[0], state
	}

	eventually(t, "Steam confirms the player", func() bool { p, _ := player(); return p.SteamID != "" })
	if p, state := player(); p.UserID != userID || p.Name != name || p.SteamID != "[U:1:22202]" || p.TeamName != "BLU" || p.Ping == 0 || state.FromStatus {
		t.Errorf("the plugin gives %+v", state)
	}
	game.Console("sm plugins unload mcp_bridge")
	if p, state := player(); p.UserID != userID || p.Name != name || p.SteamID != "[U:1:22202]" || !state.FromStatus {
		t.Errorf("status gives %+v", state)
	}
}
