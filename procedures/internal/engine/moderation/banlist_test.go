package moderation

import (
	"slices"
	"strings"
	"testing"
)

const strayedList = "L 12/29/2026 - 10:00:00: rcon from \"127.0.0.1:1\": command \"listid\"\r\nID filter list: 2 entries\r\n" +
	"1 [U:1:7] : permanent\r\n1 [U:1:666] : permanent\r\nAnn: 2 [U:1:9] : permanent\r\n2 STEAM_1:0:4 : 30.000 min\r\n3 [U:1:667] : permanent\r\n"

func TestParseEngineList(t *testing.T) {
	for _, c := range []struct {
		text, kind string
		want       []EngineBan
		promised   int
		headed     bool
	}{
		{strayedList, "ID", []EngineBan{{"[U:1:7]", 0}, {"STEAM_1:0:4", 30}}, 2, true},
		{"IP filter list: 1 entry\n1  10.  0. 13.  7 : 2.500 min\n", "IP", []EngineBan{{"10.0.13.7", 2.5}}, 1, true},
		{"ID filter list: empty\n", "ID", nil, 0, true},
		{"ID filter list: 1 entry\n1 [U:1:7] for ever\n", "ID", nil, 1, true},
		{strayedList, "IP", nil, 0, false},
	} {
		if got, promised, headed := parseEngineList(c.text, c.kind); !slices.Equal(got, c.want) || promised != c.promised || headed != c.headed {
			t.Errorf("%q gives %v, %d, %t", c.text, got, promised, headed)
		}
	}
}

func FuzzParseEngineList(f *testing.F) {
	f.Add(strayedList)
	f.Fuzz(func(t *testing.T, text string) {
		bans, promised, _ := parseEngineList(text, "ID")
		if len(bans) > promised || slices.ContainsFunc(bans, func(b EngineBan) bool { return b.Minutes < 0 || strings.ContainsAny(b.Target, " \n") }) {
			t.Errorf("%d are promised, and these are read: %+v", promised, bans)
		}
	})
}
