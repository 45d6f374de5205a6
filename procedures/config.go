package procedures

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultServer         = "default"
	defaultHost           = "127.0.0.1"
	defaultSocketPort     = 27100
	defaultRCONPort       = 27015
	defaultHTTPPort       = 27180
	defaultRetentionDays  = 30
	defaultCallsPerMinute = 600

	configName       = "config.json"
	backupSuffix     = ".bak"
	configVariable   = "SM_MCP_CONFIG"
	passwordVariable = "SM_RCON_PASSWORD"
)

// Config is the content of a config file. A zero field takes its default.
type Config struct {
	// File is where the config was read from, or would be. Relative paths
	// start at its folder.
	File string `json:"-"`

	// The top level describes the server named "default".
	ServerConfig
	Servers map[string]ServerConfig `json:"servers,omitzero"`

	DataDir       string `json:"dataDir,omitzero"`
	RetentionDays int    `json:"retentionDays,omitzero"`
	Tools         struct {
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
}

// LoadConfig reads the config at path and fills in the defaults. With an empty
// path it tries SM_MCP_CONFIG, then config.json beside the binary, then the
// user's config folder, and gives the defaults if there is no file.
func LoadConfig(path string) (Config, error) {
	path = cmp.Or(path, os.Getenv(configVariable))
	named := path != ""
	path, err := configPath(path)
	if err != nil {
		return Config{}, err
	}

	config := Config{File: path}
	switch data, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist) && named:
		return Config{}, fmt.Errorf("there is no config at %s; `sourcemod-mcp init GAMEDIR` writes one", path)
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return Config{}, fmt.Errorf("reading the config: %w", err)
	default:
		if err := decodeConfig(data, &config); err != nil {
			return Config{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	if password := os.Getenv(passwordVariable); strings.TrimSpace(password) != "" {
		config.RCON.Password = password
	}
	return config.complete()
}

// configPath never looks in the working folder: clients start us in strangers'
// repositories, and a config names a program to run.
func configPath(named string) (string, error) {
	if named != "" {
		return filepath.Abs(named)
	}
	if binary, err := os.Executable(); err == nil {
		if beside := filepath.Join(filepath.Dir(binary), configName); exists(beside) {
			return beside, nil
		}
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("finding the user's config folder: %w; name a config instead", err)
	}
	return filepath.Join(dir, "sourcemod-mcp", configName), nil
}

// complete returns c with defaults and absolute paths, or what is wrong with it.
func (c Config) complete() (Config, error) {
	var err error
	if c.File, err = configPath(c.File); err != nil {
		return Config{}, err
	}
	dir := filepath.Dir(c.File)

	c.Socket.Port = cmp.Or(c.Socket.Port, defaultSocketPort)
	c.fill(dir, "scratch")
	c.Servers = maps.Clone(c.Servers)
	for name, server := range c.Servers {
		server.fill(dir, "scratch-"+name)
		c.Servers[name] = server
	}
	c.DataDir = absolute(dir, cmp.Or(c.DataDir, "sourcemod-mcp-data"))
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
	s.Socket.Host = cmp.Or(s.Socket.Host, defaultHost)
	s.RCON.Host = cmp.Or(s.RCON.Host, defaultHost)
	s.RCON.Port = cmp.Or(s.RCON.Port, defaultRCONPort)
	s.Paths.ScratchDir = cmp.Or(s.Paths.ScratchDir, scratch)
	for _, path := range s.pathsByKey() {
		*path = absolute(dir, *path)
	}
}

func (s *ServerConfig) pathsByKey() map[string]*string {
	return map[string]*string{
		"paths.gameRoot":     &s.Paths.GameRoot,
		"paths.scriptingDir": &s.Paths.ScriptingDir,
		"paths.pluginsDir":   &s.Paths.PluginsDir,
		"paths.cfgDir":       &s.Paths.CfgDir,
		"paths.scratchDir":   &s.Paths.ScratchDir,
		"compiler.spcompBin": &s.Compiler.SpcompBin,
	}
}

// listenAddress is empty for a further server that names no socket port.
func (s *ServerConfig) listenAddress() string {
	if s.Socket.Port == 0 {
		return ""
	}
	return net.JoinHostPort(s.Socket.Host, strconv.Itoa(s.Socket.Port))
}

func (s *ServerConfig) rconAddress() string {
	return net.JoinHostPort(s.RCON.Host, strconv.Itoa(s.RCON.Port))
}

// serverNames has the default server first, and the rest sorted.
func (c Config) serverNames() []string {
	return append([]string{defaultServer}, slices.Sorted(maps.Keys(c.Servers))...)
}

// server returns a server's settings and the prefix of their keys in the file.
func (c Config) server(name string) (server ServerConfig, keyPrefix string) {
	if name == defaultServer {
		return c.ServerConfig, ""
	}
	return c.Servers[name], "servers." + name + "."
}

// secrets returns what must reach no log, audit row or event.
func (c Config) secrets() (secrets []string) {
	for _, name := range c.serverNames() {
		server, _ := c.server(name)
		secrets = append(secrets, server.RCON.Password, server.Socket.PluginToken, server.Socket.ServerToken)
	}
	return secrets
}

func absolute(dir, path string) string {
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
