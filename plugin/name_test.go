package plugin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

func ExampleParseName() {
	name, _ := plugin.ParseName(`addons\sourcemod\plugins\fun\Hats.SMX`)
	fmt.Println(name, name.Stem())
	// Output: fun/Hats.smx Hats
}

func TestEverySpellingGivesOneName(t *testing.T) {
	for want, spellings := range map[plugin.Name][]string{
		"basechat.smx": {
			"basechat", "basechat.smx", "basechat.sp", "basechat.SMX", "basechat.Sp", " basechat\n", "./basechat",
			"plugins/basechat.smx", "sourcemod/plugins/basechat", "addons/sourcemod/plugins/basechat.smx",
			"tf/addons/sourcemod3/plugins/basechat", `C:\srcds\tf\Addons\SourceMod\Plugins\basechat.smx`,
			"/home/tf2/tf/addons/sourcemod/plugins/basechat.smx", "scripting/basechat.sp", "addons/sourcemod/scripting/chat/basechat.sp",
		},
		"fun/[TF2] Hats (v2).smx": {"fun/[TF2] Hats (v2)", `fun\[TF2] Hats (v2).sp`, "plugins/fun//[TF2] Hats (v2).smx"},
		"shop-1.2.smx":            {"shop-1.2", "shop-1.2.sp"},
		"shop.sp.smx":             {"shop.sp.smx"},
		"plugins.smx":             {"plugins", "plugins/plugins.smx"},
		"plugins/nested.smx":      {"plugins/plugins/nested", "addons/sourcemod/plugins/plugins/nested.smx"},
		"fun/plugins/x.smx":       {"fun/plugins/x"},
	} {
		for _, spelling := range spellings {
			if name, err := plugin.ParseName(spelling); name != want || err != nil {
				t.Errorf("%q gives %q and %v, want %q", spelling, name, err, want)
			}
		}
	}
}

func TestWhatCannotNameAPluginIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"": "empty", " ": "empty", ".smx": "empty", "fun/.sp": "empty", "fun/": "folder",
		"../x": "plugins folder", "a..b": "plugins folder", "/etc/x.smx": "plugins folder", `C:\x.smx`: "plugins folder",
		"a;quit": "semicolon", `a"b`: "double quote", "a\nquit": "newline", "a\x00": "control character",
		strings.Repeat("a", 252): "255 bytes",
	} {
		_, err := plugin.ParseName(text)
		wantError(t, err, plugin.ErrInvalid, cause)
	}
}

func TestANameMatchesWhatSourceModWrites(t *testing.T) {
	for _, c := range []struct {
		name plugin.Name
		file string
		want bool
	}{
		{"hats.smx", "hats.smx", true}, {"hats.smx", `fun\Hats.smx`, true}, {"fun/hats.smx", "disabled/fun/hats.smx", true},
		{"hats.smx", "chats.smx", false}, {"fun/hats.smx", "hats.smx", false}, {"hats.smx", "", false}, {"", "", false},
	} {
		if got := c.name.Matches(c.file); got != c.want {
			t.Errorf("%q matches %q: %v", c.name, c.file, got)
		}
	}
}
