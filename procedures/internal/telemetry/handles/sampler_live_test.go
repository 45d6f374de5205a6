package handles_test

import (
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
		Action Leak(int args) { for (int i = 0; i < GetCmdArgInt(1); i++) { new DataPack(); } return Plugin_Handled; }`)
	game.Load("leaky")
	game.InstallBridge(plugin.Sources(), nil)
	link, err := plugin.NewLink(plugin.Config{RCONAddress: game.RCONAddress, RCONPassword: game.RCONPassword})
	if err != nil {
		t.Fatal(err)
	}
	defer link.Close()
	sampler := handles.Sampler{Counter: handles.Counter{Link: link, FS: local.Disk{}, GameRoot: game.GameDir, Plugins: game.GameDir + "/addons/sourcemod/plugins"}}
	expect := func(when string, leaked, wantDumped int) {
		t.Helper()
		const others = 1500 // SourceMod and its stock plugins hold fewer
		if err := sampler.Sample(t.Context()); err != nil {
			t.Fatal(err)
		}
		if level, dumped := sampler.Totals("leaky.smx"); level < leaked || level > leaked+others || dumped != wantDumped {
			t.Errorf("%s: the level is %d and the last dump had %d, want about %d and %d", when, level, dumped, leaked, wantDumped)
		}
	}

	game.Join(7, 2, "Ann")
	game.Console("leak 2000")
	expect("with a player on", 2000, 2000)
	game.Console("leak 58000")
	expect("with too many to dump", 60_000, 2000)
	if got := sampler.Problems(t.Context()); len(got) != 1 || got[0].Code != "handles_many" {
		t.Errorf("the problems are %+v", got)
	}
	game.Console("mock_hibernate 1")
	expect("in hibernation", 60_000, 60_000)
	game.Console("mock_hibernate 0")

	game.Console("sm plugins reload leaky")
	if got := sampler.Problems(t.Context()); len(got) > 0 {
		t.Errorf("after a reload, the problems are %+v", got)
	}
	game.Console("leak 20000")
	expect("as the leak starts again", 20_000, 0)
}
