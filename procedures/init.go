package procedures

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/setup"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// InitOptions configures [Init].
type InitOptions struct {
	// GameDir is the game's folder, such as tf, or one up to two levels above it.
	// For a game on another machine it is a URL, as in [Remote], and may hold the password.
	GameDir string
	// HostKey, KeyFile and Tunnel are as in [Remote].
	HostKey, KeyFile string
	Tunnel           bool
	// Spcomp is a compiler on this machine, which a game on another needs.
	Spcomp string
	// ConfigFile defaults to the one that [LoadConfig] would read.
	ConfigFile string
	// Overwrite replaces an existing config, which is kept with the suffix .bak, .bak2 and so on.
	Overwrite bool
	// SocketPort and RCONPort go into a new config, in place of what the server's cfg files say.
	SocketPort, RCONPort int
	// RCONHost goes into a new config. Without it, this machine's own addresses are tried.
	RCONHost string
	// ServerCfg is the game's servercfgfile, for a folder with several that disagree.
	ServerCfg string
	// SourceModDir is the game's +sm_basepath, for a SourceMod that is not found without it.
	SourceModDir string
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
	// Found says where each setting of a new config is from.
	Found []string
}

// Init writes a config for a game server, and compiles and installs the bridge
// plugin in it. Where a config for that server exists, it only renews the plugin.
// If the config is in place and the plugin failed, the report comes with the error.
func Init(ctx context.Context, opts InitOptions) (InitReport, error) {
	file, err := configPath(cmp.Or(opts.ConfigFile, os.Getenv(configVariable)))
	if err = cmp.Or(err, opts.completePaths()); err != nil {
		return InitReport{}, err
	}
	found, login, err := opts.findGame(ctx, file)
	if err != nil {
		return InitReport{}, err
	}
	defer found.Disconnect()
	report := InitReport{ConfigFile: file, KeptConfig: true}
	if opts.Overwrite || !exists(file) {
		if report, err = writeNewConfig(ctx, file, found, login, opts.Spcomp); err != nil {
			return InitReport{}, err
		}
	}

	config, err := LoadConfig(file)
	if err != nil {
		return InitReport{}, err
	}
	names := slices.DeleteFunc(config.serverNames(), func(name string) bool { return !found.IsAt(ctx, config.settings(name)) })
	if len(names) == 0 {
		return InitReport{}, fmt.Errorf("%s exists and is not for %s: add that server under \"servers\" and run init again, "+
			"name another config, or replace this one with --force", file, found.Root)
	}
	if passwordFromEnvironment() != "" && names[0] == game.DefaultServer {
		report.Advice = append(report.Advice, passwordVariable+" is set, and wins over the config. It was not saved, "+
			"so give it to your MCP client too, or make sure that rcon.password is right.")
	}

	first, _ := config.server(names[0])
	report.Advice = append(report.Advice, opts.remoteAdvice(first, names[0] == game.DefaultServer)...)

	app, err := Open(ctx, config, Options{})
	if err != nil {
		return report, err
	}
	var servers []*game.Server
	for _, name := range names {
		servers = append(servers, app.servers.Named(name))
	}
	if report.KeptConfig {
		report.Advice = append(report.Advice, found.Unused(ctx, servers)...)
	}
	installed, err := found.Install(router.WithCaller(ctx, app.Owner("init")), servers)
	report.Plugin, report.Replaced, report.Advice = installed.Plugin, installed.Replaced, append(report.Advice, installed.Advice...)
	return report, errors.Join(err, app.Close())
}

// completePaths makes the paths of this machine absolute.
func (opts *InitOptions) completePaths() (err error) {
	for _, path := range []*string{&opts.KeyFile, &opts.Spcomp} {
		if *path != "" && err == nil {
			*path, err = argumentPath(*path)
		}
	}
	if err == nil && opts.Spcomp != "" && !exists(opts.Spcomp) {
		return fmt.Errorf("--spcomp: there is no %s", opts.Spcomp)
	}
	return err
}

func (opts InitOptions) findGame(ctx context.Context, configFile string) (*setup.Game, Remote, error) {
	if remote.IsURL(opts.GameDir) {
		return opts.findRemoteGame(ctx, configFile)
	}
	if opts.HostKey != "" || opts.KeyFile != "" || opts.Tunnel {
		return nil, Remote{}, errors.New("--host-key, --key-file and --tunnel are for a game at a URL, such as sftp://user@host:2022/tf")
	}
	var dirErr, cfgErr, sourceModErr error
	opts.GameDir, dirErr = argumentPath(opts.GameDir)
	opts.ServerCfg, cfgErr = expandHome(opts.ServerCfg)
	opts.SourceModDir, sourceModErr = expandHome(opts.SourceModDir)
	if err := cmp.Or(dirErr, cfgErr, sourceModErr); err != nil {
		return nil, Remote{}, err
	}
	found, err := setup.FindGame(ctx, local.Disk{}, filepath.ToSlash(opts.GameDir), opts.hints())
	return found, Remote{}, err
}

func (opts InitOptions) hints() setup.Hints {
	return setup.Hints{
		ServerCfg: filepath.ToSlash(opts.ServerCfg), SourceModDir: filepath.ToSlash(opts.SourceModDir),
		RCONHost: opts.RCONHost, RCONPort: opts.RCONPort, SocketPort: opts.SocketPort,
	}
}

func writeNewConfig(ctx context.Context, file string, found *setup.Game, login Remote, spcomp string) (InitReport, error) {
	config := Config{File: file}
	config.Remote, config.Compiler.SpcompBin = login, spcomp
	var replaced *game.Settings
	if old, err := LoadConfig(file); err == nil {
		// The accounts, keys and history stay with the config that takes its place.
		config.DataDir, config.Paths.ScratchDir = relative(file, old.DataDir), relative(file, old.Paths.ScratchDir)
		if login.URL != "" {
			config.Compiler.SpcompBin = cmp.Or(spcomp, old.Compiler.SpcompBin)
		}
		replaced = new(old.settings(game.DefaultServer))
	} else if name := filepath.Base(file); name != configName {
		// The defaults are the same for all configs in a folder.
		name = strings.TrimSuffix(name, filepath.Ext(name))
		config.DataDir, config.Paths.ScratchDir = name+"-data", name+"-scratch"
	}

	p, err := found.Propose(ctx, replaced)
	if err != nil {
		return InitReport{}, err
	}
	config.Paths.GameRoot, config.Paths.ScriptingDir, config.Paths.PluginsDir = p.Paths.GameRoot, p.Paths.Scripting, p.Paths.Plugins
	config.Socket.Host, config.Socket.Port = p.SocketHost, p.SocketPort
	config.Socket.PluginToken, config.Socket.ServerToken = p.Tokens.Plugin, p.Tokens.Server
	config.RCON.Host, config.RCON.Port, config.RCON.Password = p.RCONHost, p.RCONPort, p.RCONPassword

	backup, err := writeConfig(config)
	if err != nil {
		return InitReport{}, fmt.Errorf("writing the config: %w", err)
	}
	return InitReport{ConfigFile: file, Backup: backup, Found: p.Found, Advice: p.Advice}, nil
}
