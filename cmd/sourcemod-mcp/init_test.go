package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

// initStopped runs init for a game that is not running. Told a host, init tries no address.
func initStopped(t *testing.T, args ...string) outcome {
	t.Helper()
	return runProgram(t, append([]string{"init", "--rcon-host", "127.0.0.1"}, args...)...)
}

func TestInitWritesAPrivateConfigAndKeepsIt(t *testing.T) {
	t.Parallel()
	game := emptyGame(t)
	putFile(t, filepath.Join(game, "cfg", "server.cfg"), "\ufeffrcon_password old\r\n// rcon_password no\r\nexec secrets\r\nhostport 27020\r\n")
	putFile(t, filepath.Join(game, "cfg", "secrets.cfg"), `RCON_password "a;b // c"`)
	file := filepath.Join(t.TempDir(), "mes réglages", "config.json")

	// Without a compiler the config is still written, so that a second run can finish the job.
	initStopped(t, filepath.Dir(game), file).want(t, exitFailure, "Wrote "+file, "spcomp", "sourcemod.net")
	first := fileText(t, file)
	var config procedures.Config
	if err := json.Unmarshal([]byte(first), &config); err != nil {
		t.Fatal(err)
	}
	if config.RCON.Password != "a;b // c" || config.RCON.Port != 27020 || config.Paths.GameRoot != filepath.ToSlash(game) || len(config.Socket.ServerToken) < 20 {
		t.Errorf("the config is %s", first)
	}
	if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the config's mode is %v (%v)", info.Mode(), err)
	}

	initStopped(t, game, file).want(t, exitFailure, "Kept "+file)
	initStopped(t, emptyGame(t), file).want(t, exitFailure, "is not for", "--force")
	if fileText(t, file) != first {
		t.Error("init changed the config unasked")
	}
	initStopped(t, game, file, "--force").want(t, exitFailure, "Wrote "+file)
	if fileText(t, file) == first || fileText(t, file+".bak") != first {
		t.Error("--force must write new tokens and keep the old config")
	}
	second := fileText(t, file)
	initStopped(t, game, file, "--force").want(t, exitFailure, "config.json.bak2")
	if fileText(t, file+".bak") != first || fileText(t, file+".bak2") != second {
		t.Error("--force twice must keep both old configs")
	}
	initStopped(t, game, file, "--rcon-port", "27021").want(t, exitFailure, "Kept", "set rcon.port")
}

func TestInitReplacesNoFolder(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	initStopped(t, emptyGame(t), folder, "--force").want(t, exitFailure, "is a folder")
	runProgram(t, "doctor", folder).want(t, exitFailure, "is a folder")
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		t.Errorf("the folder is gone: %v", err)
	}
}

func TestInitKeepsConfigsInOneFolderApart(t *testing.T) {
	t.Parallel()
	dir, taken := t.TempDir(), map[string]bool{}
	for _, name := range []string{"config.json", "league.json"} {
		initStopped(t, emptyGame(t), filepath.Join(dir, name)).want(t, exitFailure, "Wrote")
		config, err := procedures.LoadConfig(filepath.Join(dir, name))
		if err != nil || taken[config.DataDir] || taken[config.Paths.ScratchDir] {
			t.Fatalf("%s has %s and %s (%v)", name, config.DataDir, config.Paths.ScratchDir, err)
		}
		taken[config.DataDir], taken[config.Paths.ScratchDir] = true, true
	}
}

func TestLiveInitLosesNoEdit(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config := initLive(t, game)
	settings := filepath.Join(game.GameDir, "cfg/sourcemod/mcp_bridge.cfg")
	source := filepath.Join(game.GameDir, "addons/sourcemod/scripting/mcp_bridge/events.sp")
	edited := "// through the tunnel\r\n" + strings.Replace(fileText(t, settings), "127.0.0.1", "localhost", 1) + "sm_mine 1\r\n"
	putFile(t, settings, edited)
	putFile(t, source, "// my own events\n")

	runProgram(t, "doctor", config).want(t, 0, "WARN  bridge plugin", "mcp_bridge/events.sp")
	runProgram(t, "init", game.GameDir, config).want(t, 0, "history_undo")
	if got := fileText(t, settings); got != edited {
		t.Errorf("mcp_bridge.cfg became %q", got)
	}
	runProgram(t, "doctor", config).want(t, 0, "OK    bridge plugin")
	runProgram(t, "call", "history_undo", `{"id": 1}`, "--config", config).want(t, 0, "events.sp")
	if got := fileText(t, source); got != "// my own events\n" {
		t.Errorf("undo gives %q", got)
	}
}

