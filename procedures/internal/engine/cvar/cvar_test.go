package cvar

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var helpTexts = map[string]Info{
	"\"sv_x\" = \"800\"\n game notify replicated\n - World gravity.\n": {
		Name: "sv_x", Value: "800", Default: "800", Flags: []string{"game", "notify", "replicated"}, Description: "World gravity.",
	},
	"L 01/02/2026 - 03:04:05: rcon from \"a\": command \"help sv_x\"\r\n\"SV_X\" = \"5\" ( def. \"\" ) min. -1.500000 max. 5.000000\r\n": {
		Name: "SV_X", Value: "5", Min: new(-1.5), Max: new(5.0),
	},
	"\"sv_x\" = \"a \"b\" c\" ( def. \"d\" ) max. 1.000000\nL a log line\n - Help\n more\n": {
		Name: "sv_x", Value: `a "b" c`, Default: "d", Max: new(1.0), Description: "Help",
	},
	"\"sv_x\"\n - A command.\n":              {},
	"help:  no cvar or command named sv_x\n": {},
	"\"sv_y\" = \"1\"\n":                     {},
	"Bob: \"sv_x\" = \"1\"\n":                {},
}

func TestParseHelp(t *testing.T) {
	for text, want := range helpTexts {
		got, found := parseHelp("sv_x", text)
		if diff := cmp.Diff(want, got); diff != "" || found != (want.Name != "") {
			t.Errorf("%q: found is %v\n%s", text, found, diff)
		}
	}
}

func TestHoldsAndClamps(t *testing.T) {
	for _, c := range []struct {
		held, asked   string
		holds, clamps bool
	}{
		{"abc", "abc", true, false},
		{"5.000000", "5", true, false},
		{"5.000000", "9", false, true},
		{"0.100000", "-3", false, true},
		{"5.000000", "4", false, false},
		{"3", "9", false, false},
		{"5", "abc", false, false},
	} {
		info := Info{Value: c.held, Min: new(float64(float32(0.1))), Max: new(5.0)}
		if info.Holds(c.asked) != c.holds || info.Clamps(c.asked) != c.clamps {
			t.Errorf("%+v: holds is %v and clamps is %v", c, info.Holds(c.asked), info.Clamps(c.asked))
		}
	}
}

func FuzzParseHelp(f *testing.F) {
	f.Add(`"sv_x" = "1" min. inf max. nan`)
	for text := range helpTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		info, found := parseHelp("sv_x", text)
		if _, err := json.Marshal(info); err != nil || found != strings.EqualFold(info.Name, "sv_x") || !strings.Contains(text, info.Value) {
			t.Errorf("%q gives %+v, %v (%v)", text, info, found, err)
		}
	})
}

func TestHoldsTellsLongNumbersApart(t *testing.T) {
	if info := (Info{Value: "103582791429521412"}); info.Holds("103582791429521413") || !info.Holds("103582791429521412") {
		t.Error("two Steam group ids are taken for one")
	}
}
