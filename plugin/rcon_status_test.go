package plugin

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const statusText = `hostname: map : not_this
map     : cp_well at: 0 x, 0 y, 0 z
players : 4 humans, 1 bots (25 max)
# userid name                uniqueid            connected ping loss state  adr
#      2 "SourceTV"          BOT                                     active
#     14 "x" BOT active" [U:1:5]     1:02:03    66    0 active 198.51.100.1:27005
L 12/25/2026 - 15:30:31: "x<14><[U:1:5]><Red>" say "# 9 "ghost" BOT active"
#     15 "" [U:1:1] 00:01 5 0 active"  [U:1:6] 00:09   120   3 spawning 198.51.100.2:27005
#    116 ""                  STEAM_ID_PENDING    00:02      999    0 connecting
# 17 4 "slot and rate" STEAM_1:0:3 10:00 30 0 active 196608 198.51.100.4:27005
`

func TestParseStatus(t *testing.T) {
	want := State{Map: "cp_well", MaxPlayers: 25, Humans: 4, Bots: 1, FromStatus: true, Via: ViaRCON, Players: []Player{
		{UserID: 2, Name: "SourceTV", SteamID: "BOT", Bot: true, InGame: true},
		{UserID: 14, Name: `x" BOT active`, SteamID: "[U:1:5]", ConnectedSeconds: 3723, Ping: 66, InGame: true, Address: "198.51.100.1"},
		{UserID: 15, Name: `" [U:1:1] 00:01 5 0 active`, SteamID: "[U:1:6]", ConnectedSeconds: 9, Ping: 120, Address: "198.51.100.2"},
		{UserID: 116, ConnectedSeconds: 2, Ping: 999},
		{UserID: 17, Name: "slot and rate", SteamID: "STEAM_1:0:3", ConnectedSeconds: 600, Ping: 30, InGame: true, Address: "198.51.100.4"},
	}}
	for _, text := range []string{statusText, strings.ReplaceAll(statusText, "\n", "\r\n")} {
		state, err := ParseStatus(text)
		if diff := cmp.Diff(want, state); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	if _, err := ParseStatus("Not connected to server\n"); err == nil {
		t.Error("a server with no map has a state")
	}
}

func TestParseStatusSamples(t *testing.T) {
	for name, want := range map[string]Player{
		"status_tf2_docker.txt":    {UserID: 4, Name: "Player. long name 1", SteamID: "[U:1:100000003]", ConnectedSeconds: 33, Ping: 165, InGame: true},
		"status_tf2_hidden_ip.txt": {UserID: 114, Name: "Player Bb", SteamID: "[U:1:10000002]", ConnectedSeconds: 2413, Ping: 83, InGame: true, Address: "198.51.100.6"},
	} {
		text, err := os.ReadFile("../../shared/samples/console/" + name)
		if err != nil {
			t.Skipf("needs the samples of console output: %v", err)
		}
		state, err := ParseStatus(string(text))
		if err != nil || !state.Players[0].Bot || state.Players[len(state.Players)-1] != want {
			t.Errorf("%s: %+v, %v", name, state, err)
		}
	}
}

// FuzzStatus also shows that no name changes how the rest of its row is read.
func FuzzStatus(f *testing.F) {
	f.Add(statusText, `a" BOT active`)
	f.Add("map : x\nplayers : 1 humans, 0 bots (9", `" [U:1:1] 0:1 5 0 active 1:1"`)
	f.Fuzz(func(t *testing.T, text, name string) {
		_, _ = ParseStatus(text)
		name = strings.ReplaceAll(name, "\n", "")
		state, err := ParseStatus(statusText + `#    200 "` + name + `" [U:1:9] 00:05 7 0 active 198.51.100.9:27005` + "\n")
		want := Player{UserID: 200, Name: name, SteamID: "[U:1:9]", ConnectedSeconds: 5, Ping: 7, InGame: true, Address: "198.51.100.9"}
		if err != nil || len(state.Players) != 6 || state.Players[5] != want {
			t.Fatalf("got %+v, %v", state.Players, err)
		}
	})
}

func TestStatusHeaders(t *testing.T) {
	const rows = "#  2 \"Bot\" BOT active\r\n#  3 \"Ann\" STEAM_1:0:501 00:09 50 0 active 198.51.100.2:27005\r\n"
	for header, want := range map[string][3]int{
		"players : 0 (24 max)\n":                                           {0, 0, 24},
		"players : 2 (24 max)\r\n" + rows:                                  {1, 1, 24},
		"players : 1 human, 1 bot (16/0 max) (not hibernating)\r\n" + rows: {1, 1, 16},
	} {
		state, err := ParseStatus("map     : cp_well at: 0 x, 0 y, 0 z\n" + header)
		if got := [3]int{state.Humans, state.Bots, state.MaxPlayers}; err != nil || got != want || state.Doubt != "" {
			t.Errorf("%q gave %+v, %v", header, state, err)
		}
	}
}

// FuzzStatusName shows that no name changes who is listed without raising a doubt.
func FuzzStatusName(f *testing.F) {
	for _, name := range []string{"Ann", "a\nb", "\n# 10 \"x", "\" BOT active\n# 10 \"x", "\" [U:1:9] active\n", "\" [U:1:9] active\r\nL "} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		state, err := ParseStatus("map : cp_well\nplayers : 2 humans, 0 bots (24 max)\n" +
			"#  5 \"" + name + "\" [U:1:7] 00:09 50 0 active 198.51.100.7:27005\n" +
			"# 10 \"Bob\" [U:1:9] 00:09 50 0 active 198.51.100.9:27005\n")
		want := []Player{
			{UserID: 5, Name: name, SteamID: "[U:1:7]", ConnectedSeconds: 9, Ping: 50, InGame: true, Address: "198.51.100.7"},
			{UserID: 10, Name: "Bob", SteamID: "[U:1:9]", ConnectedSeconds: 9, Ping: 50, InGame: true, Address: "198.51.100.9"},
		}
		imitates := statusRowStart.MatchString("x" + name + `"`)
		if diff := cmp.Diff(want, state.Players); err != nil || diff != "" && !imitates || imitates != (state.Doubt != "") {
			t.Errorf("%q: %v, the doubt %q\n%s", name, err, state.Doubt, diff)
		}
	})
}
