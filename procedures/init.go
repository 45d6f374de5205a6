package procedures

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// InitOptions configures [Init].
type InitOptions struct {
	// GameDir is the game's folder, such as tf, or the one above it.
	GameDir string
	// ConfigFile defaults to the one that [LoadConfig] would read.
	ConfigFile string
	// Overwrite replaces an existing config, which is kept with the suffix .bak.
	Overwrite bool
	// SocketPort and RCONPort go into a new config, in place of what the server's cfg files say.
	SocketPort, RCONPort int
}

// An InitReport says what [Init] did.
type InitReport struct {
	ConfigFile string
	// KeptConfig is set if the config was already there, and was left as it is.
	KeptConfig bool
	// Plugin is the installed bridge plugin.
	Plugin string
	// Advice is what is left for the user to mend.
	Advice []string
}

// Init writes a config for a game server, and compiles and installs the bridge
// plugin in it. Where a config for that server exists, it only renews the plugin.
// If the config is in place and the plugin failed, the report comes with the error.
func Init(ctx context.Context, opts InitOptions) (InitReport, error) {
	game, err := filepath.Abs(opts.GameDir)
	if err != nil {
		return InitReport{}, err
	}
	game = gameFolder(game)
	if !exists(sourceModFolder(game)) {
		return InitReport{}, fmt.Errorf("%s holds no addons/sourcemod: name the game's folder, such as tf2/tf, "+
			"and install SourceMod from https://www.sourcemod.net/downloads.php if it is missing", game)
	}
	file, err := configPath(cmp.Or(opts.ConfigFile, os.Getenv(configVariable)))
	if err != nil {
		return InitReport{}, err
	}

	report := InitReport{ConfigFile: file, KeptConfig: exists(file) && !opts.Overwrite}
	if !report.KeptConfig {
		if err := writeConfig(file, newConfig(game, opts)); err != nil {
			return InitReport{}, fmt.Errorf("writing the config: %w", err)
		}
	}
	config, err := LoadConfig(file)
	if err != nil {
		return InitReport{}, err
	}
	server, found := config.serverAt(game)
	if !found {
		return InitReport{}, fmt.Errorf("%s exists and is not for %s: add that server under \"servers\" and run init again, "+
			"name another config, or replace this one with --force", file, game)
	}

	paths := findPaths(server)
	if carriers := checkCarriers(server, paths); carriers.Status != checkOK {
		report.Advice = append(report.Advice, carriers.Detail+" "+carriers.Fix)
	}
	report.Plugin, err = installBridge(ctx, server, paths)
	return report, err
}

func newConfig(game string, opts InitOptions) Config {
	var config Config
	config.Paths.GameRoot = game
	paths := findPaths(config.ServerConfig)
	port := func(cvar string) int {
		number, _ := strconv.ParseUint(startupValue(paths, cvar), 10, 16) // zero if unset
		return int(number)
	}
	tokens := plugin.NewTokens()
	config.Socket.PluginToken, config.Socket.ServerToken = tokens.Plugin, tokens.Server
	config.Socket.Host = defaultHost
	config.Socket.Port = cmp.Or(opts.SocketPort, port("mcp_bridge_port"), defaultSocketPort)
	config.RCON.Host = defaultHost
	config.RCON.Port = cmp.Or(opts.RCONPort, port("hostport"), defaultRCONPort)
	config.RCON.Password = startupValue(paths, "rcon_password")
	return config
}

// startupValue returns what the cfg files that the game runs by itself leave in a cvar.
func startupValue(paths gamePaths, cvar string) string {
	files := workspace.New(workspace.Options{Dirs: map[workspace.Root]string{workspace.Cfg: paths.Cfg}})
	// LinuxGSM names the server's cfg after the game.
	for _, serverCfg := range []string{"server.cfg", "tf2server.cfg"} {
		trace, err := cfgfile.NewTree(files).Trace(cvar, cfgfile.Boot{ServerCfg: serverCfg})
		if err == nil && len(trace.Automatic) > 0 {
			return trace.Automatic[len(trace.Automatic)-1].Value
		}
	}
	return ""
}

// writeConfig makes a file that only this user can read.
func writeConfig(file string, config Config) error {
	config.File = file
	if _, err := config.complete(); err != nil {
		return err
	}
	data, err := json.MarshalIndent(config, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if exists(file) {
		if err := errors.Join(os.Chmod(file, 0o600), os.Rename(file, file+backupSuffix)); err != nil {
			return err
		}
	}
	return os.WriteFile(file, append(data, '\n'), 0o600)
}

// serverAt finds the server whose game folder is game.
func (c Config) serverAt(game string) (ServerConfig, bool) {
	want, err := os.Stat(game)
	if err != nil {
		return ServerConfig{}, false
	}
	for _, name := range c.serverNames() {
		server, _ := c.server(name)
		if got, err := os.Stat(findPaths(server).GameRoot); err == nil && os.SameFile(got, want) {
			return server, true
		}
	}
	return ServerConfig{}, false
}
