package main

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func printedFor(t *testing.T, client string, entry stdioEntry) (where, form string) {
	t.Helper()
	var out strings.Builder
	if err := entry.printFor(&out, client); err != nil {
		t.Fatal(err)
	}
	where, form, _ = strings.Cut(out.String(), "\n\n")
	return where, form
}

func TestEachClientGetsItsOwnForm(t *testing.T) {
	t.Parallel()
	entry := stdioEntry{Command: `C:\bin\mcp.exe`, Args: []string{`C:\été\config.json`}}
	const members = `"command":"C:\\bin\\mcp.exe","args":["C:\\été\\config.json"]`
	for client, want := range map[string]struct{ where, form string }{
		"any":            {"settings", `{"mcpServers":{"sourcemod":{` + members + `}}}`},
		"claude-desktop": {"claude_desktop_config.json", `{"mcpServers":{"sourcemod":{` + members + `}}}`},
		"cursor":         {".cursor/mcp.json", `{"mcpServers":{"sourcemod":{"type":"stdio",` + members + `}}}`},
		"vscode":         {".vscode/mcp.json", `{"servers":{"sourcemod":{"type":"stdio",` + members + `}}}`},
		"codex":          {".codex/config.toml", `[mcp_servers.sourcemod]command="C:\\bin\\mcp.exe"args=["C:\\été\\config.json"]`},
	} {
		where, form := printedFor(t, client, entry)
		if !strings.Contains(where, want.where) || strings.Join(strings.Fields(form), "") != want.form {
			t.Errorf("%s gets:\n%s\n%s", client, where, form)
		}
	}
	runProgram(t, "init", emptyGame(t), "--client", "emacs").want(t, exitUsage, "claude-code", "codex")
}

func TestTheLineForClaudeCodeSurvivesAShell(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	entry := stdioEntry{Command: "/opt/my tools/mcp", Args: []string{"/home/o'neil/$HOME & `more`/config.json"}}
	_, line := printedFor(t, "claude-code", entry)
	got := finish(t, exec.Command("sh", "-c", `claude() { printf '%s|' "$@"; }; `+line)).want(t, 0).stdout
	if want := "mcp|add|--transport|stdio|--scope|user|sourcemod|--|" + entry.Command + "|" + entry.Args[0] + "|"; got != want {
		t.Errorf("claude is given %s", got)
	}
}
