package procedures

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/setup"
)

const (
	defaultHost           = setup.Loopback
	defaultSocketPort     = setup.DefaultSocketPort
	defaultRCONPort       = setup.DefaultRCONPort
	defaultHTTPPort       = 27180
	defaultDataDir        = "sourcemod-mcp-data"
	defaultScratchDir     = "scratch"
	defaultRetentionDays  = 30
	defaultMaxStoreMB     = 1024
	defaultCallsPerMinute = 600
)

const approvalByPerson = "person"

// Config is the content of a config file. A zero field takes its default.
type Config struct {
	// File is where the config was read from, or would be. Relative paths
	// start at its folder.
	File string `json:"-"`

	// The top level describes the server named "default".
	ServerConfig
	Servers map[string]ServerConfig `json:"servers,omitzero"`

	// Workspaces are local folders, such as plugins' checkouts, that the tools may work in on every server.
	Workspaces []string `json:"workspaces,omitzero"`

	DataDir       string `json:"dataDir,omitzero"`
	RetentionDays int    `json:"retentionDays,omitzero"`
	MaxStoreMB    int    `json:"maxStoreMB,omitzero"`
	// Approval is "person" if an agent may not confirm a dangerous command by itself.
	Approval string `json:"approval,omitzero"`
	// Toolsets narrows the tools to those of develop, operate or classic.
	Toolsets []string `json:"toolsets,omitzero"`
	Tools    struct {
		Only     []string `json:"only,omitzero"`
		ReadOnly bool     `json:"readOnly,omitzero"`
	} `json:"tools,omitzero"`
	HTTP struct {
		Host      string `json:"host,omitzero"`
		Port      int    `json:"port,omitzero"`
		PublicURL string `json:"publicUrl,omitzero"`
	} `json:"http,omitzero"`
	Limits struct {
		CallsPerMinute int `json:"callsPerMinute,omitzero"`
	} `json:"limits,omitzero"`
	// Notify is a Discord or Slack webhook, and which of down, up, lag and error to post there. None means all.
	Notify struct {
		URL string   `json:"url,omitzero"`
		On  []string `json:"on,omitzero"`
	} `json:"notify,omitzero"`
}

// ServerConfig says where one game server is and how to reach it.
type ServerConfig struct {
	Socket struct {
		Host        string `json:"host,omitzero"`
		Port        int    `json:"port,omitzero"`
		PluginToken string `json:"pluginToken,omitzero"`
		ServerToken string `json:"serverToken,omitzero"`
	} `json:"socket,omitzero"`
	Paths struct {
		GameRoot     string `json:"gameRoot,omitzero"`
		ScriptingDir string `json:"scriptingDir,omitzero"`
		PluginsDir   string `json:"pluginsDir,omitzero"`
		CfgDir       string `json:"cfgDir,omitzero"`
		ScratchDir   string `json:"scratchDir,omitzero"`
	} `json:"paths,omitzero"`
	Compiler struct {
		SpcompBin string `json:"spcompBin,omitzero"`
	} `json:"compiler,omitzero"`
	RCON struct {
		Host     string `json:"host,omitzero"`
		Port     int    `json:"port,omitzero"`
		Password string `json:"password,omitzero"`
	} `json:"rcon,omitzero"`
	Remote   Remote    `json:"remote,omitzero"`
	Commands *Commands `json:"commands,omitzero"`
}

// complete returns c with defaults and absolute paths, or what is wrong with it.
func (c Config) complete() (Config, error) {
	var err error
	if c.File, err = configPath(c.File); err != nil {
		return Config{}, err
	}
	dir := filepath.Dir(c.File)

	if c.Remote.URL == "" { // a plugin on another machine does not reach our loopback
		c.Socket.Port = cmp.Or(c.Socket.Port, defaultSocketPort)
	}
	c.fill(dir, defaultScratchDir)
	c.Servers = maps.Clone(c.Servers)
	for name, server := range c.Servers {
		server.fill(dir, defaultScratchDir+"-"+name)
		c.Servers[name] = server
	}
	c.Workspaces = absoluteFolders(dir, c.Workspaces)
	c.DataDir = dataDirAt(dir, cmp.Or(c.DataDir, defaultDataDir))
	c.RetentionDays = cmp.Or(c.RetentionDays, defaultRetentionDays)
	c.HTTP.Host = cmp.Or(c.HTTP.Host, defaultHost)
	c.HTTP.Port = cmp.Or(c.HTTP.Port, defaultHTTPPort)
	c.Limits.CallsPerMinute = cmp.Or(c.Limits.CallsPerMinute, defaultCallsPerMinute)

	if err := c.check(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", c.File, err)
	}
	return c, nil
}

