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
	// Servers are further game servers, by name.
	Servers map[string]ServerConfig `json:"servers,omitzero"`

	// Workspaces are local folders, such as plugins' checkouts, that the tools may work in on every server.
	Workspaces []string `json:"workspaces,omitzero"`

	// DataDir holds the database, locks, and the files that packages have replaced. Keep it on a local disk.
	DataDir string `json:"dataDir,omitzero"`
	// RetentionDays is how long events, the audit log and the file history are kept.
	RetentionDays int `json:"retentionDays,omitzero"`
	// MaxStoreMB is the most that the database may take, in MiB. Unset, it is 1,024, or more for a database that
	// was already large when it was upgraded.
	MaxStoreMB int `json:"maxStoreMB,omitzero"`
	// Approval is "person" if an agent may not confirm a dangerous command by itself.
	Approval string `json:"approval,omitzero"`
	// Toolsets narrows the tools to those of develop, operate or classic.
	Toolsets []string `json:"toolsets,omitzero"`
	Tools    struct {
		// Only names the tools that MCP clients get. Unset, they get every tool.
		Only []string `json:"only,omitzero"`
		// ReadOnly gives MCP clients only the tools that change nothing.
		ReadOnly bool `json:"readOnly,omitzero"`
	} `json:"tools,omitzero"`
	HTTP struct {
		// Host is the address on which serve listens.
		Host string `json:"host,omitzero"`
		// Port is the port on which serve listens.
		Port int `json:"port,omitzero"`
		// PublicURL is the address of the panel behind a reverse proxy, without a path.
		PublicURL string `json:"publicUrl,omitzero"`
	} `json:"http,omitzero"`
	Limits struct {
		// CallsPerMinute is for all of an account's keys together. Its browsers have as many again. Stdio, the command
		// line, signing out, revoking a session and deleting a key have no limit.
		CallsPerMinute int `json:"callsPerMinute,omitzero"`
	} `json:"limits,omitzero"`
	Notify struct {
		// URL is a Discord or Slack webhook.
		URL string `json:"url,omitzero"`
		// On says which of down, up, lag and error to post there. None means all.
		On []string `json:"on,omitzero"`
	} `json:"notify,omitzero"`
}

// ServerConfig says where one game server is and how to reach it.
type ServerConfig struct {
	Socket struct {
		// Host is the address on which to listen for the bridge plugin.
		Host string `json:"host,omitzero"`
		// Port is the port that the bridge plugin dials. A further server, or one with a file login, has a socket only
		// if this is set.
		Port int `json:"port,omitzero"`
		// PluginToken is the secret that the bridge plugin shows. The init command makes it. Without tokens, only
		// loopback is served.
		PluginToken string `json:"pluginToken,omitzero"`
		// ServerToken is the secret that is shown to the bridge plugin in return.
		ServerToken string `json:"serverToken,omitzero"`
	} `json:"socket,omitzero"`
	Paths struct {
		// GameRoot is the game's folder, such as tf, or the one above it. The other paths, the compiler and the logs
		// are found from it.
		GameRoot string `json:"gameRoot,omitzero"`
		// ScriptingDir is SourceMod's scripting folder, if it is not in addons/sourcemod. With +sm_basepath, set this
		// and pluginsDir: the other folders are found beside them.
		ScriptingDir string `json:"scriptingDir,omitzero"`
		// PluginsDir is SourceMod's plugins folder, if it is not in addons/sourcemod.
		PluginsDir string `json:"pluginsDir,omitzero"`
		// CfgDir is the game's cfg folder, if it is elsewhere.
		CfgDir string `json:"cfgDir,omitzero"`
		// ScratchDir holds the sources of scratch scripts while they run. For a further server it is scratch-NAME.
		ScratchDir string `json:"scratchDir,omitzero"`
	} `json:"paths,omitzero"`
	Compiler struct {
		// SpcompBin is the SourcePawn compiler. Unset, it is spcomp64 or spcomp in the scripting folder.
		SpcompBin string `json:"spcompBin,omitzero"`
	} `json:"compiler,omitzero"`
	RCON struct {
		// Host is the game's address. With a file login and no tunnel, it defaults to the login's host.
		Host string `json:"host,omitzero"`
		// Port is the game's port.
		Port int `json:"port,omitzero"`
		// Password is the game's rcon_password. Without one, RCON is off. For the default server, SM_RCON_PASSWORD
		// wins over it.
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
