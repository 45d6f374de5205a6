package moderation

import "testing"

func TestNormalSteamID(t *testing.T) {
	for text, want := range map[string]string{
		"[U:1:22202]":       "[U:1:22202]",
		" u:1:22202 ":       "[U:1:22202]",
		"STEAM_0:0:11101":   "[U:1:22202]",
		"STEAM_1:1:11101":   "[U:1:22203]",
		"76561197960287930": "[U:1:22202]",
		"[U:1:0]":           "",
		"[U:1:4294967296]":  "",
		"76560000000000000": "",
		"[U:1:5] [U:1:6]":   "",
		"BOT":               "",
	} {
		if got, err := normalSteamID(text); got != want || (err == nil) != (want != "") {
			t.Errorf("normalSteamID(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}
