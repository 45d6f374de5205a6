package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

func TestDoctorRunsOnADamagedDatabase(t *testing.T) {
	t.Parallel()
	const pageBytes = 4096
	databaseOf := func(config string) string {
		return filepath.Join(filepath.Dir(config), "sourcemod-mcp-data", "sourcemod-mcp.db")
	}
	first := writeConfig(t, nil)
	createKey(t, first, "agent", "admin")
	sound := []byte(fileText(t, databaseOf(first)))

	damaged := map[string][]byte{"text": []byte("this file is not a database at all"), "cut short": sound[:len(sound)/2]}
	for page := 0; page < len(sound)/pageBytes; page += 9 {
		data := bytes.Clone(sound)
		copy(data[page*pageBytes:], bytes.Repeat([]byte{0xA5}, pageBytes))
		damaged["page "+strconv.Itoa(page)] = data
	}
	for name, data := range damaged {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := writeConfig(t, nil)
			putFile(t, databaseOf(config), string(data))
			runProgram(t, "doctor", config).want(t, exitFailure, "FAIL  database", "move sourcemod-mcp.db", "OK    cfg folder")
		})
	}

	putFile(t, databaseOf(first), string(damaged["text"]))
	runProgram(t, "call", "servers_list", "--config", first).want(t, exitFailure, "is damaged", "move sourcemod-mcp.db")
	runProgram(t, "doctor", first).want(t, exitFailure, "FAIL  database")
	if fileText(t, databaseOf(first)) != string(damaged["text"]) {
		t.Error("the damaged file was changed")
	}
	if err := os.Rename(databaseOf(first), filepath.Join(t.TempDir(), "damaged.db")); err != nil {
		t.Fatal(err)
	}
	runProgram(t, "doctor", first).want(t, exitFailure, "OK    database")
}

func TestLiveDoctorSeesWhatHidesErrors(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config, coreCfg := initLive(t, game), filepath.Join(game.GameDir, "addons/sourcemod/configs/core.cfg")
	runProgram(t, "doctor", config).want(t, 0, "OK    error logs")

	putFile(t, coreCfg, regexp.MustCompile(`("Logging"\s+)"on"`).ReplaceAllString(fileText(t, coreCfg), `$1"off"`))
	game.Restart()
	game.Install("faulty", `public void OnPluginStart() { LogError("never written"); }`)
	game.Load("faulty")
	if logs, _ := filepath.Glob(filepath.Join(game.GameDir, "addons/sourcemod/logs/errors_*")); len(logs) > 0 {
		t.Errorf("SourceMod logs errors all the same, in %s", logs)
	}
	runProgram(t, "doctor", config).want(t, 0, "WARN  error logs", "logging is off")
}

func TestInitSaysThatItSavesNoPasswordFromTheEnvironment(t *testing.T) {
	t.Parallel()
	config := filepath.Join(t.TempDir(), "config.json")
	cmd := command(t, "init", emptyGame(t), config, "--rcon-host", "127.0.0.1")
	cmd.Env = append(cmd.Env, "SM_RCON_PASSWORD=only-in-this-shell")
	finish(t, cmd).want(t, exitFailure, "It was not saved, so give it to your MCP client too")
	if strings.Contains(fileText(t, config), "only-in-this-shell") {
		t.Error("the password was saved")
	}
}

func TestLiveDoctorSeesThatAnUpgradeWasNotLoaded(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config := initLive(t, game)
	source := fileText(t, filepath.Join(game.GameDir, "addons/sourcemod/scripting/mcp_bridge.sp"))
	game.Install("mcp_bridge", strings.Replace(source, `BRIDGE_DIGEST "`, `BRIDGE_DIGEST "old`, 1))
	game.Console("sm plugins reload mcp_bridge")

	runProgram(t, "init", game.GameDir, config).want(t, 0, "Kept")
	runProgram(t, "doctor", config).want(t, 0, "OK    bridge plugin", "another version's build")
	game.Console("sm plugins reload mcp_bridge")
	if report := runProgram(t, "doctor", config).want(t, 0).stdout; strings.Contains(report, "WARN  link") {
		t.Errorf("the warning outlasts the reload:\n%s", report)
	}
}
