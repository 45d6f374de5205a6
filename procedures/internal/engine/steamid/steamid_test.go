package steamid

import "testing"

var spellings = map[string]ID{
	"[U:1:22202]":       22202,
	" u:1:22202 ":       22202,
	"STEAM_0:0:11101":   22202,
	"steam_1:1:11101":   22203,
	"76561197960287930": 22202,
	"[U:1:4294967295]":  4294967295,

	"https://steamcommunity.com/profiles/76561197960287930":           22202,
	"www.steamcommunity.com/profiles/76561197960287930/games?tab=all": 22202,
	"http://steamcommunity.com/profiles/%5BU%3A1%3A22202%5D/":         22202,

	"https://steamcommunity.com/id/76561197960287930":        0,
	"https://steamcommunity.com/profiles/765611979602879301": 0,

	"[U:1:0]":           0,
	"[U:1:4294967296]":  0,
	"76560000000000000": 0,
	"[U:1:5] [U:1:6]":   0,
	"[U:1:5]; quit":     0,
	"BOT":               0,
	"":                  0,
}

func TestParse(t *testing.T) {
	for text, want := range spellings {
		if got, ok := Parse(text); got != want || ok != (want != 0) {
			t.Errorf("Parse(%q) = %d, %t; want %d", text, got, ok, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, ok := Parse(text)
		if ok != (id != 0) || ok && !id.MayBeIn([]byte(text)) {
			t.Fatalf("Parse(%q) = %d, %t", text, id, ok)
		}
		for _, spelt := range []string{id.String(), id.Steam2()} {
			if again, _ := Parse(spelt); again != id {
				t.Errorf("%q is %d, and %s is %d", text, id, spelt, again)
			}
		}
	})
}
