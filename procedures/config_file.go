package procedures

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	configName       = "config.json"
	configVariable   = "SM_MCP_CONFIG"
	passwordVariable = "SM_RCON_PASSWORD"
)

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
	config.RCON.Password = cmp.Or(passwordFromEnvironment(), config.RCON.Password)
	if config.Remote.URL != "" {
		config.Remote.Password = cmp.Or(os.Getenv(remotePasswordVariable), config.Remote.Password)
	}
	return config.complete()
}

func passwordFromEnvironment() string {
	if password := os.Getenv(passwordVariable); strings.TrimSpace(password) != "" {
		return password
	}
	return ""
}

// configPath never looks in the working folder: clients start us in strangers'
// repositories, and a config names a program to run.
func configPath(named string) (string, error) {
	if named != "" {
		file, err := argumentPath(named)
		if info, statErr := os.Stat(file); statErr == nil && info.IsDir() {
			return "", fmt.Errorf("%s is a folder; a config is a file, such as %s", named, configName)
		}
		return file, err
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

// backupsOf returns the replaced versions of a config, oldest first, and last the name for the next.
func backupsOf(file string) []string {
	backups := []string{file + ".bak"}
	for exists(backups[len(backups)-1]) {
		backups = append(backups, backups[0]+strconv.Itoa(len(backups)+1))
	}
	return backups
}

// privatePaths are what no tool may read or write.
func (c Config) privatePaths() []string {
	private := append(backupsOf(c.File), c.File, c.DataDir)
	for _, name := range c.serverNames() {
		if server, _ := c.server(name); server.Remote.KeyFile != "" {
			private = append(private, server.Remote.KeyFile)
		}
	}
	return private
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
