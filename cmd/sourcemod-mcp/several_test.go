package main

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// dialingGame returns a simulator that has the socket alone, which only one
// process can hold, and the config that it dials.
func dialingGame(t *testing.T) (game *plugintest.Simulator, config string) {
	t.Helper()
	game, err := plugintest.NewSimulator(plugintest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	port, tokens := freePort(t), plugin.NewTokens()
	game.Dial(net.JoinHostPort(loopback, strconv.Itoa(port)), tokens)
	return game, writeConfig(t, object{"socket": object{"port": port, "pluginToken": tokens.Plugin, "serverToken": tokens.Server}})
}

// A member is one of the processes on a config, with an agent connected to it.
type member struct {
	agent *mcp.ClientSession
	kill  func()
}

func joinAs(t *testing.T, door, config string, key bearer) member {
	t.Helper()
	if door == "serve" {
		s := startServe(t, config)
		return member{s.agent(key), s.kill}
	}
	agent, cmd := connectStdio(t, config)
	return member{agent, func() {
		_ = cmd.Process.Kill()
		_ = agent.Wait() // reports the kill
	}}
}

func (m member) wantGame(t *testing.T) {
	t.Helper()
	eventually(t, "the game answers", func() bool { return callTool(t, m.agent, "bridge_status", nil)["responsive"] == true })
	result := callTool(t, m.agent, "send_intent", object{"action": "console", "payload": object{"command": "echo hello"}})
	if result["ok"] != true || !strings.Contains(fmt.Sprint(result["data"]), "output:hello") {
		t.Errorf("the console answers %v", result)
	}
}

func TestSeveralClientsInAnyOrder(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"serve stdio stdio", "stdio serve stdio", "stdio stdio serve"} {
		t.Run(order, func(t *testing.T) {
			t.Parallel()
			game, config := dialingGame(t)
			key := createKey(t, config, "shared", "admin")
			var members []member
			for door := range strings.FieldsSeq(order) {
				members = append(members, joinAs(t, door, config, key))
			}
			calls := 0
			for ; len(members) > 0; members = members[1:] {
				for _, m := range members {
					m.wantGame(t)
					calls++
				}
				runProgram(t, "call", "get_live_state", "--config", config).want(t, 0)
				members[0].kill()
			}
			if commands := game.Commands(); !slices.Equal(commands, slices.Repeat([]string{"echo hello"}, calls)) {
				t.Errorf("after %d calls the game has run %q", calls, commands)
			}
		})
	}
}

func TestConfigsInOneFolderShareALeaderOnlyForOneGame(t *testing.T) {
	t.Parallel()
	_, config := dialingGame(t)
	joinAs(t, "stdio", config, "").wantGame(t)

	narrow := filepath.Join(filepath.Dir(config), "narrow.json")
	putFile(t, narrow, strings.Replace(fileText(t, config), "{", `{"tools": {"readOnly": true},`, 1))
	runProgram(t, "call", "get_live_state", "--config", narrow).want(t, 0)

	other := filepath.Join(filepath.Dir(config), "other.json")
	putFile(t, other, fileText(t, writeConfig(t, nil)))
	runProgram(t, "call", "cfg_write", `{"path": "a.cfg", "content": ""}`, "--config", other).want(t, exitFailure, "settings mismatch", "sourcemod-mcp-data")
}

func TestATabResumesWithoutAGapAfterATakeover(t *testing.T) {
	t.Parallel()
	game, config := dialingGame(t)
	leader := joinAs(t, "stdio", config, "")
	owner := startServe(t, config).setUp()
	activity := owner.subscribe("activity.watch", nil)
	events := owner.subscribe("events.stream", object{"actions": []string{"player_connect"}})
	wantBoth := func(device, player string) {
		t.Helper()
		if entry := activity.next(); entry["device"] != device || entry["procedure"] != "cfg.write" {
			t.Errorf("the tab sees %v, want a write from %s", entry, device)
		}
		if event := events.next(); event["payload"].(object)["name"] != player {
			t.Errorf("the tab sees %v, want %s joining", event, player)
		}
	}

	callTool(t, leader.agent, "cfg_write", object{"path": "a.cfg", "content": ""})
	game.Join(1, 2, "before")
	wantBoth("stdio", "before")

	leader.kill()
	for _, stream := range []*feed{activity, events} {
		if event, data := stream.read(); event != "serialized-error" || !strings.Contains(data, "SERVICE_UNAVAILABLE") {
			t.Errorf("the cut stream gave %q %s", event, data)
		}
	}
	game.Join(2, 2, "during")
	runProgram(t, "call", "cfg_write", `{"path": "b.cfg", "content": ""}`, "--config", config).want(t, 0)
	activity = owner.subscribe("activity.watch", object{"lastEventId": activity.lastID})
	events = owner.subscribe("events.stream", object{"actions": []string{"player_connect"}, "lastEventId": events.lastID})
	wantBoth("cli", "during")
}

