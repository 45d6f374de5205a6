package procedures

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
)

// AddWorkspaces adds folders to the workspaces of a config file, and leaves the
// rest of its text as it is. It returns those that were not there yet.
func AddWorkspaces(ctx context.Context, configFile string, folders ...string) (added []string, err error) {
	config, err := LoadConfig(configFile)
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if folder, err = argumentPath(folder); err != nil {
			return nil, err
		}
		if !slices.Contains(config.Workspaces, folder) && !slices.Contains(added, folder) {
			added = append(added, folder)
		}
	}
	if len(added) == 0 {
		return nil, nil
	}
	if _, err := (Config{File: config.File, Workspaces: added}).complete(); err != nil {
		return nil, err
	}

	data, err := os.ReadFile(config.File)
	if err == nil {
		data, err = appendToList(data, "workspaces", added)
	}
	if err == nil {
		err = gamefs.WriteFile(ctx, local.Disk{}, gamefs.At(filepath.ToSlash(config.File)), data, gamefs.WriteOptions{})
	}
	if err != nil {
		return nil, fmt.Errorf("adding workspaces to %s: %w", config.File, err)
	}
	return added, nil
}

// appendToList adds items to the list at a top-level key of a sound config, which may lack that key.
func appendToList(data []byte, key string, items []string) ([]byte, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	if open, _ := tokens.Token(); open != json.Delim('{') {
		return nil, errors.New("it is not an object in braces")
	}
	end, separator := tokens.InputOffset(), ""
	for tokens.More() {
		var value json.RawMessage
		name, _ := tokens.Token() // Decode meets the same error
		if err := tokens.Decode(&value); err != nil {
			return nil, err
		}
		if end, separator = tokens.InputOffset(), ","; name == key {
			var old []string
			_ = json.Unmarshal(value, &old) // a blank string is an empty list
			list, err := json.Marshal(append(old, items...))
			return slices.Concat(text[:end-int64(len(value))], list, text[end:]), err
		}
	}
	list, err := json.Marshal(items)
	member := fmt.Appendf(nil, "%s%s  %q: %s", separator, textfile.Newline(text), key, list)
	return slices.Concat(text[:end], member, text[end:]), err
}
