package scratch

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// A ledger is a folder with an entry for each plugin that the game may have
// loaded. The entry is made before any other file and removed after the unload,
// so no crash loses track of a script. It holds the [Info] of a script that is
// wanted. Any other entry, a half-written one too, is a plugin to get rid of.
type ledger string

func (l ledger) path(file string) string { return filepath.Join(string(l), url.PathEscape(file)) }

// condemn enters a plugin as unwanted, whether or not it was wanted before.
func (l ledger) condemn(file string) error {
	if err := os.MkdirAll(string(l), 0o700); err != nil {
		return err
	}
	return os.WriteFile(l.path(file), nil, 0o600)
}

func (l ledger) keep(info Info) error {
	entry, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return os.WriteFile(l.path(info.File), entry, 0o600)
}

func (l ledger) forget(file string) error { return unlessMissing(os.Remove(l.path(file))) }

func (l ledger) read() (wanted []Info, unwanted []string, err error) {
	entries, err := os.ReadDir(string(l))
	if err != nil {
		return nil, nil, unlessMissing(err)
	}
	for _, entry := range entries {
		file, err := url.PathUnescape(entry.Name())
		if err != nil || !isScratchFile(file) {
			continue
		}
		var info Info
		switch content, err := os.ReadFile(l.path(file)); {
		case unlessMissing(err) != nil:
			return nil, nil, err
		case json.Unmarshal(content, &info) == nil:
			wanted = append(wanted, info)
		case err == nil:
			unwanted = append(unwanted, file)
		}
	}
	return wanted, unwanted, nil
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
