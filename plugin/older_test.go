package plugin_test

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestOlderPlugin(t *testing.T) {
	runSuite(t, map[string]func(*testing.T, *rig){
		"status":              olderStatus,
		"limits":              olderLimits,
		"events and maps":     olderEvents,
		"console":             contractConsole,
		"intents in flight":   contractInFlight,
		"plugin changes":      contractPluginChanges,
		"listings":            contractListings,
		"a reload that fails": olderFailedReload,
	}, func(t testing.TB, c carriers) *rig {
		return simulatedRig(t, c, plugintest.Options{Older: true})
	}, socketOnly)
}

func olderStatus(t *testing.T, r *rig) {
	s := r.awaitCarrier(plugin.ViaSocket)
	if !s.Older || !s.Responsive || string(s.Ping) != `"pong"` || len(s.Problems) != 1 || s.Problems[0].Code != "older_plugin" {
		t.Errorf("the status is %+v", s)
	}
	if reply := got(r.link.Send(t.Context(), plugin.ActionCvarInfo, nil))(t); reply.OK || reply.Error != "Unknown action: cvar_info" {
		t.Errorf("got %+v", reply)
	}
}

func olderLimits(t *testing.T, r *rig) {
	_, err := r.link.Send(t.Context(), plugin.ActionPing, map[string]string{"pad": strings.Repeat("a", 7500)})
	wantError(t, err, plugin.ErrInvalid, "older plugin's limit is 7000")
	r.addPrinter()
	if output := got(r.link.Console(t.Context(), "print 3000 78"))(t); !output.Truncated || len(output.Text) != 4095 {
		t.Errorf("got %d bytes, truncated %v", len(output.Text), output.Truncated)
	}
}

func olderEvents(t *testing.T, r *rig) {
	log := watchEvents(t, r.link)
	userID := r.Join(7, 2, "Ann")
	r.Say(userID, "hi")
	r.Say(userID, "hi")
	if event := log.await(plugin.EventPlayerChat, 2)[1]; event.Boot != "" || event.At.IsZero() {
		t.Errorf("got %+v", event)
	}

	// It drops the link here, and the next call waits for it to come back.
	r.Console("changelevel cp_badlands")
	until(t, "the plugin answers", func() bool {
		state, err := r.link.State(t.Context())
		return err == nil && state.Map == "cp_badlands" && state.Players[0].Name == "Ann"
	})
}

func olderFailedReload(t *testing.T, r *rig) {
	r.sim.FailLoad("basechat.smx", "it broke")
	if change := got(r.link.Reload(t.Context(), "basechat"))(t); change.OK || change.Loaded || change.Reason != "it broke" {
		t.Errorf("got %+v", change)
	}
}
