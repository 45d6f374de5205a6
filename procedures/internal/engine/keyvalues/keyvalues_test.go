package keyvalues

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	const own, stock, shop = "/sm/configs/shop.cfg", `C:\sm\configs\databases.cfg`, "/sm/translations/shop.phrases.txt"
	phrase := func(body string) string { return "'Phrases'\n{\n'Hi'\n{\n" + body + "}\n}\n" }
	for _, c := range []struct{ file, text, want string }{
		{own, "\uFEFF// x\r\n'a'\r\n{\r\n'k' 'v' // x\r\n}", ""},
		{own, "'a'\n{\n; only SMC has\n/* these\n*/ 'k' two words\n}", ""},
		{own, "#base 'b.cfg'\n'a' { 'k' 'two\nlines' 'dir' 'C:\\' [$WIN32] }", ""},
		{own, "'a'\n{\n'b'\n{\n'k' 'v'\n}\n", "line 2: the section that starts here is never closed"},
		{own, "'a'\n{\n'k'\n'l' 'v'\n'm' 'v'\n}\n", "line 4: a line may hold one key"},
		{own, "'a'\n{\n'k' 'v\n'l' 'v'\n}\n", "misread this file: line 3: a quote is not closed"},
		{own, "'a'\n{\n'b' { 'k' 'v' }\n}\n}\n", "line 5: this } closes no section"},
		{own, "'a'\n'k' 'v'\n}\n", "line 2:"},
		{own, "hostname {EU} Pub\nsv_x 'a\n", ""},
		{"/sm/configs/notes.txt", "Notes\nWrite it so:\n{\n", ""},
		{own, "cp_well\ncp_badlands\n", ""},
		{own, "{\n'json': 1,\n}\n", ""},
		{"/sm/scripting/a.sp", "enum\n{\n", ""},
		{"/sm/translations/readme.txt", "Put your files here.", ""},
		{stock, "'Databases' { 'k' 'v' }", "line 1: a } must not share its line"},
		{"/sm/gamedata/shop.txt", "'Games'\n{\n'k' '" + strings.Repeat("x", 4090) + "'\n}\n", "line 3: the line is longer"},
		{shop, phrase("'#format' '{2:s},{1:.1f}'\n'en' 'Say \\'{1}\\''\n"), ""},
		{shop, phrase("'en' 'Hi'\n'Bye'\n{\n"), "cannot parse this file: line 7: a phrase cannot hold a section"},
		{shop, phrase("'en' 'Hi {1}'\n'#format' '{1:s}'\n"), "line 6: #format must come before"},
		{shop, phrase("'#format' '{1:s},{1:d}'\n"), "line 5: #format must list"},
		{shop, "'Phrases'\n{\n'Hi' 'Hello'\n}", "line 3: a phrase is a section"},
		{shop, "'phrases'\n{\n}", `line 2: every phrase must be in a section named "Phrases"`},
	} {
		got := ""
		if fault := Check(c.file, []byte(strings.ReplaceAll(c.text, "'", `"`))); fault != nil {
			got = fault.String()
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s, holding %.80q, gives %q, want %q", c.file, c.text, got, c.want)
		}
	}
}
