package procedures

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// onEachCarrier runs test twice at once: with RCON alone, and with the socket alone.
func onEachCarrier(t *testing.T, test func(*testing.T, plugin.Carrier)) {
	t.Helper()
	t.Parallel()
	for _, via := range []plugin.Carrier{plugin.ViaRCON, plugin.ViaSocket} {
		t.Run(string(via), func(t *testing.T) {
			t.Parallel()
			test(t, via)
		})
	}
}

// simulatedApp starts a simulated game, and an app that has only the given carrier to it.
func simulatedApp(t testing.TB, via plugin.Carrier) (*testApp, *plugintest.Simulator) {
	t.Helper()
	config := testConfig(t)
	game := simulate(t, &config.ServerConfig, via)
	app := startApp(t, config)
	app.awaitCarrier(via)
	return app, game
}

// simulate starts a simulated game in the server's folder, and gives the server a carrier to it.
func simulate(t testing.TB, server *ServerConfig, via plugin.Carrier) *plugintest.Simulator {
	t.Helper()
	game, err := plugintest.NewSimulator(plugintest.Options{GameDir: server.Paths.GameRoot})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	if via == plugin.ViaRCON {
		server.useRCON(t, game.RCONAddress, game.RCONPassword)
	} else {
		game.Dial(server.listenAddress(), server.tokens())
	}
	return game
}

// liveApp starts real SourceMod with the bridge plugin, and an app that has only the given carrier to it.
func liveApp(t testing.TB, via plugin.Carrier) (*testApp, *plugintest.Live) {
	t.Helper()
	game := plugintest.StartLive(t, plugintest.LiveOptions{Socket: via == plugin.ViaSocket})
	config := testConfig(t)
	config.Paths.GameRoot = game.GameDir
	if via == plugin.ViaRCON {
		config.useRCON(t, game.RCONAddress, game.RCONPassword)
	}
	app := startApp(t, config)
	game.InstallBridge(plugin.Sources(), plugin.Settings(config.Socket.Host, config.Socket.Port, config.tokens()))
	app.awaitCarrier(via)
	return app, game
}

func (a *testApp) awaitCarrier(via plugin.Carrier) {
	a.t.Helper()
	eventually(a.t, "the plugin answers over "+string(via), func() bool {
		status := a.servers.all[0].link.Status(a.t.Context())
		return status.Via == via && status.Responsive
	})
}
