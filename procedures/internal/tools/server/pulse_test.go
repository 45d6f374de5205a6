package server_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
)

func TestPulseTellsAFrozenGameFromAStoppedOne(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		config := apptest.Config(t)
		game := apptest.Simulate(t, &config.ServerConfig, via)
		viewer := apptest.Start(t, config).As("viewer")
		becomes := func(state string) (pulse server.Pulse) {
			t.Helper()
			apptest.Eventually(t, "the pulse is "+state, func() bool {
				pulse = apptest.Call[server.Pulse](viewer, "pulse", nil)
				return pulse.State == state
			})
			return pulse
		}

		if pulse := becomes("up"); pulse.LastHeardAt.IsZero() || (pulse.Slowdown > 1) != (via == plugin.ViaRCON) {
			t.Errorf("the pulse is %+v", pulse)
		}
		thaw := game.Freeze()
		becomes("silent")
		thaw()
		becomes("up")
		game.Kill()
		becomes("unreachable")
	})
}
