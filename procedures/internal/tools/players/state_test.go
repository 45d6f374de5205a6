package players_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
)

func TestOnlyModeratorsSeeAddresses(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	game.Join(7, 2, "player")
	for role, sees := range map[string]bool{"viewer": false, "moderator": true} {
		if address := apptest.Call[plugin.State](app.As(role), "get_live_state", nil).Players[0].Address; (address != "") != sees {
			t.Errorf("a %s gets the address %q", role, address)
		}
	}
}

func TestLiveStateWithAndWithoutThePlugin(t *testing.T) {
	t.Parallel()
	app, game := apptest.Live(t, plugin.ViaRCON)
	const name = `A's "B" %s`
	userID := game.Join(22202, 3, name)
	player := func() (plugin.Player, plugin.State) {
		state := apptest.Call[plugin.State](app, "get_live_state", nil)
		if len(state.Players) != 1 || state.Humans != 1 {
			t.Fatalf("the state is %+v", state)
		}
		return state.Players[0], state
	}

	apptest.Eventually(t, "Steam confirms the player", func() bool { p, _ := player(); return p.SteamID != "" })
	if p, state := player(); p.UserID != userID || p.Name != name || p.SteamID != "[U:1:22202]" || p.TeamName != "BLU" || p.Ping == 0 || state.FromStatus {
		t.Errorf("the plugin gives %+v", state)
	}
	game.Console("sm plugins unload mcp_bridge")
	if p, state := player(); p.UserID != userID || p.Name != name || p.SteamID != "[U:1:22202]" || !state.FromStatus {
		t.Errorf("status gives %+v", state)
	}
}
