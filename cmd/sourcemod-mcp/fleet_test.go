package main

import (
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// rconGame returns a simulator, and the section of a config that reaches it.
func rconGame(t *testing.T) (game *plugintest.Simulator, rcon object) {
	t.Helper()
	game, err := plugintest.NewSimulator(plugintest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	_, port, _ := net.SplitHostPort(game.RCONAddress)
	return game, object{"port": port, "password": game.RCONPassword}
}

func timesRun(game *plugintest.Simulator, line string) int {
	return len(slices.DeleteFunc(game.Commands(), func(other string) bool { return other != line }))
}

// relayedCalls gives each way to have a tool called on one's behalf.
func relayedCalls(tool string, arguments object) []*mcp.CallToolParams {
	everywhere := object{"servers": []string{"*"}, "tool": tool, "arguments": arguments}
	return []*mcp.CallToolParams{
		{Name: "on_servers", Arguments: everywhere},
		{Name: "schedule_set", Arguments: object{"name": "one", "cron": "0 0 29 2 *", "tool": tool, "arguments": arguments}},
		{Name: "schedule_set", Arguments: object{"name": "all", "cron": "0 0 29 2 *", "tool": "on_servers", "arguments": everywhere}},
	}
}

func TestNoToolIsReachedThatTheClientLacks(t *testing.T) {
	t.Parallel()
	overStdio := func(flags ...string) func(*testing.T, string) *mcp.ClientSession {
		return func(t *testing.T, config string) *mcp.ClientSession {
			return connectTo(t, command(t, append(flags, config)...))
		}
	}
	byURL := func(t *testing.T, config string) *mcp.ClientSession {
		client := &http.Client{Transport: createKey(t, config, "agent", "admin")}
		return connectOver(t, &mcp.StreamableClientTransport{Endpoint: startServe(t, config).url + "/api/mcp?toolsets=operate", HTTPClient: client})
	}
	for name, tt := range map[string]struct {
		config  object
		connect func(*testing.T, string) *mcp.ClientSession
	}{
		"tools.only": {object{"tools": object{"only": []string{"on_servers", "schedule_set", "rcon_exec"}}}, overStdio()},
		"config":     {object{"toolsets": []string{"operate"}}, overStdio()},
		"flag":       {object{}, overStdio("--toolsets", "operate")},
		"URL":        {object{}, byURL},
	} {
		for _, process := range []string{"first", "second"} {
			t.Run(name+" in the "+process+" process", func(t *testing.T) {
				game, rcon := rconGame(t)
				tt.config["rcon"] = rcon
				config := writeConfig(t, tt.config)
				if process == "second" {
					connectStdio(t, config)
				}
				agent := tt.connect(t, config)
				for _, call := range relayedCalls("send_intent", object{"action": "hidden"}) {
					result, err := agent.CallTool(t.Context(), call)
					if err != nil || !result.IsError || !strings.Contains(result.Content[0].(*mcp.TextContent).Text, "send_intent is not among your tools") {
						t.Errorf("%s gave %s, %v", call.Name, encode(t, result), err)
					}
				}
				for _, call := range relayedCalls("rcon_exec", object{"command": "echo offered"}) {
					if result := callTool(t, agent, call.Name, call.Arguments.(object)); result["ok"] != true {
						t.Errorf("%s gave %v", call.Name, result)
					}
				}
				if slices.Contains(game.Actions(), "hidden") || timesRun(game, "echo offered") != 1 {
					t.Errorf("the game got %q and %q", game.Actions(), game.Commands())
				}
			})
		}
	}

	readOnly, _ := connectStdio(t, writeConfig(t, object{"tools": object{"readOnly": true}}))
	for _, call := range relayedCalls("rcon_exec", object{"command": "echo hi"}) {
		if _, err := readOnly.CallTool(t.Context(), call); err == nil {
			t.Errorf("with tools.readOnly, %s can be called", call.Name)
		}
	}
}

func TestOneApprovalThroughASecondProcessRunsOnceOnEachServer(t *testing.T) {
	t.Parallel()
	home, homeRCON := rconGame(t)
	eu, euRCON := rconGame(t)
	config := writeConfig(t, object{"approval": "person", "rcon": homeRCON, "servers": object{"eu": object{"rcon": euRCON}}})
	connectStdio(t, config)
	var questions []string
	heard := make(chan string, 100)
	agent := connectPerson(t, config, func(question string) bool {
		questions = append(questions, question)
		return true
	}, func(step string) { heard <- step })

	result, err := agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "on_servers", Meta: mcp.Meta{"progressToken": 1}, Arguments: object{
		"servers": []string{"*"}, "tool": "rcon_exec", "arguments": object{"command": "mp_restartgame 1"}, "stopOnFailure": true,
	}})
	if err != nil || result.IsError || result.StructuredContent.(object)["ok"] != true {
		t.Fatalf("got %s, %v", encode(t, result), err)
	}
	if len(questions) != 1 || !strings.Contains(questions[0], "On default, eu:") || timesRun(home, "mp_restartgame 1") != 1 || timesRun(eu, "mp_restartgame 1") != 1 {
		t.Errorf("after %q the games got %q and %q", questions, home.Commands(), eu.Commands())
	}
	if step := <-heard; step != "default: running rcon_exec" {
		t.Errorf("the first progress is %q", step)
	}
}
