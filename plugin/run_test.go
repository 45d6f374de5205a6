package plugin_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

var runs = map[string]func(*testing.T, *rig){
	"a restart": func(t *testing.T, r *rig) {
		sameRun := got(r.link.MarkRun(t.Context()))(t)
		r.Console("changelevel cp_badlands")
		r.awaitCarrier(r.via)
		if !got(sameRun(t.Context()))(t) {
			t.Error("a map change is taken for a restart")
		}
		r.Kill()
		r.restart()
		r.awaitCarrier(r.via)
		if got(sameRun(t.Context()))(t) {
			t.Error("the restart was missed")
		}
	},
	"a restart without the bridge": func(t *testing.T, r *rig) {
		if r.via != plugin.ViaRCON {
			t.Skip("the socket needs the bridge")
		}
		r.Console("sm plugins unload mcp_bridge")
		sameRun := got(r.link.MarkRun(t.Context()))(t)
		if !got(sameRun(t.Context()))(t) {
			t.Error("an unbroken connection is taken for a restart")
		}
		r.Kill()
		r.restart()
		r.Console("sm plugins unload mcp_bridge")
		r.awaitCarrier(r.via)
		if got(sameRun(t.Context()))(t) {
			t.Error("the restart was missed")
		}
	},
}

func TestMarkRun(t *testing.T) { runSuite(t, runs, simulate, socketOnly, rconOnly) }

func TestLiveMarkRun(t *testing.T) { runSuite(t, runs, liveRig, socketOnly, rconOnly) }
