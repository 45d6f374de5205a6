package apptest

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
)

// OnEachCarrier runs test twice at once: with RCON alone, and with the socket alone.
func OnEachCarrier(t *testing.T, test func(*testing.T, plugin.Carrier)) {
	t.Helper()
	t.Parallel()
	for _, via := range []plugin.Carrier{plugin.ViaRCON, plugin.ViaSocket} {
		t.Run(string(via), func(t *testing.T) {
			t.Parallel()
			test(t, via)
		})
	}
}

// Simulated starts a simulated game, and an app that has only the given carrier to it.
func Simulated(t testing.TB, via plugin.Carrier) (*App, *plugintest.Simulator) {
	t.Helper()
	config := Config(t)
	game := Simulate(t, &config.ServerConfig, via)
	app := Start(t, config)
	app.AwaitCarrier(via)
	return app, game
}

// Simulate starts a simulated game in the server's folder, and gives the server a carrier to it.
func Simulate(t testing.TB, server *procedures.ServerConfig, via plugin.Carrier) *plugintest.Simulator {
	t.Helper()
	game, err := plugintest.NewSimulator(plugintest.Options{GameDir: server.Paths.GameRoot})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	if via == plugin.ViaRCON {
		UseRCON(t, server, game.RCONAddress, game.RCONPassword)
	} else {
		game.Dial(SocketAddress(*server), Tokens(*server))
	}
	return game
}

// Live starts real SourceMod with the bridge plugin, and an app that has only the given carrier to it.
func Live(t testing.TB, via plugin.Carrier) (*App, *plugintest.Live) {
	t.Helper()
	game := plugintest.StartLive(t, plugintest.LiveOptions{Socket: via == plugin.ViaSocket})
	config := Config(t)
	config.Paths.GameRoot = game.GameDir
	if via == plugin.ViaRCON {
		UseRCON(t, &config.ServerConfig, game.RCONAddress, game.RCONPassword)
	}
	app := Start(t, config)
	game.InstallBridge(plugin.Sources(), plugin.Settings(config.Socket.Host, config.Socket.Port, Tokens(config.ServerConfig)))
	app.AwaitCarrier(via)
	return app, game
}

func (a *App) AwaitCarrier(via plugin.Carrier) {
	a.T.Helper()
	Eventually(a.T, "the plugin answers over "+string(via), func() bool {
		status := Call[server.BridgeStatus](a, "bridge_status", Args{"server": game.DefaultServer})
		return status.Carrier == via && status.Responsive
	})
}
