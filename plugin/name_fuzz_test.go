package plugin_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

func FuzzParseName(f *testing.F) {
	for _, seed := range []string{"basechat", `addons\sourcemod\plugins\fun\[TF2] Hats.smx`, "scripting/shop/shop.sp", "../a", "a;quit", "C:/a.smx"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, err := plugin.ParseName(text)
		if err != nil {
			if !errors.Is(err, plugin.ErrInvalid) {
				t.Fatal(err)
			}
			return
		}
		file := string(name)
		if _, err := plugin.Quote(file); err != nil || !strings.HasSuffix(file, ".smx") || strings.ContainsAny(file, `;\`) || strings.Contains(file, "..") || file[0] == '/' || !name.Matches(file) {
			t.Errorf("%q names %q (%v)", text, name, err)
		}
	})
}
