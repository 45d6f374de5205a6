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
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/setup"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// InitOptions configures [Init].
type InitOptions struct {
	// GameDir is the game's folder, such as tf, or the one above it.
	GameDir string
	// ConfigFile defaults to the one that [LoadConfig] would read.
	ConfigFile string
	// Overwrite replaces an existing config, which is kept with the suffix .bak, .bak2 and so on.
	Overwrite bool
	// SocketPort and RCONPort go into a new config, in place of what the server's cfg files say.
	SocketPort, RCONPort int
}

// An InitReport says what [Init] did.
type InitReport struct {
	ConfigFile string
	// KeptConfig is set if the config was already there, and was left as it is.
	KeptConfig bool
	// Backup is where the config that was replaced is now.
	Backup string
	// Replaced are the game's files that had other content, which the file history now has.
	Replaced []string
	// Plugin is the installed bridge plugin.
	Plugin string
	// Advice is what is left for the user to mend.
	Advice []string
}

// Init writes a config for a game server, and compiles and installs the bridge
// plugin in it. Where a config for that server exists, it only renews the plugin.
// If the config is in place and the plugin failed, the report comes with the error.
func Init(ctx context.Context, opts InitOptions) (InitReport, error) {
	folder, err := argumentPath(opts.GameDir)
	if err != nil {
		return InitReport{}, err
	}
	folder = game.Folder(context.Background(), local.Disk{}, folder)
	if !exists(game.SourceModFolder(folder)) {
		return InitReport{}, fmt.Errorf("%s holds no addons/sourcemod: name the game's folder, such as tf2/tf, "+
			"and install SourceMod from https://www.sourcemod.net/downloads.php if it is missing", folder)
	}
	file, err := configPath(cmp.Or(opts.ConfigFile, os.Getenv(configVariable)))
	if err != nil {
		return InitReport{}, err
	}

	report := InitReport{ConfigFile: file, KeptConfig: exists(file) && !opts.Overwrite}
	if !report.KeptConfig {
		if report.Backup, err = writeConfig(newConfig(file, folder, opts)); err != nil {
			return InitReport{}, fmt.Errorf("writing the config: %w", err)
		}
	}
	config, err := LoadConfig(file)
	if err != nil {
		return InitReport{}, err
	}
	name, found := config.serverAt(folder)
	if !found {
		return InitReport{}, fmt.Errorf("%s exists and is not for %s: add that server under \"servers\" and run init again, "+
			"name another config, or replace this one with --force", file, folder)
	}

	app, err := Open(ctx, config, Options{})
	if err != nil {
		return report, err
	}
	s := app.servers.Named(name)
	report.Advice = adviseOn(s, opts)
	report.Plugin, report.Replaced, err = setup.InstallBridge(router.WithCaller(ctx, app.Owner("init")), s)
	return report, errors.Join(err, app.Close())
}

func adviseOn(s *game.Server, opts InitOptions) (advice []string) {
	if carriers := setup.CarrierAdvice(s); carriers != "" {
		advice = append(advice, carriers)
	}
	notePort := func(key string, asked, kept int) {
		if asked != 0 && asked != kept {
			advice = append(advice, fmt.Sprintf("Port %d was not used, because the config was kept; set %s in it.", asked, key))
		}
	}
	notePort("rcon.port", opts.RCONPort, s.RCONPort)
	notePort("socket.port", opts.SocketPort, s.SocketPort)
	return advice
}

func newConfig(file, folder string, opts InitOptions) Config {
	config := Config{File: file}
	if old, err := LoadConfig(file); err == nil {
		// The accounts, keys and history stay with the config that takes its place.
		config.DataDir, config.Paths.ScratchDir = relative(file, old.DataDir), relative(file, old.Paths.ScratchDir)
	} else if name := filepath.Base(file); name != configName {
		// The defaults are the same for all configs in a folder.
		name = strings.TrimSuffix(name, filepath.Ext(name))
		config.DataDir, config.Paths.ScratchDir = name+"-data", name+"-scratch"
	}
	config.Paths.GameRoot = folder
	paths := game.FindPaths(context.Background(), local.Disk{}, config.settings(game.DefaultServer).Paths)
	port := func(cvar string) int {
		number, _ := strconv.ParseUint(setup.StartupValue(paths, cvar), 10, 16) // zero if unset
		return int(number)
	}
	tokens := plugin.NewTokens()
	config.Socket.PluginToken, config.Socket.ServerToken = tokens.Plugin, tokens.Server
	config.Socket.Host = defaultHost
	config.Socket.Port = cmp.Or(opts.SocketPort, port("mcp_bridge_port"), defaultSocketPort)
	config.RCON.Host = defaultHost
	config.RCON.Port = cmp.Or(opts.RCONPort, port("hostport"), defaultRCONPort)
	config.RCON.Password = setup.StartupValue(paths, "rcon_password")
	return config
}

// writeConfig makes a file that only this user can read, and returns where it put any that was there.
func writeConfig(config Config) (backup string, err error) {
	if _, err := config.complete(); err != nil {
		return "", err
	}
	data, err := json.MarshalIndent(config, "", "  ")
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(config.File), 0o700); err != nil {
		return "", err
	}
	if exists(config.File) {
		backups := backupsOf(config.File)
		backup = backups[len(backups)-1]
		if err := errors.Join(os.Chmod(config.File, 0o600), os.Rename(config.File, backup)); err != nil {
			return "", err
		}
	}
	return backup, os.WriteFile(config.File, append(data, '\n'), 0o600)
}

// serverAt finds the server whose game folder is the given one.
func (c Config) serverAt(folder string) (name string, found bool) {
	want, err := os.Stat(folder)
	if err != nil {
		return "", false
	}
	for _, name := range c.serverNames() {
		if got, err := os.Stat(game.FindPaths(context.Background(), local.Disk{}, c.settings(name).Paths).GameRoot); err == nil && os.SameFile(got, want) {
			return name, true
		}
	}
	return "", false
}