func (s *ServerConfig) fill(dir, scratch string) {
	local := s.pathsByKey()
	if login := s.Remote.login(); login != nil {
		s.fillRemote(login)
		local = s.localPathsByKey()
	}
	s.Socket.Host = cmp.Or(s.Socket.Host, defaultHost)
	s.RCON.Host = cmp.Or(s.RCON.Host, defaultHost)
	s.RCON.Port = cmp.Or(s.RCON.Port, defaultRCONPort)
	s.Paths.ScratchDir = cmp.Or(s.Paths.ScratchDir, scratch)
	for _, path := range local {
		*path = absolute(dir, *path)
	}
}

func (s *ServerConfig) pathsByKey() map[string]*string {
	paths := s.gamePathsByKey()
	maps.Copy(paths, s.localPathsByKey())
	return paths
}

// gamePathsByKey are those on the game's machine.
func (s *ServerConfig) gamePathsByKey() map[string]*string {
	return map[string]*string{
		"paths.gameRoot":     &s.Paths.GameRoot,
		"paths.scriptingDir": &s.Paths.ScriptingDir,
		"paths.pluginsDir":   &s.Paths.PluginsDir,
		"paths.cfgDir":       &s.Paths.CfgDir,
	}
}

func (s *ServerConfig) localPathsByKey() map[string]*string {
	return map[string]*string{
		"remote.keyFile":     &s.Remote.KeyFile,
		"paths.scratchDir":   &s.Paths.ScratchDir,
		"compiler.spcompBin": &s.Compiler.SpcompBin,
	}
}

// serverNames has the default server first, and the rest sorted.
func (c Config) serverNames() []string {
	return append([]string{game.DefaultServer}, slices.Sorted(maps.Keys(c.Servers))...)
}

// server returns a server's settings and the prefix of their keys in the file.
func (c Config) server(name string) (server ServerConfig, keyPrefix string) {
	if name == game.DefaultServer {
		return c.ServerConfig, ""
	}
	return c.Servers[name], "servers." + name + "."
}

// settings returns a server's settings as the game package takes them.
func (c Config) settings(name string) game.Settings {
	s, _ := c.server(name)
	return game.Settings{
		Name:     name,
		Login:    s.Remote.login(),
		Commands: s.Commands.byAction(filepath.Dir(c.File)), CommandDir: filepath.Dir(c.File),
		Paths: game.Paths{
			GameRoot: s.Paths.GameRoot, Scripting: s.Paths.ScriptingDir, Plugins: s.Paths.PluginsDir,
			Cfg: s.Paths.CfgDir, Scratch: s.Paths.ScratchDir, Spcomp: s.Compiler.SpcompBin,
		},
		SocketHost: s.Socket.Host, SocketPort: s.Socket.Port,
		Tokens:   plugin.Tokens{Plugin: s.Socket.PluginToken, Server: s.Socket.ServerToken},
		RCONHost: s.RCON.Host, RCONPort: s.RCON.Port, RCONPassword: s.RCON.Password,
	}
}

// secrets returns what must reach no log, audit row or event.
func (c Config) secrets() (secrets []string) {
	for _, name := range c.serverNames() {
		server, _ := c.server(name)
		secrets = append(secrets, server.RCON.Password, server.Remote.Password, server.Socket.PluginToken, server.Socket.ServerToken)
	}
	return append(secrets, c.Notify.URL)
}
