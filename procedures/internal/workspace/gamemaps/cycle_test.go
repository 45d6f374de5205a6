package gamemaps

import (
	"strings"
	"testing"
)

func TestALineOfTheCycle(t *testing.T) {
	installed := Installed{whole: true, byLowerCase: map[string]string{"cp_well": "cp_well", "koth_king": "koth_King", "jump/easy": "jump/easy"}}
	for _, tt := range []struct{ text, name, status, nearest, warning string }{
		{"cp_well", "cp_well", Present, "", ""},
		{"// first\r\n;second\r\n\r\n \tcp_well \r\n", "cp_well", Present, "", ""},
		{"\uFEFF// first\ncp_well\n", "cp_well", Present, "", ""},
		{"\uFEFFcp_well\n", "cp_well", Present, "", "byte order mark"},
		{"cp_well.BSP", "cp_well", Present, "", "adds .bsp"},
		{"cp_well // wet", "cp_well", Present, "", "whole line"},
		{"cp_well//wet", "cp_well", Present, "", "whole line"},
		{`"cp_well"`, "cp_well", Present, "", "whole line"},
		{"koth_king", "koth_king", Present, "", "spelt koth_King"},
		{`jump\easy`, "jump/easy", Present, "", ""},
		{"cp_wel", "cp_wel", Missing, "cp_well", ""},
		{"pl_upward", "pl_upward", Missing, "", ""},
		{"workshop/454118349", "workshop/454118349", Workshop, "", ""},
		{"workshop/cp_glassworks.ugc454118349", "workshop/cp_glassworks.ugc454118349", Workshop, "", ""},
		{"workshop/cp_glassworks", "workshop/cp_glassworks", Missing, "", ""},
		{"rcon_password hunter2", "rcon_password", Missing, "", "whole line"},
	} {
		entries := parseCycle(tt.text)
		if installed.Check(entries); len(entries) != 1 {
			t.Fatalf("%q gives %+v", tt.text, entries)
		}
		got := entries[0]
		if got.Map != tt.name || got.Status != tt.status || got.Nearest != tt.nearest || !strings.Contains(got.Warning, tt.warning) || (got.Warning == "") != (tt.warning == "") {
			t.Errorf("%q gives %+v, want %+v", tt.text, got, tt)
		}
	}
}

func FuzzCycle(f *testing.F) {
	f.Add("\uFEFFcp_well\r\n// no\n\"a\" b\nworkshop/1\n.bsp\n\xff\u00a0")
	f.Fuzz(func(t *testing.T, text string) {
		lines, windows := strings.Split(text, "\n"), parseCycle(strings.ReplaceAll(text, "\n", "\r\n"))
		for i, entry := range parseCycle(text) {
			if !strings.Contains(strings.ReplaceAll(lines[entry.Line-1], `\`, "/"), entry.Map) || windows[i] != entry {
				t.Errorf("line %q gives %+v, and with CRLF %+v", lines[entry.Line-1], entry, windows[i])
			}
		}
	})
}
