//go:build unix

package main

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestLiveDeepDoctorOnARentedServer(t *testing.T) {
	t.Parallel()
	plugintest.RequireMock(t)
	game, host := plugintest.StartLive(t, plugintest.LiveOptions{}), startSSHD(t, t.TempDir())
	_, rconPort, _ := net.SplitHostPort(game.RCONAddress)
	putFile(t, filepath.Join(game.GameDir, "cfg", "server.cfg"), `rcon_password "`+game.RCONPassword+`"`)
	config := filepath.Join(t.TempDir(), "config.json")
	runProgram(t, "init", host.url+game.GameDir, config, "--key-file", host.keyFile, "--host-key", host.key, "--spcomp", plugintest.Spcomp(t),
		"--rcon-port", rconPort, "--socket-port", strconv.Itoa(freePort(t))).want(t, 0)
	game.Load("mcp_bridge")
	game.Join(22202, 2, "Zelda")
	game.Console("banid 0 [U:1:31337]")

	// Killed while the game runs its file, it has no chance to remove that.
	game.Install("slow", `#include <sourcemod>
		public void OnPluginStart() { RegServerCmd("exec", Slow); }
		Action Slow(int args) { for (float until = GetEngineTime() + 2.0; GetEngineTime() < until;) {} return Plugin_Continue; }`)
	game.Load("slow")
	leftBehind := func() bool { left, _ := filepath.Glob(game.GameDir + "/cfg/.*.cfg"); return len(left) > 0 }
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		cmd := command(t, "doctor", "--deep", config)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the test's cfg is written", leftBehind)
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); err == nil || signal == os.Interrupt && leftBehind() {
			t.Errorf("after %v it ends with %v, and its file is left: %v", signal, err, leftBehind())
		}
	}
	game.Console("sm plugins unload slow")

	report := runProgram(t, "doctor", "--deep", config).want(t, 0,
		"files by sftp", "OK    long RCON reply", "OK    status", "OK    listid", "OK    cfg with a BOM", "OK    profiler", "WARN  bans").stdout
	for _, private := range []string{game.RCONPassword, os.TempDir(), "127.0.0.1", "198.51", rconPort, "Zelda", "22202", "31337"} {
		if strings.Contains(report, private) {
			t.Errorf("%q is in the report:\n%s", private, report)
		}
	}
	if leftBehind() {
		t.Error("the file of the run that was killed is still there")
	}
}
