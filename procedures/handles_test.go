package procedures_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
)

func TestLiveASampleOfManyHandlesIsAProblem(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		game.Install("leaky", apptest.OnStart("for (int i = 0; i < 60000; i++) { new DataPack(); }"))
		game.Load("leaky")
		if err := app.DefaultServer().Handles.Sample(t.Context()); err != nil {
			t.Fatal(err)
		}
		isTold := func() bool {
			return strings.Contains(string(apptest.Call[json.RawMessage](app, "bridge_status", nil)), "handles_many")
		}
		if !isTold() {
			t.Error("bridge_status does not tell of them")
		}
		if game.Console("sm plugins unload leaky"); isTold() {
			t.Error("bridge_status still tells of them")
		}
	})
}
