package handles_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
)

func TestLiveSamplingSparesTheGame(t *testing.T) {
	plugintest.RequireMock(t)
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	game.Install("leaky", `#include <sourcemod>
		public void OnPluginStart() { RegServerCmd("leak", Leak); }
		Action Leak(int args) { for (int i = 0; i < 9000; i++) { new DataPack(); } return Plugin_Handled; }`)
	game.Load("leaky")
	link, err := plugin.NewLink(plugin.Config{RCONAddress: game.RCONAddress, RCONPassword: game.RCONPassword})
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	sampler := handles.Sampler{Counter: handles.Counter{Link: link, FS: local.Disk{}, GameRoot: game.GameDir, Plugins: game.GameDir + "/addons/sourcemod/plugins"}}
	expect := func(when, want string) {
		t.Helper()
		if err := sampler.Sample(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := sampler.Problems(t.Context()); want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0].Message, want)) {
			t.Errorf("%s: the problems are %+v, want %q", when, got, want)
		}
	}

	expect("at first", "")
	game.Join(7, 2, "Ann")
	game.Console("leak")
	expect("after a leak", "The most, 900")
	game.Console("leak")
	expect("with too many to count again", "The most, 900")
	game.Restart()
	game.Join(7, 2, "Ann")
	game.Console("leak")
	expect("after a restart, with a player on", "")
}
