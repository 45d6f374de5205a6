package pluginfile

import "testing"

func TestIs(t *testing.T) {
	for file, want := range map[string]bool{"hats.smx": true, "fun/hats.smx": true, "hats.smx.bak": false, "hats.sp": false, "disabled/mcp_scratch_a.smx": false} {
		if Is(file) != want {
			t.Errorf("Is(%q) is not %t", file, want)
		}
	}
}
