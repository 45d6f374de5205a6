package handles

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strconv"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/moment"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	maxSnapshots     = 200
	maxSnapshotBytes = 16 << 20
)

// A Snapshot is the counts at one time.
type Snapshot struct {
	At     time.Time
	Counts []Count
}

// Snapshots is a folder of the latest snapshots. They are on disk because the
// two calls that name a leak may be served by different processes.
type Snapshots struct {
	FS  gamefs.FS
	Dir string
}

func (s Snapshots) file(id string) gamefs.Name { return gamefs.Name{Root: s.Dir, Rel: id} }

// Save keeps a snapshot and returns its id.
func (s Snapshots) Save(ctx context.Context, snapshot Snapshot) (id string, err error) {
	content, err := json.Marshal(snapshot)
	if err != nil {
		return "", err
	}
	id = idAt(snapshot.At)
	if err := gamefs.WriteFile(ctx, s.FS, s.file(id), content, gamefs.WriteOptions{Mode: 0o600, Unsynced: true, PrivateRoot: true}); err != nil {
		return "", err
	}
	kept, err := s.FS.List(ctx, gamefs.At(s.Dir))
	for _, old := range kept[:max(0, len(kept)-maxSnapshots)] {
		_ = s.FS.Remove(ctx, s.file(old.Name())) // the next save tries again
	}
	return id, err
}

// idAt gives ids that sort by age.
func idAt(at time.Time) string { return strconv.FormatInt(at.UnixNano(), 36) }

// Find returns the snapshot that since names: by its id, or as the first one taken since a time or an age.
func (s Snapshots) Find(ctx context.Context, since string) (Snapshot, error) {
	snapshot, err := s.Load(ctx, since)
	var from moment.Time
	if err == nil || from.UnmarshalText([]byte(since)) != nil {
		return snapshot, err
	}
	kept, err := s.FS.List(ctx, gamefs.At(s.Dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Snapshot{}, err
	}
	for _, file := range kept {
		if nanos, err := strconv.ParseInt(file.Name(), 36, 64); err == nil && !time.Unix(0, nanos).Before(from.At) {
			return s.Load(ctx, file.Name())
		}
	}
	return Snapshot{}, router.Errorf(router.NotFound, "since: no snapshot was taken since %s; each call without since takes one", since)
}

// Load returns the snapshot with an id.
func (s Snapshots) Load(ctx context.Context, id string) (snapshot Snapshot, err error) {
	missing := router.Errorf(router.NotFound, "since: there is no snapshot %q; the last %d of each server are kept", id, maxSnapshots)
	if _, err := strconv.ParseUint(id, 36, 63); err != nil {
		return Snapshot{}, missing
	}
	content, err := gamefs.ReadFile(ctx, s.FS, s.file(id), maxSnapshotBytes)
	if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(content, &snapshot) != nil {
		return Snapshot{}, missing
	}
	return snapshot, err
}
