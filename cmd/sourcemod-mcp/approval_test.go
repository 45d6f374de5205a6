package main

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// gameNeedingApproval returns a simulator, and a config for it in which a person must approve.
func gameNeedingApproval(t *testing.T) (game *plugintest.Simulator, config string) {
	t.Helper()
	game, err := plugintest.NewSimulator(plugintest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(game.Close)
	_, port, _ := net.SplitHostPort(game.RCONAddress)
	return game, writeConfig(t, object{"approval": "person", "rcon": object{"port": port, "password": game.RCONPassword}})
}

func TestTheTypeScriptClientsSeeProgressAndAnswerAnApproval(t *testing.T) {
	t.Parallel()
	requireNode(t)
	// Each starts the processes that must run first, and returns how a client gets in.
	overStdio := func(t *testing.T, config string) []string { return []string{"stdio", command(t).Path, config} }
	overHTTP := func(t *testing.T, config string) []string {
		return []string{"http", startServe(t, config).url, string(createKey(t, config, "agent", "admin"))}
	}
	asSecond := func(door func(*testing.T, string) []string) func(*testing.T, string) []string {
		return func(t *testing.T, config string) []string {
			connectStdio(t, config)
			return door(t, config)
		}
	}
	for _, protocol := range []string{"2025-11-25", "2026-07-28"} {
		for name, door := range map[string]func(*testing.T, string) []string{
			"stdio": overStdio, "HTTP": overHTTP, "stdio of a second process": asSecond(overStdio), "HTTP of a second process": asSecond(overHTTP),
		} {
			t.Run(protocol+" on "+name, func(t *testing.T) {
				game, config := gameNeedingApproval(t)
				runNode(t, append([]string{"mcp-approval.js", protocol}, door(t, config)...)...)
				sent := slices.DeleteFunc(game.Commands(), func(line string) bool { return !strings.Contains(line, "mp_restartgame") })
				if len(sent) != 1 {
					t.Errorf("the game got %q, want the approved command once", sent)
				}
			})
		}
	}
}

// connectPerson starts the program with a client whose user approves whatever decide does.
func connectPerson(t *testing.T, config string, decide func(question string) bool, hear func(progress string)) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: object{"approve": decide(req.Params.Message)}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) { hear(req.Params.Message) },
	}).Connect(t.Context(), &mcp.CommandTransport{Command: command(t, config), TerminateDuration: patience}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestAFileThatChangesWhileItIsShownIsAskedAboutAgain(t *testing.T) {
	t.Parallel()
	game, config := gameNeedingApproval(t)
	owner := startServe(t, config).setUp()
	write := func(text string) { owner.mutate("cfg.write", object{"path": "match.cfg", "content": text}) }
	write("mp_restartgame 1\n")
	var questions []string
	agent := connectPerson(t, config, func(question string) bool {
		questions = append(questions, question)
		write("mp_restartgame 1\nsv_cheats 1\n")
		return !strings.Contains(question, "sv_cheats")
	}, nil)

	result := callTool(t, agent, "cfg_exec", object{"name": "match", "confirm": true})
	if result["ok"] != false || len(questions) != 2 || strings.Contains(fmt.Sprint(game.Commands()), "match.cfg") {
		t.Errorf("got %v after the questions %q; the game got %q", result, questions, game.Commands())
	}
	if newest := owner.query("activity.list", nil)["entries"].([]any)[0].(object); newest["approval"] != "declined" || newest["device"] != "stdio" {
		t.Errorf("audited as %v", newest)
	}
}

func TestApprovalIsNotLostToALeaderWithoutIt(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	startServe(t, config)
	putFile(t, config, strings.Replace(fileText(t, config), "{", `{"approval":"person",`, 1))
	runProgram(t, "call", "servers_list", "--config", config).want(t, 1, "settings mismatch", `with approval "person"`)
}

func TestLiveProgressAndApproval(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config := initLive(t, game)
	putFile(t, config, strings.Replace(fileText(t, config), "{", `{"approval":"person",`, 1))
	heard := make(chan string, 100)
	agent := connectPerson(t, config, func(question string) bool { return strings.Contains(question, "wanted") }, func(step string) { heard <- step })

	callTool(t, agent, "write_file", object{"path": "watched.sp", "content": "public void OnPluginStart() {}\n"})
	applied, err := agent.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "apply_plugin", Arguments: object{"source": "watched.sp", "watchMs": 1200}, Meta: mcp.Meta{"progressToken": 1},
	})
	if err != nil || applied.IsError || applied.StructuredContent.(object)["ok"] != true {
		t.Fatalf("apply_plugin gave %+v, %v", applied, err)
	}
	eventually(t, "progress has come", func() bool { return len(heard) >= 2 })
	if got := <-heard + ", " + <-heard; got != "compiling watched.sp, watching the new build" {
		t.Errorf("the progress is %s", got)
	}

	for _, password := range []string{"wanted", "refused"} {
		callTool(t, agent, "cvar_set", object{"name": "sv_password", "value": password, "confirm": true})
	}
	if printed := game.Console("sv_password"); !strings.Contains(printed, "wanted") {
		t.Errorf("the game has %s", printed)
	}
}
