package keyvalues

import (
	"reflect"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

func FuzzCheck(f *testing.F) {
	f.Add("\"Phrases\"\n{\n\t\"Hi\"\n\t{\n\t\t\"#format\" \"{1:s},{2:d}\"\n\t\t\"en\" \"Hi {1}\\n\" // a\n\t}\n}\n")
	f.Add("#base \"a.cfg\"\nShop\n{\n\t/* b */ price 3 [$WIN32]\n\t\"open\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"configs/core.cfg", "translations/a.phrases.txt", "configs/shop.cfg"} {
			fault := Check(file, []byte(text))
			if fault != nil && (fault.Reason == "" || fault.Line < 1 || fault.Line > 1+strings.Count(text, "\n")) {
				t.Errorf("as %s: %v", file, fault)
			}
			if strings.HasPrefix(text, textfile.BOM) {
				continue
			}
			if marked := Check(file, []byte(textfile.BOM+text)); !reflect.DeepEqual(marked, fault) {
				t.Errorf("as %s: %v, but with a byte order mark %v", file, fault, marked)
			}
		}
	})
}