func TestInitRefusesAFolderWithoutSourceMod(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "config.json")
	initStopped(t, t.TempDir(), file).want(t, exitFailure, "addons/sourcemod")
	if _, err := os.Stat(file); err == nil {
		t.Error("a config was written")
	}
}

func TestNoCarrierIsExplainedEverywhere(t *testing.T) {
	t.Parallel()
	const line = `rcon_password "A-LONG-SECRET" to server.cfg`
	config := filepath.Join(t.TempDir(), "config.json")
	initStopped(t, emptyGame(t), config, "--socket-port", strconv.Itoa(freePort(t))).want(t, exitFailure, "socket extension", line)
	runProgram(t, "doctor", config).want(t, exitFailure, "FAIL  carriers", line, "FAIL  compiler", "FAIL  bridge plugin", "OK    cfg folder")
	runProgram(t, "call", "bridge_status", "--config", config).want(t, 0, `"connected": false`, "socket extension", strings.ReplaceAll(line, `"`, `\"`))
}

func TestLiveInitThenDoctor(t *testing.T) {
	t.Parallel()
	for carrier, socket := range map[string]bool{"RCON": false, "the socket": true} {
		t.Run(carrier, func(t *testing.T) {
			t.Parallel()
			game := plugintest.StartLive(t, plugintest.LiveOptions{Socket: socket})
			config := initLive(t, game)
			warnings := runProgram(t, "doctor", config).want(t, 0, "WARN  bans", "exec banned_user.cfg").stdout
			if strings.Contains(warnings, "sv_rcon_log 0") == socket {
				t.Errorf("sv_rcon_log is to be named only where RCON is polled:\n%s", warnings)
			}
			putFile(t, filepath.Join(game.GameDir, "cfg", "autoexec.cfg"), "exec banned_user\nsv_rcon_log 0\n")
			game.Console("exec autoexec")
			report := runProgram(t, "doctor", config).want(t, 0, "answers over "+carrier, "SourceMod 1.", "OK    game folder")
			if strings.Contains(report.stdout, "WARN") || report.stderr != "" {
				t.Errorf("doctor finds fault with what init made:\n%s%s", report.stdout, report.stderr)
			}
			if !socket {
				return
			}

			putFile(t, filepath.Join(game.GameDir, "addons/sourcemod/data/mcp_bridge.tokens"), "plugin a\nserver b\n")
			runProgram(t, "doctor", config).want(t, exitFailure, "FAIL  link tokens", "sourcemod-mcp init")
			mended := runProgram(t, "init", game.GameDir, config).want(t, 0, "Kept", "doctor "+config)
			runProgram(t, "doctor", config).want(t, 0, "OK    link tokens")

			var entry struct {
				MCPServers map[string]struct{ Args []string }
			}
			_, pasted, _ := strings.Cut(mended.stdout, "settings:")
			if err := json.Unmarshal([]byte(pasted), &entry); err != nil || strings.Join(entry.MCPServers["sourcemod"].Args, " ") != config {
				t.Errorf("the client entry is %s (%v)", pasted, err)
			}
		})
	}
}

func TestCallReadsAFileAsWindowsSavesIt(t *testing.T) {
	t.Parallel()
	game, config := emptyGame(t), filepath.Join(t.TempDir(), "config.json")
	initStopped(t, game, config, "--socket-port", strconv.Itoa(freePort(t)))
	putFile(t, filepath.Join(game, "cfg", "a.cfg"), "sv_x 1")
	cmd := command(t, "call", "cfg_read", "-", "--config", config)
	cmd.Stdin = strings.NewReader("\uFEFF{\"path\": \"a.cfg\"}\r\n")
	finish(t, cmd).want(t, 0, "sv_x 1")
}
