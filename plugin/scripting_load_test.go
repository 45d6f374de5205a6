package plugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// bridgeHandles counts the handles that the bridge owns.
func bridgeHandles(h *wireHost) int {
	h.t.Helper()
	h.Console("sm_dump_handles handles.txt")
	dump, err := os.ReadFile(filepath.Join(h.GameDir, "handles.txt"))
	h.must(err)
	return strings.Count(string(dump), "mcp_bridge.smx")
}

// intentDriver repeats a command from inside the game, which saves the round trips.
const intentDriver = `
#include <sourcemod>
public void OnPluginStart() { RegServerCmd("drive", Drive); }
Action Drive(int args) {
	char command[512];
	GetCmdArg(2, command, sizeof(command));
	for (int i = GetCmdArgInt(1); i > 0; i--) ServerCommand("%s", command);
	return Plugin_Handled;
}`

func TestLiveBridgeLeaksNoHandle(t *testing.T) {
	if testing.Short() {
		t.Skip("runs 100,000 intents")
	}
	t.Parallel()
	h := connectToBridge(t)
	loadProbe(t, h.Live)
	h.Install("driver", intentDriver)
	h.Load("driver")
	h.Join(1, 2, "Player")

	intents := [][2]string{
		{"ping", "{}"}, {"ping", "{"}, {"nope", "{}"}, {"query_state", "{}"},
		{"console", `{"command":"probe_repeat 0"}`},
		{"cvar_info", `{"name":"sv_gravity"}`},
		{"hook_event", `{"name":"player_hurt","fields":{"a":"int"}}`},
		{"hook_event", `{"name":"nope"}`},
		{"reproduce", `{"scenario":"echo","params":{"a":1}}`},
		{"reproduce", `{"scenario":"echo","params":{"fail":"x"}}`},
		{"dump_plugin_state", `{"plugin":"probe"}`},
		{"list_plugins", "{}"},
		{"complete", `{"prefix":"probe_s"}`},
		{"plugins", `{"op":"reload","name":"basechat"}`},
		{"reproduce", `{"scenario":"spawn_bot"}`},
	}
	eachOnce := func() {
		for _, intent := range intents {
			h.call(intent[0], intent[1])
		}
	}
	eachOnce()
	before := bridgeHandles(h)
	if before == 0 {
		t.Fatal("the dump names no handle of the bridge")
	}

	for range 5 {
		eachOnce()
	}
	const batches, perBatch = 1000, 100
	answers := 0
	stopFrames(h.Live)
	for i := range batches {
		intent := [2]string{"record_events", `{"enabled":true}`}
		if i%10 == 0 {
			intent = intents[i/10%11]
		}
		command := rpcCommands("abcdefgh", intentText("1", intent[0], intent[1]))[0]
		answers += strings.Count(h.Console(fmt.Sprintf("drive %d %q", perBatch, command)), "<abcdefgh>.")
	}
	if answers != batches*perBatch {
		t.Fatalf("%d intents were answered", answers)
	}
	until(t, "no exchange is unfinished", func() bool {
		return strings.Contains(h.Console("mcp_bridge_more abcdefgh"), "No reply is waiting")
	})
	h.Console("mock_frames 1")

	// A connection that ends takes its unfinished jobs with it.
	h.write(intentFrame("1", "reproduce", `{"scenario":"force_round_start"}`))
	replyData[any](t, h.call("ping", "{}"))
	h.Console("mcp_bridge_reconnect")
	h.accept()
	h.welcome()
	replyData[any](t, h.call("ping", "{}"))
	if after := bridgeHandles(h); after != before {
		t.Errorf("the bridge went from %d handles to %d", before, after)
	}
}
