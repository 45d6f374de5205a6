//go:build unix

package main

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.RemoveAll(name); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func rconPortOf(game *plugintest.Live) string {
	return game.RCONAddress[strings.LastIndex(game.RCONAddress, ":")+1:]
}

func loadConfig(t *testing.T, file string) procedures.Config {
	t.Helper()
	config, err := procedures.LoadConfig(file)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

// hosted lays files out in a new folder, in which a live game appears as install/tf. In the files,
// @PORT and @PASSWORD stand for the game's.
func hosted(t *testing.T, game *plugintest.Live, install string, files map[string]string) (top string) {
	t.Helper()
	plugintest.RequireMock(t)
	top = t.TempDir()
	link(t, filepath.Dir(game.GameDir), filepath.Join(top, install))
	if err := os.Remove(filepath.Join(game.GameDir, "cfg", "server.cfg")); err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("@PORT", rconPortOf(game), "@PASSWORD", game.RCONPassword)
	for name, text := range files {
		putFile(t, filepath.Join(top, name), fill.Replace(text))
	}
	return top
}

const linuxGSMDefaults = `ip="0.0.0.0"
port="27015"
startparameters="-game tf -ip ${ip} -port ${port} +sv_setsteamaccount ${gslt} +servercfgfile ${servercfg}"
servercfg="${selfname}.cfg"
`

func TestLiveInitOnEachHostsLayout(t *testing.T) {
	t.Parallel()
	for name, layout := range map[string]struct {
		install, serverCfg string
		files              map[string]string
		// Only the container's settings have these.
		tellPort, tellPassword bool
		initSays, doctorSays   []string
	}{
		"LinuxGSM with a renamed script and leftovers": {
			install: "serverfiles", serverCfg: "pub.cfg",
			files: map[string]string{
				"pub": "#!/bin/bash",
				"lgsm/config-lgsm/tf2server/_default.cfg":  linuxGSMDefaults,
				"lgsm/config-lgsm/tf2server/pub.cfg":       `port="@PORT"`,
				"lgsm/config-lgsm/tf2server/tf2server.cfg": "",
				"serverfiles/tf/cfg/pub.cfg":               `rcon_password "@PASSWORD"`,
				"serverfiles/tf/cfg/tf2server.cfg":         `rcon_password "before the renaming"`,
				"serverfiles/tf/cfg/server.cfg":            `rcon_password "left over"`,
			},
			initSays:   []string{"password from TOP/serverfiles/tf/cfg/pub.cfg", "tf2server.cfg (port 27015), server.cfg", "--server-cfg"},
			doctorSays: []string{"Add that line to pub.cfg"},
		},
		"cm2network": {
			install: "tf-dedicated", serverCfg: "server.cfg", tellPort: true, tellPassword: true,
			files:    map[string]string{"tf-dedicated/tf/cfg/server.cfg": "exec banned_user.cfg\nsv_rcon_maxfailures 5\n"},
			initSays: []string{"no RCON password in autoexec.cfg, server.cfg", "command line", "SM_RCON_PASSWORD"},
		},
		"melkortf": {
			install: "server", serverCfg: "server.cfg", tellPort: true,
			files: map[string]string{
				"server/tf/cfg/server.cfg.template": "log on\nrcon_password \"${RCON_PASSWORD}\"\n",
				"server/tf/cfg/server.cfg":          "log on\nrcon_password \"@PASSWORD\"\n",
			},
			initSays:   []string{"password from TOP/server/tf/cfg/server.cfg\n"},
			doctorSays: []string{"Add that line to server.cfg.template"},
		},
		"Pterodactyl": {
			install: "0b5d2c6e-7f3a-4c41-9d0e-52a8c1f4e7b9", serverCfg: "server.cfg", tellPort: true,
			files: map[string]string{"0b5d2c6e-7f3a-4c41-9d0e-52a8c1f4e7b9/tf/cfg/server.cfg": "rcon_password @PASSWORD\r\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			game := plugintest.StartLive(t, plugintest.LiveOptions{Args: []string{"+servercfgfile", layout.serverCfg}})
			top, config := hosted(t, game, layout.install, layout.files), filepath.Join(t.TempDir(), "config.json")
			args := []string{"init", top, config, "--socket-port", strconv.Itoa(freePort(t))}
			if layout.tellPort {
				args = append(args, "--rcon-port", rconPortOf(game))
			}
			printed := runProgram(t, args...).want(t, 0)
			for _, text := range layout.initSays {
				printed.want(t, 0, strings.Replace(text, "TOP", top, 1))
			}
			game.Load("mcp_bridge")

			doctor := command(t, "doctor", config)
			if layout.tellPassword {
				doctor.Env = append(doctor.Env, "SM_RCON_PASSWORD="+game.RCONPassword)
			}
			finish(t, doctor).want(t, 0, append(layout.doctorSays, "OK    carriers", "answers over RCON", "OK    game folder")...)
		})
	}
}

func TestLiveASecondInstanceLeavesTheFirstLinked(t *testing.T) {
	t.Parallel()
	start := func(serverCfg string) *plugintest.Live {
		game := plugintest.StartLive(t, plugintest.LiveOptions{Socket: true, Args: []string{"+servercfgfile", serverCfg}})
		game.Console("hostport " + rconPortOf(game))
		game.Console("hostname " + serverCfg)
		return game
	}
	setUp := func(home string, game *plugintest.Live, flags ...string) string {
		config := filepath.Join(t.TempDir(), "config.json")
		runProgram(t, append([]string{"init", home, config, "--socket-port", strconv.Itoa(freePort(t))}, flags...)...).want(t, 0)
		game.Load("mcp_bridge")
		return config
	}
	first := start("tf2server.cfg")
	home := hosted(t, first, "serverfiles", map[string]string{
		"tf2server": "", "lgsm/config-lgsm/tf2server/tf2server.cfg": "port=@PORT", "serverfiles/tf/cfg/tf2server.cfg": "rcon_password @PASSWORD",
	})
	firstConfig := setUp(home, first)

	second := start("tf2server-2.cfg")
	for _, shared := range []string{"cfg", "addons/sourcemod/plugins", "addons/sourcemod/data"} {
		link(t, filepath.Join(first.GameDir, shared), filepath.Join(second.GameDir, shared))
	}
	putFile(t, filepath.Join(home, "tf2server-2"), "")
	putFile(t, filepath.Join(home, "lgsm/config-lgsm/tf2server/tf2server-2.cfg"), "port="+rconPortOf(second))
	putFile(t, filepath.Join(first.GameDir, "cfg/tf2server-2.cfg"), "rcon_password "+second.RCONPassword)
	runProgram(t, "doctor", firstConfig).want(t, 0, "WARN  instances: tf2server-2.cfg")
	initStopped(t, home, filepath.Join(t.TempDir(), "config.json")).want(t, exitFailure, "tf2server.cfg (", "tf2server-2.cfg (", "--server-cfg")
	secondConfig := setUp(home, second, "--server-cfg", "tf2server-2")

	// The first instance reads its settings again, as it would at its next start.
	first.Console("sm plugins reload mcp_bridge")
	for config, hostname := range map[string]string{firstConfig: "tf2server.cfg", secondConfig: "tf2server-2.cfg"} {
		if report := runProgram(t, "doctor", config).want(t, 0, "answers over the socket", "OK    link tokens").stdout; strings.Contains(report, "instances") {
			t.Errorf("the warning is still there:\n%s", report)
		}
		runProgram(t, "call", "cvar_inspect", `{"name": "hostname"}`, "--config", config).want(t, 0, `"value": "`+hostname+`"`)
	}

	crossed := strings.NewReplacer(`"port": `+rconPortOf(first), `"port": `+rconPortOf(second), first.RCONPassword, second.RCONPassword)
	putFile(t, firstConfig, crossed.Replace(fileText(t, firstConfig)))
	runProgram(t, "doctor", firstConfig).want(t, exitFailure, "lead to different game servers")
}

func TestLiveSourceModInAnotherFolder(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{Socket: true, Args: []string{"+sm_basepath", "addons/sourcemod3"}})
	config := initLive(t, game)
	runProgram(t, "doctor", config).want(t, 0, "answers over the socket", "OK    link tokens", "OK    game folder", "sourcemod3/logs")
	if _, err := os.Stat(filepath.Join(game.GameDir, "addons/sourcemod")); err == nil {
		t.Error("init made addons/sourcemod")
	}

	putFile(t, filepath.Join(game.GameDir, "addons/sourcemod/plugins/unused.txt"), "")
	initStopped(t, game.GameDir, filepath.Join(t.TempDir(), "config.json")).want(t, exitFailure, "several SourceMod folders", "--sourcemod-dir")
	putFile(t, config, strings.ReplaceAll(fileText(t, config), "sourcemod3", "sourcemod"))
	runProgram(t, "doctor", config).want(t, exitFailure, "FAIL  game folder", "Its SourceMod is in addons/sourcemod3")
}

