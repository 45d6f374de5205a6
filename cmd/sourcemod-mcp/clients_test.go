package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const clientsDir = "../../transport/testdata/clients"

// TestThirdPartyClients runs clients that share no code with the program against it.
func TestThirdPartyClients(t *testing.T) {
	t.Parallel()
	requireNode(t)
	config := writeConfig(t, nil)
	served := startServe(t, config)
	served.setUp()
	key := string(createKey(t, config, "agent", "admin"))
	self := command(t)
	types := filepath.Join(t.TempDir(), "router.d.ts")
	putFile(t, types, runProgram(t, "types").want(t, 0, `"bridge_status"`).stdout)

	for name, args := range map[string][]string{
		"MCP SDK over stdio": {"mcp-sdk.js", "stdio", self.Path, writeConfig(t, nil)},
		"MCP SDK over HTTP":  {"mcp-sdk.js", "http", served.url, key},
		"tRPC client":        {"trpc-product.js", served.url, ownerPassword, key},
		"conformance":        {"conformance.js", served.url, key, "server-initialize", "ping", "tools-list", "prompts-list", "dns-rebinding-protection"},
		"tsc":                {"node_modules/typescript/bin/tsc", "--noEmit", "--strict", "--lib", "es2022", "--typeRoots", self.Dir, types},
	} {
		t.Run(name, func(t *testing.T) { runNode(t, args...) })
	}
}

func requireNode(t *testing.T) {
	t.Helper()
	if exec.Command("node", filepath.Join(clientsDir, "ready.js")).Run() != nil {
		t.Skip("needs Node 22 or later, and npm ci in transport/testdata/clients")
	}
}

// runNode runs a script of clientsDir, which can start the program and fails the test by its exit code.
func runNode(t *testing.T, args ...string) {
	t.Helper()
	node := exec.CommandContext(t.Context(), "node", args...)
	node.Dir, node.Env = clientsDir, command(t).Env
	if output := strings.TrimSpace(finish(t, node).want(t, 0).stdout); output != "" {
		t.Log(output)
	}
}
