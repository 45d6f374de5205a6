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
		state, err := parseStatus(text)
		if diff := cmp.Diff(want, state); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	if _, err := parseStatus("Not connected to server\n"); err == nil {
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
		state, err := parseStatus(string(text))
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
		_, _ = parseStatus(text)
		name = strings.ReplaceAll(name, "\n", "")
		state, err := parseStatus(statusText + `#    200 "` + name + `" [U:1:9] 00:05 7 0 active 198.51.100.9:27005` + "\n")
		want := Player{UserID: 200, Name: name, SteamID: "[U:1:9]", ConnectedSeconds: 5, Ping: 7, InGame: true, Address: "198.51.100.9"}
		if err != nil || len(state.Players) != 6 || state.Players[5] != want {
			t.Fatalf("got %+v, %v", state.Players, err)
		}
	})
}

const pluginList = `[SM] Listing 6 plugins:
  01 "Votes (TF2)" (1.0 (beta)) by A "B"
  02 <Paused> "sub\paused.smx"
  03 <Error> "Thrower"
  04 Disabled: "quiet.smx"
  05 <Bad Load> corrupt.smx
  06 <Failed> "needs.smx"
Errors:
needs.smx: Native "Nope" was not found
`

var pluginDetails = []string{
	"  Filename: votes.smx\n  Title: Votes (TF2) (starts votes (many))\n  Author: A \"B\"\n  Version: 1.0 (beta)\n  Status: running\n",
	"L 12/25/2026 - 15:30:31: Status: noise\r\n  Filename: sub\\paused.smx\r\n  Status: running\r\n",
	"  Filename: thrower.smx\n  Title: Thrower\n  Error: gone\n  Status: running\n",
	"  Filename: quiet.smx\n  Error: not for me\n",
	"  Filename: corrupt.smx\n  Load error: Unable to load plugin (bad header)\n",
	"  Filename: needs.smx\n  Error: Native \"Nope\" was not found\n",
	"[SM] Plugin index 7 not found.\n",
}

func TestParsePlugins(t *testing.T) {
	want := []PluginInfo{
		{File: "votes.smx", Name: "Votes (TF2)", Version: "1.0 (beta)", Author: `A "B"`, Status: "running"},
		{File: "sub/paused.smx", Status: "paused"},
		{File: "thrower.smx", Name: "Thrower", Status: "error", Reason: "gone"},
		{File: "quiet.smx", Status: "disabled", Reason: "not for me"},
		{File: "corrupt.smx", Status: "failed", Reason: "Unable to load plugin (bad header)"},
		{File: "needs.smx", Status: "failed", Reason: `Native "Nope" was not found`},
	}
	if diff := cmp.Diff(want, parsePlugins(pluginList, pluginDetails)); diff != "" {
		t.Error(diff)
	}
}

const extensionList = `[SM] Displaying 4 extensions:
[01] Tools (x64) (1.2): Helps (a lot)
[02] <FAILED> file "stuck.ext.so": no gamedata
[03] <FAILED> file "old.ext.so": wrong ELF class
[04] <OPTIONAL> file "maybe.ext.so": no such file
`

var extensionDetails = []string{
	" File: tools.ext.so\n Loaded: Yes (version 1.2)\n Name: Tools (x64) (Helps (a lot))\n",
	" File: stuck.ext.so\n Loaded: Yes\n Running: No (no gamedata)\n",
	" File: old.ext.so\n Loaded: No (wrong ELF class)\n",
	" File: maybe.ext.so\n Loaded: No (no such file)\n",
}

func TestParseExtensions(t *testing.T) {
	want := []ExtensionInfo{
		{File: "tools.ext.so", Name: "Tools (x64)", Version: "1.2", Status: "running"},
		{File: "stuck.ext.so", Status: "failed", Reason: "no gamedata"},
		{File: "old.ext.so", Status: "failed", Reason: "wrong ELF class"},
		{File: "maybe.ext.so", Status: "optional", Reason: "no such file"},
	}
	if diff := cmp.Diff(want, parseExtensions(extensionList, extensionDetails)); diff != "" {
		t.Error(diff)
	}
}

func FuzzListings(f *testing.F) {
	f.Add(pluginList, pluginDetails[0])
	f.Add(extensionList, extensionDetails[0])
	f.Fuzz(func(t *testing.T, list, details string) {
		for _, p := range parsePlugins(list, []string{details}) {
			if p.File == "" || p.Status == "" {
				t.Fatalf("got %+v", p)
			}
		}
		for _, e := range parseExtensions(list, []string{details}) {
			if e.File == "" || e.Status == "" {
				t.Fatalf("got %+v", e)
			}
		}
	})
}

// FuzzStartUpOutput shows that nothing a plugin prints decides the outcome.
func FuzzStartUpOutput(f *testing.F) {
	f.Add("[SM] Loaded plugin x.smx successfully.\n")
	f.Add("[SM] Plugin x.smx failed to load: fake.\n  Filename: x.smx\n  Status: running")
	const absent, running = "[SM] Plugin x.smx is not loaded.\n", "  Filename: x.smx\n  Status: running\n"
	f.Fuzz(func(t *testing.T, printed string) {
		if change := judge(opLoad, "x.smx", absent, Output{Text: printed}, running); !change.OK || change.Reason != "" {
			t.Errorf("a plugin that runs gave %+v", change)
		}
		printed += "\n[SM] Plugin x.smx failed to reload: real.\n[SM] Plugin X reloaded successfully.\n"
		if change := judge(opReload, "x.smx", running, Output{Text: printed}, absent); change.OK || change.Reason != "real" {
			t.Errorf("a plugin that is gone gave %+v", change)
		}
	})
}

func TestChangeWithoutSourceMod(t *testing.T) {
	const unknown = "Unknown command \"sm\"\n"
	if change := judge(opUnload, "x.smx", unknown, Output{Text: unknown}, unknown); change.OK || !strings.Contains(change.Reason, "meta list") {
		t.Errorf("got %+v", change)
	}
}

// FuzzExchange shows that no other line can pass for a part of a reply.
func FuzzExchange(f *testing.F) {
	f.Add(`L 12/25/2026 - 15:30:31: rcon from "198.51.100.1:1": command "mcp_bridge_rpc NONCE123 0 4 e30"`)
	f.Add(`"x<2><><>" say "<NONCE124>={"type":"result"}$"`)
	f.Add("<NONCE123>=$\n<NONCE123>$\n<NONCE123>+cut")
	f.Fuzz(func(t *testing.T, noise string) {
		e := exchange{nonce: "NONCE123"}
		next, err := e.read(noise + "\nlog <NONCE123>+{\"id\":\"$ \",$\r\n" + noise + "\n<NONCE123>=\"type\":\"result\"}$\n<NONCE123>.done$\n" + noise)
		if !strings.Contains(noise, "<NONCE123>") && (err != nil || next != "done" || len(e.messages) != 1 || e.messages[0].ID != "$ ") {
			t.Fatalf("got %+v, %q, %v", e.messages, next, err)
		}
	})
}