func TestLiveDoctorFindsOutACopy(t *testing.T) {
	t.Parallel()
	game := plugintest.StartLive(t, plugintest.LiveOptions{})
	config, copied := initLive(t, game), filepath.Join(t.TempDir(), "tf")
	if err := os.CopyFS(copied, os.DirFS(game.GameDir)); err != nil {
		t.Fatal(err)
	}
	game.Console("sm plugins load_lock")
	runProgram(t, "doctor", config).want(t, 0, "WARN  game folder", "lock")
	game.Console("sm plugins load_unlock")

	putFile(t, config, strings.ReplaceAll(fileText(t, config), game.GameDir, copied))
	halfRight := filepath.Join(t.TempDir(), "config.json")
	putFile(t, halfRight, strings.Replace(fileText(t, config), `"gameRoot"`, `"pluginsDir": "`+game.GameDir+`/addons/sourcemod/plugins", "gameRoot"`, 1))
	runProgram(t, "doctor", halfRight).want(t, 0, "WARN  game folder", "paths.pluginsDir is not "+copied)
	runProgram(t, "doctor", config).want(t, exitFailure, "OK    bridge plugin", "OK    link", "FAIL  game folder", "is a copy")
	for _, dir := range []string{game.GameDir, copied} {
		if left, _ := filepath.Glob(filepath.Join(dir, "addons/sourcemod/plugins/disabled/.*")); len(left) > 0 {
			t.Errorf("doctor left %s", left)
		}
	}
}

