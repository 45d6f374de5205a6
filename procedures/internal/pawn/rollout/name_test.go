package rollout

import (
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

func TestEverySpellingFindsThePlugin(t *testing.T) {
	m := newMachine(t)
	for _, file := range []string{"fun/hats.smx", "disabled/off.smx", "Twin.smx"} {
		m.put("plugins/"+file, "")
	}
	r := m.start()
	listed := []plugin.PluginInfo{{File: "shop.smx"}, {File: "a/shop.smx"}, {File: "a/once.smx"}, {File: "a/twice.smx"}, {File: "b/twice.smx"}, {File: "twin.smx"}}
	for text, want := range map[string]string{
		"shop.sp": "shop.smx", "SHOP": "shop.smx", "Once": "a/once.smx", `addons\sourcemod\plugins\a\shop.smx`: "a/shop.smx",
		m.dir + "/plugins/fun/hats.smx": "fun/hats.smx", "hats": "fun/hats.smx", "off": "off.smx", "Twin": "Twin.smx",
		"twice": "could be any of a/twice.smx, b/twice.smx",
	} {
		name, err := r.parse(text)
		m.must(err)
		if got, err := r.identify(t.Context(), name, listed); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s means %q, %v; want %s", text, got, err, want)
		}
	}
}
