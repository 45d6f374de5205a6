package plugin_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func bridgeWithoutSocket(t *testing.T) *plugintest.Live {
	t.Parallel()
	plugintest.RequireMock(t)
	live := plugintest.StartLive(t, plugintest.LiveOptions{})
	live.InstallBridge(plugin.Sources(), nil)
	stopFrames(live)
	return live
}

// stopFrames gives each command a budget of its own, so that none is put off.
func stopFrames(live *plugintest.Live) {
	live.Console("mock_frames 0")
	time.Sleep(60 * time.Millisecond) // longer than the plugin takes a frame to be
}

func rpcCommands(nonce string, message []byte) (commands []string) {
	text := []byte(base64.RawURLEncoding.EncodeToString(message))
	for chunk := range slices.Chunk(text, 440) {
		commands = append(commands, fmt.Sprintf("mcp_bridge_rpc %s %d %d %s", nonce, 440*len(commands), len(text), chunk))
	}
	return commands
}

func TestLiveBridgeAnswersCommandsWithoutFrames(t *testing.T) {
	live := bridgeWithoutSocket(t)
	live.Console("mock_hibernate 1")
	padding := strings.Repeat("~", 8192-len(intentText("7", "ping", `{"a":""}`)))
	commands := rpcCommands("abcdefgh", intentText("7", "ping", `{"a":"`+padding+`"}`))
	last := commands[len(commands)-1]
	for _, command := range commands[:len(commands)-1] {
		if printed := live.Console(command); printed != "" {
			t.Fatalf("a chunk printed %q", printed)
		}
	}
	printed := live.Console(last)
	for _, want := range []string{`<abcdefgh>={"id":"7","type":"result"`, `"hibernating":true`, `"socket":"unavailable"`, "}}$\n<abcdefgh>.done$\n"} {
		wantWords(t, printed, want)
	}
	wantWords(t, live.Console(last), "out of order")
	wantWords(t, live.Console("mcp_bridge_status"), "no socket extension")
}

func TestLiveBridgeRefusesBadCommands(t *testing.T) {
	live := bridgeWithoutSocket(t)
	for command, want := range map[string]string{
		"mcp_bridge_rpc":                      "Usage:",
		"mcp_bridge_rpc short 0 4 AAAA":       "Usage:",
		"mcp_bridge_rpc abcdefgh 0 10924 e30": "<abcdefgh>!The message is over the limit of 8192 bytes$",
		"mcp_bridge_rpc abcdefgh 400 900 e30": "out of order",
		"mcp_bridge_rpc abcdefgh -4 900 e30":  "out of order",
		"mcp_bridge_rpc abcdefgh 0 2 e30":     "base64url",
		"mcp_bridge_rpc abcdefgh 0 4 e30=":    "base64url",
		"mcp_bridge_rpc abcdefgh 0 4 AAAA":    "base64url",
		"mcp_bridge_rpc abcdefgh 0 3 e30":     "no readable id",
		"mcp_bridge_more abcdefgh":            "<abcdefgh>!No reply is waiting",

		rpcCommands("abcdefgh", intentText("1", "console", `{"command":"quit"}`))[0]: "needs the socket",
	} {
		wantWords(t, live.Console(command), want)
	}
}

func TestLiveBridgeCommandsAreNotForPlayers(t *testing.T) {
	live := bridgeWithoutSocket(t)
	userID := live.Join(1, 2, "Player")
	live.Console("mock_messages")
	for _, command := range []string{
		rpcCommands("abcdefgh", intentText("1", "ping", "{}"))[0], "mcp_bridge_more abcdefgh", "mcp_bridge_poll abcdefgh 0 0",
		"mcp_bridge_status", "mcp_bridge_reconnect",
	} {
		printed := live.Console(fmt.Sprint("mock_clientcmd ", userID, " ", command)) + live.Console("mock_messages")
		if strings.Contains(printed, "<abcdefgh>") || strings.Contains(printed, "[MCP]") {
			t.Errorf("a player ran %s:\n%s", command, printed)
		}
	}
}

func TestLiveBridgePollKeepsEventsUntilAcknowledged(t *testing.T) {
	live := bridgeWithoutSocket(t)
	poll := func(boot string, seq int) string {
		return live.Console(fmt.Sprint("mcp_bridge_poll abcdefgh ", boot, " ", seq))
	}
	if printed := poll("0", 0); printed != "" {
		t.Errorf("an empty poll printed %q", printed)
	}
	live.Console("mock_event teamplay_round_start")
	first := poll("0", 0)
	text, _, _ := strings.Cut(strings.TrimPrefix(first, "<abcdefgh>="), "$\n")
	boot := decodeAs[struct{ Boot string }](t, []byte(text)).Boot

	for _, again := range []string{poll("0123456789abcdef", 1), poll(boot, 0), poll(boot, 2)} {
		if !strings.Contains(again, `"boot":"`+boot+`","seq":1,`) {
			t.Errorf("got %q, want %q again", again, first)
		}
	}
	if printed := poll(boot, 1) + poll("0", 0); printed != "" {
		t.Errorf("an acknowledged event came again: %q", printed)
	}
}

func TestLiveBridgePutsOffIntentsPastTheBudget(t *testing.T) {
	live := bridgeWithoutSocket(t)
	live.Install("driver", intentDriver)
	live.Load("driver")
	live.Console("mock_frames 1")
	command := rpcCommands("abcdefgh", intentText("1", "ping", "{}"))[0]
	until(t, "the last of many pings in one frame is put off", func() bool {
		return strings.HasSuffix(live.Console(fmt.Sprintf("drive 200 %q", command)), "<abcdefgh>.more$\n")
	})
	until(t, "it is answered", func() bool { return strings.Contains(live.Console("mcp_bridge_more abcdefgh"), `"pong":true`) })
}

func TestLiveBridgeSkipsOnlyWhatItHasNotBegun(t *testing.T) {
	t.Parallel()
	h := connectToBridge(t)
	replyData[any](t, h.call("ping", "{}"))
	stopFrames(h.Live)
	for _, id := range []string{"2", "3", "4"} {
		h.write(intentFrame(id, "ping", "{}"))
	}
	for payload, want := range map[string]string{
		`{"connection":"wire","first":1,"last":4}`:    "may have been begun",
		`{"connection":"other","first":4,"last":4}`:   "may have been begun",
		`{"connection":"wire","first":2,"last":9999}`: "must span 1 to 4096",
		`{"connection":"wire","first":2,"last":3}`:    `"ok":true`,
	} {
		wantWords(t, h.Console(rpcCommands("abcdefgh", intentText("1", "withdraw", payload))[0]), want)
	}
	h.Console("mock_frames 1")
	if id, _ := h.result(); id != "4" {
		t.Errorf("intent %s ran", id)
	}
}

func TestLiveBridgeForgetsTheOldestUnfinishedExchange(t *testing.T) {
	live := bridgeWithoutSocket(t)
	for i := range 9 {
		command := rpcCommands(fmt.Sprint("abcdefg", i), intentText("1", "reproduce", `{"scenario":"force_round_start"}`))[0]
		wantWords(t, live.Console(command), ".wait$")
	}
	wantWords(t, live.Console("mcp_bridge_more abcdefg0"), "No reply is waiting")
	wantWords(t, live.Console("mcp_bridge_more abcdefg1"), "<abcdefg1>.")
}
