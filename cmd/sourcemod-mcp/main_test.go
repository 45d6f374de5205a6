package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

func TestUsage(t *testing.T) {
	t.Parallel()
	runProgram(t, "--help").want(t, 0, "init", "doctor", "call", "serve", "key")
	runProgram(t, "--version").want(t, 0, "sourcemod-mcp "+version())
	runProgram(t, "init").want(t, exitUsage, "gamedir", "--help")
	runProgram(t, "--nope").want(t, exitUsage, "--nope")
}

func TestBadConfigKeepsStdoutClean(t *testing.T) {
	t.Parallel()
	config := filepath.Join(t.TempDir(), "config.json")
	putFile(t, config, `{"rcon": {"pasword": "x"}}`)
	if got := runProgram(t, config).want(t, exitFailure, "rcon.pasword"); got.stdout != "" {
		t.Errorf("stdout holds %q, which is not protocol", got.stdout)
	}
}

func TestStdioAnswersBeforeItEnds(t *testing.T) {
	t.Parallel()
	cmd := command(t, "--verbose", writeConfig(t, object{"tools": object{"only": []string{"rcon_exec", "servers_list"}, "readOnly": true}}))
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"0"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
`)
	var instructions string
	var tools []string
	for line := range strings.Lines(finish(t, cmd).want(t, 0).stdout) {
		var message struct {
			Result struct {
				Instructions string
				Tools        []struct{ Name string }
			}
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatalf("stdout holds %q, which is not protocol", line)
		}
		instructions += message.Result.Instructions
		for _, tool := range message.Result.Tools {
			tools = append(tools, tool.Name)
		}
	}
	if got := strings.Join(tools, " "); got != "servers_list" {
		t.Errorf("tools.only and tools.readOnly leave %q, want servers_list", got)
	}
	if !strings.Contains(instructions, "bridge_status") {
		t.Errorf("the instructions are %q", instructions)
	}
}

func TestCall(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	call := func(args ...string) outcome {
		t.Helper()
		return runProgram(t, append([]string{"call", "--config", config}, args...)...)
	}
	call("rcon_exec", `{"command": "quit"}`).want(t, exitFailure, `"requiresConfirmation": true`)
	call("rcon_exec", `{"comand": "status"}`).want(t, exitFailure, "comand")
	call("rcon_exec", `{"command": `).want(t, exitFailure, "JSON")
	call("doctor").want(t, exitFailure, `no tool named "doctor"`, "bridge_status")

	write := command(t, "call", "cfg_write", "-", "--config", config)
	write.Stdin = strings.NewReader(`{"path": "a.cfg", "content": "sv_x \"<1>\"\n"}`)
	finish(t, write).want(t, 0, `"ok": true`)
	if got := call("cfg_read", `{"path": "a.cfg"}`).want(t, 0).stdout; got != "sv_x \"<1>\"\n" {
		t.Errorf("a text result is printed as %q", got)
	}
}
