package main

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

const demoFolder = "demo_game"

//go:embed demo_game
var demoFiles embed.FS

// startDemoGame lays a game folder and a config into dir, and starts the simulator on them.
func startDemoGame(ctx context.Context, dir string, httpPort int) (config procedures.Config, _ *plugintest.Simulator, err error) {
	gameDir := filepath.Join(dir, demoFolder)
	if err := layDemoGame(dir, gameDir); err != nil {
		return config, nil, err
	}
	socketPort, err := unusedPort(ctx)
	if err != nil {
		return config, nil, err
	}
	game, err := plugintest.NewSimulator(plugintest.Options{GameDir: gameDir, ActivitySeed: 1})
	if err != nil {
		return config, nil, err
	}
	tokens := plugin.NewTokens()
	config.File = filepath.Join(dir, "config.json")
	config.HTTP.Port = httpPort
	config.Paths.GameRoot = gameDir
	config.Compiler.SpcompBin = compilerOnPath()
	config.RCON.Port = int(netip.MustParseAddrPort(game.RCONAddress).Port())
	config.Socket.Port, config.Socket.PluginToken, config.Socket.ServerToken = socketPort, tokens.Plugin, tokens.Server
	if config, err = saveAndLoad(config); err != nil {
		game.Close()
		return config, nil, err
	}
	// Set last, since SM_RCON_PASSWORD would win over the file.
	config.RCON.Password = game.RCONPassword
	game.Dial(net.JoinHostPort(loopback, strconv.Itoa(socketPort)), tokens)
	game.Console("exec server.cfg")
	return config, game, nil
}

// banDemoCheater gives the Bans page something to show. It must follow the crash, which a timed ban does not outlast.
func banDemoCheater(game *plugintest.Simulator) {
	game.Console(fmt.Sprintf("sm_ban #%d 1440 aimbot", game.Join(4242, 2, "Spinbot")))
}

func layDemoGame(dir, gameDir string) error {
	if err := os.CopyFS(dir, demoFiles); err != nil {
		return err
	}
	sourceMod := filepath.Join(gameDir, "addons", "sourcemod")
	for _, empty := range []string{"plugins", "logs", "../../maps"} {
		if err := os.Mkdir(filepath.Join(sourceMod, empty), 0o700); err != nil {
			return err
		}
	}
	// The simulator's own plugins need no files, but doctor and disabling look for them.
	for _, name := range []string{"basebans", "basechat", "basecomm", "basecommands", "mcp_bridge"} {
		if err := os.WriteFile(filepath.Join(sourceMod, "plugins", name+".smx"), []byte("A stand-in for a simulated plugin.\n"), 0o600); err != nil {
			return err
		}
	}
	for _, name := range []string{"cp_badlands", "cp_dustbowl", "ctf_2fort", "koth_harvest_final", "pl_upward"} {
		if err := os.WriteFile(filepath.Join(gameDir, "maps", name+".bsp"), []byte("A stand-in for a simulated map.\n"), 0o600); err != nil {
			return err
		}
	}
	return os.CopyFS(filepath.Join(sourceMod, "scripting"), plugin.Sources())
}

func unusedPort(ctx context.Context) (int, error) {
	listener, err := listen(ctx, loopback, 0)
	if err != nil {
		return 0, err
	}
	return portOf(listener), listener.Close()
}

func compilerOnPath() string {
	for _, name := range []string{"spcomp64", "spcomp"} {
		if bin, err := exec.LookPath(name); err == nil {
			return bin
		}
	}
	return ""
}

// saveAndLoad returns config with its defaults.
func saveAndLoad(config procedures.Config) (procedures.Config, error) {
	text, err := json.Marshal(config)
	if err != nil {
		return config, err
	}
	if err := os.WriteFile(config.File, text, 0o600); err != nil {
		return config, err
	}
	return procedures.LoadConfig(config.File)
}
