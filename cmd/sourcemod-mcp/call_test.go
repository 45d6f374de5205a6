package main

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestCallDescribesATool(t *testing.T) {
	t.Parallel()
	runProgram(t, "call", "wait_for_event", "--help").want(t, 0,
		"call wait_for_event [JSON]", "\n  actions (list of string ≤ 64 characters, at most 32 items)\n      The events to wait for.", "timeoutMs? (integer ≤ 300000, default 10000)", "Returns {timedOut,")
	runProgram(t, "call", "-h", "cfg_read").want(t, 0, "path (string ≤ 4096 characters)", "Returns plain text.")
	runProgram(t, "call", "--help").want(t, 0, "<tool>", "--config")
	runProgram(t, "call", "no_such_tool", "--help").want(t, exitUsage, `no tool named "no_such_tool"`)
}

func TestToolsListsWhatAnAgentIsOffered(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, object{"tools": object{"only": []string{"eval", "moderate", "rcon_exec"}}})
	var names []string
	for line := range strings.Lines(runProgram(t, "tools", "--config", config, "--toolsets", "operate").want(t, 0, "Run a console line").stdout) {
		names = append(names, strings.Fields(line)[0])
	}
	if got := strings.Join(names, " "); got != "moderate rcon_exec" {
		t.Errorf("the tools are %s", got)
	}
	runProgram(t, "tools").want(t, 0, "\nbridge_status ", "\nwrite_file ")
}

func TestCallShowsProgressOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, nil)
	const arguments, progress = `{"actions":["round_end"],"timeoutMs":200}`, "\r  0% waiting for round_end"
	if piped := runProgram(t, "call", "wait_for_event", arguments, "--config", config).want(t, 0, `"timedOut": true`); strings.Contains(piped.stderr, "waiting") {
		t.Errorf("a pipe got %q", piped.stderr)
	}

	script, err := exec.LookPath("script")
	if err != nil || runtime.GOOS != "linux" {
		t.Skip("needs util-linux's script for a terminal")
	}
	startServe(t, config) // so that the progress comes from another process
	cmd := command(t)
	cmd.Env = append(cmd.Env, "SHELL=/bin/sh", "PROGRAM="+cmd.Path, "ARGUMENTS="+arguments, "CONFIG="+config)
	cmd.Path, cmd.Args = script, []string{script, "-qec", `"$PROGRAM" call wait_for_event "$ARGUMENTS" --config "$CONFIG"`, "/dev/null"}
	finish(t, cmd).want(t, 0, progress, " \r{\r\n")
}
