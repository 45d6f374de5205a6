package procedures

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	configName       = "config.json"
	configVariable   = "SM_MCP_CONFIG"
	passwordVariable = "SM_RCON_PASSWORD"

	// claimName is the file in dataDir that names the last config to use it.
	claimName = "config-path"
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
	if password := os.Getenv(passwordVariable); strings.TrimSpace(password) != "" {
		config.RCON.Password = password
	}
	return config.complete()
}

// configPath never looks in the working folder: clients start us in strangers'
// repositories, and a config names a program to run.
func configPath(named string) (string, error) {
	if info, err := os.Stat(named); err == nil && info.IsDir() {
		return "", fmt.Errorf("%s is a folder; a config is a file, such as %s", named, configName)
	}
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

// backupsOf returns the replaced versions of a config, oldest first, and last the name for the next.
func backupsOf(file string) []string {
	backups := []string{file + ".bak"}
	for exists(backups[len(backups)-1]) {
		backups = append(backups, backups[0]+strconv.Itoa(len(backups)+1))
	}
	return backups
}

// privatePaths are what no tool may read or write.
func (c Config) privatePaths() []string { return append(backupsOf(c.File), c.File, c.DataDir) }

// claimDataDir refuses a dataDir that a config for other games also has. All
// processes on a dataDir pass their calls to one, which would run them on its own games.
func (c Config) claimDataDir() error {
	claim := filepath.Join(c.DataDir, claimName)
	last, _ := os.ReadFile(claim) // a new dataDir has none
	if string(last) == c.File {
		return nil
	}
	if len(last) > 0 {
		if other, err := LoadConfig(string(last)); err == nil && other.DataDir == c.DataDir && !c.hasGamesOf(other) {
			return fmt.Errorf("%s: dataDir: %s is also that of %s, which is for other game servers; "+
				"give each config its own dataDir and paths.scratchDir, or put both servers in one", c.File, c.DataDir, other.File)
		}
	}
	return os.WriteFile(claim, []byte(c.File), 0o600)
}

func (c Config) hasGamesOf(other Config) bool {
	return slices.EqualFunc(c.serverNames(), other.serverNames(), func(name, otherName string) bool {
		ours, _ := c.server(name)
		theirs, _ := other.server(name)
		return name == otherName && ours.rconAddress() == theirs.rconAddress() &&
			ours.listenAddress() == theirs.listenAddress() && findPaths(ours).GameRoot == findPaths(theirs).GameRoot
	})
}
