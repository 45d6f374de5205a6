package plugins_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
)

func TestLiveLoadLockLosesNoPlugin(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		smx := app.Apply(apptest.Versioned("kept", ""), args{}).Compile.SMXPath
		previous := apptest.FileText(t, smx)
		app.PutSource("shop.sp", apptest.Versioned("2", ""))
		game.Console("sm plugins load_lock")
		defer game.Console("sm plugins load_unlock")

		for tool, input := range map[string]args{"apply_plugin": {"source": "shop.sp"}, "reload_plugin": {"name": "shop"}} {
			if got := apptest.Call[plugins.Change](app, tool, input); got.OK || !strings.Contains(got.Error, "load_unlock") {
				t.Errorf("%s gives %+v", tool, got)
			}
			expectRunning(app, "shop.smx", "kept")
			app.FileIs(smx, previous)
		}
	})
}

func TestLiveARestartDuringTheWatchRollsBack(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Live(t, via)
		app.Apply(apptest.Versioned("1", ""), args{})
		app.PutSource("shop.sp", apptest.Versioned("2", `CreateTimer(0.5, Later);`)+`void Later(Handle timer) { PrintToServer("watched"); }`)
		var result json.RawMessage
		var err error
		var applying sync.WaitGroup
		applying.Go(func() { result, err = app.Try("apply_plugin", args{"source": "shop.sp", "watchMs": 6000}) })
		game.WaitForOutput("watched")
		game.Kill()
		game.Restart()
		applying.Wait()

		// On a slow machine the game is still down when the watch ends, and the rollback follows later.
		if outcome := fmt.Sprint(string(result), err); !strings.Contains(outcome, "taken back") &&
			(!strings.HasPrefix(outcome, `{"ok":false`) || !strings.Contains(outcome, "restarted") || !strings.Contains(outcome, `"rolledBack":true`)) {
			t.Errorf("the outcome is %s", outcome)
		}
		app.AwaitCarrier(via)
		apptest.Eventually(t, "the previous build runs", func() bool { return app.Listed("shop.smx").Version == "1" })
	})
}
