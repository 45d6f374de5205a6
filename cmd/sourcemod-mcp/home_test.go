package main

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// inHome runs the program with a home folder, and with no shell to expand a ~.
func inHome(t *testing.T, home string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, args...)
	cmd.Env = append(cmd.Env, "HOME="+home, "USERPROFILE="+home)
	return cmd
}

func TestTildeIsTheHomeFolder(t *testing.T) {
	t.Parallel()
	game := emptyGame(t)
	home := filepath.Dir(game)
	putFile(t, filepath.Join(game, "cfg", "a.cfg"), "sv_home 1")
	putFile(t, filepath.Join(home, "settings", "config.json"),
		`{"paths": {"gameRoot": "~/tf"}, "dataDir": "~/data", "socket": {"port": `+strconv.Itoa(freePort(t))+`}}`)

	finish(t, inHome(t, home, "call", "cfg_read", `{"path": "a.cfg"}`, "--config=~/settings/config.json")).want(t, 0, "sv_home 1")
	named := inHome(t, home, "doctor")
	named.Env = append(named.Env, "SM_MCP_CONFIG=~/settings/config.json")
	finish(t, named).want(t, exitFailure, "OK    database: "+filepath.Join(home, "data"), "OK    cfg folder: "+filepath.ToSlash(game)+"/cfg")
	finish(t, inHome(t, home, "init", "~/tf", "~/new.json", "--rcon-host", "127.0.0.1")).want(t, exitFailure, "Wrote "+filepath.Join(home, "new.json"))

	finish(t, inHome(t, "", "doctor", filepath.Join(home, "settings", "config.json"))).
		want(t, exitFailure, "paths.gameRoot: the home folder in ~/tf is unknown")
}

func TestADataDirThatIsNamedTildeStaysInUse(t *testing.T) {
	t.Parallel()
	config := writeConfig(t, object{"dataDir": "./~/data"})
	createKey(t, config, "from-before", "viewer")
	putFile(t, config, `{"dataDir": "~/data", "socket": {"port": `+strconv.Itoa(freePort(t))+`}}`)
	runProgram(t, "key", "list", "--config", config).want(t, 0, "from-before")
}
