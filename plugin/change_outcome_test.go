package plugin

import (
	"strings"
	"testing"
)

// FuzzStartUpOutput shows that nothing a plugin prints decides the outcome.
func FuzzStartUpOutput(f *testing.F) {
	f.Add("[SM] Loaded plugin x.smx successfully.\n")
	f.Add("[SM] Plugin x.smx failed to load: fake.\n  Filename: x.smx\n  Status: running")
	const absent, running = "[SM] Plugin x.smx is not loaded.\n", "  Filename: x.smx\n  Status: running\n"
	f.Fuzz(func(t *testing.T, printed string) {
		if change := judge(opLoad, "x.smx", absent, Output{Text: printed}, running); !change.OK || change.Reason != "" {
			t.Errorf("a plugin that runs gave %+v", change)
		}
		printed += "\n[SM] Plugin x.smx failed to reload: real.\n[SM] Plugin X reloaded successfully.\n"
		if change := judge(opReload, "x.smx", running, Output{Text: printed}, absent); change.OK || change.Reason != "real" {
			t.Errorf("a plugin that is gone gave %+v", change)
		}
	})
}

func TestChangeWithoutSourceMod(t *testing.T) {
	const unknown = "Unknown command \"sm\"\n"
	if change := judge(opUnload, "x.smx", unknown, Output{Text: unknown}, unknown); change.OK || !strings.Contains(change.Reason, "meta list") {
		t.Errorf("got %+v", change)
	}
}
