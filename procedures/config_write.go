package procedures

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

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
