package plugin_test

import (
	"testing"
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
}

var runsWithoutTheBridge = map[string]func(*testing.T, *rig){
	"a restart": func(t *testing.T, r *rig) {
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

func TestMarkRunWithoutTheBridge(t *testing.T) { runSuite(t, runsWithoutTheBridge, simulate, rconOnly) }

func TestLiveMarkRunWithoutTheBridge(t *testing.T) {
	runSuite(t, runsWithoutTheBridge, liveRig, rconOnly)
}

func TestLiveMarkRun(t *testing.T) { runSuite(t, runs, liveRig, socketOnly, rconOnly) }