func TestAStreamCutBeforeItsFirstUpdateResumes(t *testing.T) {
	t.Parallel()
	game, config := dialingGame(t)
	joinAs(t, "stdio", config, "").wantGame(t)
	owner := startServe(t, config).setUp()
	bookmarks := map[string]string{}
	for _, path := range []string{"activity.watch", "events.stream"} {
		for stream := owner.subscribe(path, nil); bookmarks[path] == "" && stream.lines.Scan(); {
			if id, found := strings.CutPrefix(stream.lines.Text(), "id: "); found {
				bookmarks[path] = id
			}
		}
	}

	game.Join(1, 2, "meanwhile")
	runProgram(t, "call", "cfg_write", `{"path": "meanwhile.cfg", "content": ""}`, "--config", config).want(t, 0)
	runProgram(t, "call", "get_recent_events", "--config", config).want(t, 0, "meanwhile")
	for path, id := range bookmarks {
		if first := encode(t, owner.subscribe(path, object{"lastEventId": id}).next()); !strings.Contains(string(first), "meanwhile") {
			t.Errorf("%s resumes with %s", path, first)
		}
	}
	if len(bookmarks) != 2 {
		t.Errorf("the bookmarks are %v", bookmarks)
	}
}

func TestAMutationCutByATakeoverIsNotRepeated(t *testing.T) {
	t.Parallel()
	game, config := dialingGame(t)
	game.Ignore("slow")
	leader, follower := joinAs(t, "stdio", config, ""), joinAs(t, "stdio", config, "")
	follower.wantGame(t)

	answer := make(chan string)
	go func() {
		result, err := follower.agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "send_intent", Arguments: object{"action": "slow", "timeoutMs": 60_000}})
		if err != nil || !result.IsError {
			answer <- fmt.Sprint(result, err)
			return
		}
		answer <- result.Content[0].(*mcp.TextContent).Text
	}()
	eventually(t, "the intent reaches the game", func() bool { return slices.Contains(game.Actions(), "slow") })
	leader.kill()
	if text := <-answer; !strings.Contains(text, "unknown") {
		t.Errorf("the follower's agent is told: %s", text)
	}
	follower.wantGame(t)
	if actions := game.Actions(); slices.Contains(actions[slices.Index(actions, "slow")+1:], "slow") {
		t.Errorf("the game got %v", actions)
	}
	owner := startServe(t, config).setUp()
	eventually(t, "the cut call is audited", func() bool {
		return len(owner.query("activity.list", object{"procedure": "send_intent", "outcome": "unknown"})["entries"].([]any)) == 1
	})
}

func TestLiveAScriptLastsUntilTheLastProcessLeaves(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config := initLive(t, game)
	wantScripts := func(when string, want int) {
		t.Helper()
		files, _ := filepath.Glob(filepath.Join(game.GameDir, "addons/sourcemod/plugins/disabled/mcp_scratch_*.smx"))
		if loaded := strings.Count(game.Console("sm plugins list"), "mcp_scratch_"); loaded != want || len(files) != want {
			t.Errorf("%s: %d are loaded and the files are %v, want %d", when, loaded, files, want)
		}
	}
	first, _ := connectStdio(t, config)
	second, _ := connectStdio(t, config)
	if run := callTool(t, second, "run_scratch", object{"description": "idle", "source": "public void OnPluginStart() {}"}); run["ok"] != true {
		t.Fatalf("run_scratch gave %v", run)
	}
	runProgram(t, "key", "list", "--config", config).want(t, 0)
	wantScripts("after a third process came and went", 1)

	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if list := callTool(t, second, "list_scratch", nil); len(list["scripts"].([]any)) != 1 {
		t.Errorf("the new leader lists %v", list)
	}
	wantScripts("after the leader left", 1)

	if err := second.Close(); err != nil {
		t.Fatal(err)
	}
	wantScripts("after the last one left", 0)
}