func TestInitReadsAServerCfgThatIsALink(t *testing.T) {
	t.Parallel()
	game, elsewhere, config := emptyGame(t), filepath.Join(t.TempDir(), "pub.cfg"), filepath.Join(t.TempDir(), "config.json")
	putFile(t, elsewhere, "rcon_password kept-in-git")
	link(t, elsewhere, filepath.Join(game, "cfg", "server.cfg"))
	initStopped(t, game, config).want(t, exitFailure, "Read the RCON password from "+filepath.Join(game, "cfg", "server.cfg"))
	if got := loadConfig(t, config).RCON.Password; got != "kept-in-git" {
		t.Errorf("the password is %q", got)
	}
}

// relayAt listens on a host, at a port that is free on all of this machine's addresses, and passes connections on to target.
func relayAt(t *testing.T, host, target string) (port string, sent *atomic.Int64) {
	t.Helper()
	anywhere, err := net.Listen("tcp", ":0")
	if err != nil {
		t.Fatal(err)
	}
	port, sent = strconv.Itoa(portOf(anywhere)), new(atomic.Int64)
	anywhere.Close()
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		t.Skipf("this machine lacks the address %s: %v", host, err)
	}
	var relaying sync.WaitGroup
	t.Cleanup(func() { listener.Close(); relaying.Wait() })
	relaying.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			relaying.Go(func() {
				defer client.Close()
				if server, err := net.Dial("tcp", target); err == nil {
					defer server.Close()
					relaying.Go(func() { _, _ = io.Copy(client, server) })
					count, _ := io.Copy(server, client)
					sent.Add(count)
				}
			})
		}
	})
	return port, sent
}

func TestInitFindsRCONOnTheHostNamesAddress(t *testing.T) {
	t.Parallel()
	simulated, err := plugintest.NewSimulator(plugintest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(simulated.Close)
	port, sent := relayAt(t, "127.0.1.1", simulated.RCONAddress)
	game, config := emptyGame(t), filepath.Join(t.TempDir(), "config.json")
	putFile(t, filepath.Join(game, "cfg", "server.cfg"), "rcon_password "+simulated.RCONPassword+"\nhostport "+port)
	socketPort := strconv.Itoa(freePort(t))

	initStopped(t, game, config, "--socket-port", socketPort)
	runProgram(t, "doctor", config).want(t, exitFailure, "is open on 127.0.1.1. Set rcon.host")
	runProgram(t, "init", game, config, "--force", "--socket-port", socketPort).want(t, exitFailure, "is open on 127.0.1.1")
	if sent.Load() != 0 {
		t.Errorf("the search sent %d bytes, and so perhaps a password", sent.Load())
	}
	runProgram(t, "call", "rcon_exec", `{"command": "echo found"}`, "--config", config).want(t, 0, `"ok": true`)
}
