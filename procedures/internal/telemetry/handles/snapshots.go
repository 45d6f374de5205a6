package handles

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moment"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxSnapshots = 200

// A Snapshot is the counts at one time.
type Snapshot struct {
	At     time.Time
	Counts []Count
}

// Snapshots is a folder of the latest snapshots. They are on disk because the
// two calls that name a leak may be served by different processes.
type Snapshots string

// Save keeps a snapshot and returns its id.
func (s Snapshots) Save(snapshot Snapshot) (id string, err error) {
	content, err := json.Marshal(snapshot)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return "", err
	}
	id = idAt(snapshot.At)
	if err := os.WriteFile(filepath.Join(string(s), id), content, 0o600); err != nil {
		return "", err
	}
	kept, err := os.ReadDir(string(s))
	for _, old := range kept[:max(0, len(kept)-maxSnapshots)] {
		_ = os.Remove(filepath.Join(string(s), old.Name())) // the next save tries again
	}
	return id, err
}

// idAt gives ids that sort by age.
func idAt(at time.Time) string { return strconv.FormatInt(at.UnixNano(), 36) }

// Find returns the snapshot that since names: by its id, or as the first one taken since a time or an age.
func (s Snapshots) Find(since string) (Snapshot, error) {
	snapshot, err := s.Load(since)
	var from moment.Time
	if err == nil || from.UnmarshalText([]byte(since)) != nil {
		return snapshot, err
	}
	kept, err := os.ReadDir(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Snapshot{}, err
	}
	for _, file := range kept {
		if nanos, err := strconv.ParseInt(file.Name(), 36, 64); err == nil && !time.Unix(0, nanos).Before(from.At) {
			return s.Load(file.Name())
		}
	}
	return Snapshot{}, router.Errorf(router.NotFound, "since: no snapshot was taken since %s; each call without since takes one", since)
}

// Load returns the snapshot with an id.
func (s Snapshots) Load(id string) (snapshot Snapshot, err error) {
	content, err := fs.ReadFile(os.DirFS(string(s)), id)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) || err == nil && json.Unmarshal(content, &snapshot) != nil {
		return Snapshot{}, router.Errorf(router.NotFound, "since: there is no snapshot %q; the last %d of each server are kept", id, maxSnapshots)
	}
	return snapshot, err
}
