package server_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
)

func TestLiveDumpStateTakesEverySpelling(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		game.Install("fun/Shop", "#include <sourcemod>\n#include <mcp_bridge>\n"+`public void MCP_OnDumpState() { MCP_SetState("credits", "7"); }`)
		game.Load("fun/Shop")
		for _, name := range []string{"fun/Shop.smx", `plugins\fun\Shop`, "Shop.sp", "shop"} {
			if got := apptest.Call[server.Reply](app, "dump_state", args{"plugin": name}); !got.OK || string(got.Data) != `{"credits":"7"}` {
				t.Errorf("%s gives %+v", name, got)
			}
		}
		if got := apptest.Call[server.Reply](app, "dump_state", args{"plugin": "shpo"}); got.OK || !strings.Contains(got.Error, "not running") {
			t.Errorf("a misspelt name gives %+v", got)
		}
	})
}
