package procedures

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// expandHome reads a leading ~ or ~USER as a shell does. No shell has seen a
// path that comes from a config or from an MCP client's list of arguments.
func expandHome(path string) (string, error) {
	first, rest, _ := strings.Cut(filepath.ToSlash(path), "/")
	name, found := strings.CutPrefix(first, "~")
	if !found {
		return path, nil
	}
	if name == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("the home folder in %s is unknown (%w); write the whole path", path, err)
		}
		return filepath.Join(home, rest), nil
	}
	if account, err := user.Lookup(name); err == nil {
		return filepath.Join(account.HomeDir, rest), nil
	}
	return path, nil
}

// argumentPath completes a path from the command line or the environment.
func argumentPath(path string) (string, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// absolute completes a path from the config in dir. It leaves a ~ that it
// cannot expand for checkPath to refuse.
func absolute(dir, path string) string {
	expanded, err := expandHome(path)
	switch {
	case path == "" || err != nil:
		return path
	case filepath.IsAbs(expanded):
		return filepath.Clean(expanded)
	}
	return filepath.Join(dir, expanded)
}

// absoluteFolders is [absolute] for a list, less its blank and repeated entries.
func absoluteFolders(dir string, folders []string) (all []string) {
	for _, folder := range folders {
		if folder = absolute(dir, folder); folder != "" && !slices.Contains(all, folder) {
			all = append(all, folder)
		}
	}
	return all
}

// dataDirAt is [absolute] for dataDir. Earlier versions took ~ for a folder's
// name, and the accounts and history that they stored there stay in use.
func dataDirAt(dir, path string) string {
	if literal := filepath.Join(dir, path); strings.HasPrefix(path, "~") && exists(literal) {
		return literal
	}
	return absolute(dir, path)
}

// relative writes a path as a config would, so that its folder can be moved.
func relative(configFile, path string) string {
	if inside, err := filepath.Rel(filepath.Dir(configFile), path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
