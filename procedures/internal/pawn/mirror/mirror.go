// Package mirror keeps local copies of a remote server's sources and includes,
// since the compiler runs on this machine.
package mirror

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// maxFileBytes is many times the largest known source.
	maxFileBytes = 8 << 20
	// maxBytes bounds what a host can make us store at once.
	maxBytes = 256 << 20

	atOnce = 1024
)

// A Mirror holds only what the server's roots let a tool read. Each copy lies at its remote path under one folder.
type Mirror struct {
	files      *workspace.Workspace
	dir        string
	stampsFile string
	updating   *semaphore.Weighted
}

// New returns the mirror that is kept in stateDir. It touches no file.
func New(files *workspace.Workspace, stateDir string) *Mirror {
	return &Mirror{files, filepath.Join(stateDir, "files"), filepath.Join(stateDir, "stamps.json"), semaphore.NewWeighted(1)}
}

// Dir is the folder of the copies.
func (m *Mirror) Dir() string { return m.dir }

// Local returns where the copy of a remote file or folder belongs. A local path is returned as it is.
func (m *Mirror) Local(abs string) string {
	if !m.files.IsRemote(abs) {
		return abs
	}
	// A Windows host's paths start with /C:, and no name on Windows may hold a colon.
	return filepath.Join(m.dir, filepath.FromSlash(strings.ReplaceAll(abs, ":", "%3A")))
}

// Origin undoes [Mirror.Local].
func (m *Mirror) Origin(file string) (abs string, isCopy bool) {
	rel, isCopy := gamefs.Below(filepath.ToSlash(m.dir), filepath.ToSlash(filepath.Clean(file)))
	if !isCopy {
		return file, false
	}
	return path.Join("/", strings.ReplaceAll(rel, "%3A", ":")), true
}

// Update makes each of the copies match the server's file, and deletes it if there is none that may be read.
// When nothing has changed, that is one round trip for them all.
func (m *Mirror) Update(ctx context.Context, copies ...string) error {
	if err := m.updating.Acquire(ctx, 1); err != nil {
		return err
	}
	defer m.updating.Release(1)
	stamps := map[string]stamp{}
	saved, _ := os.ReadFile(m.stampsFile)
	_ = json.Unmarshal(saved, &stamps) // without its stamp, a file is fetched again

	ctx = gamefs.Remembering(ctx)
	now, room := make([]stamp, len(copies)), semaphore.NewWeighted(maxBytes)
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, file := range copies {
		group.Go(func() (err error) {
			now[i], err = m.update(ctx, file, stamps[file], room)
			return err
		})
	}
	err := group.Wait()

	before := maps.Clone(stamps)
	for i, file := range copies {
		if stamps[file] = now[i]; now[i] == (stamp{}) {
			delete(stamps, file)
		}
	}
	if maps.Equal(before, stamps) {
		return err
	}
	saved, _ = json.Marshal(stamps)
	return errors.Join(err, store(ctx, m.stampsFile, saved))
}

func (m *Mirror) update(ctx context.Context, file string, was stamp, room *semaphore.Weighted) (stamp, error) {
	abs, _ := m.Origin(file)
	source, err := m.files.At(ctx, "", abs)
	var info fs.FileInfo
	if err == nil {
		info, err = source.Stat(ctx)
	}
	switch refusal, _ := errors.AsType[*router.Error](err); {
	case err == nil && info.Mode().IsRegular() && !source.IsLocal():
	case err == nil, errors.Is(err, fs.ErrNotExist), refusal != nil && refusal.Code == router.Forbidden:
		return stamp{}, os.RemoveAll(file)
	default:
		return was, err
	}

	is := was.next(info, time.Now())
	if _, err := os.Stat(file); err == nil && was.Settled && is == was {
		return was, nil
	}
	if !room.TryAcquire(min(max(info.Size(), 0), maxFileBytes)) {
		return stamp{}, errTooMuch
	}
	data, err := source.ReadAtMost(ctx, maxFileBytes)
	if err == nil {
		err = store(ctx, file, data)
	}
	if err != nil {
		return stamp{}, err
	}
	return is, nil
}

var errTooMuch = router.Errorf(router.PayloadTooLarge, "the server's sources and includes are too large to copy: the limit is %d MiB", maxBytes>>20)

func store(ctx context.Context, file string, data []byte) error {
	name := gamefs.Name{Root: filepath.ToSlash(filepath.Dir(file)), Rel: filepath.Base(file)}
	if err := gamefs.WriteFile(ctx, local.Disk{}, name, data, gamefs.WriteOptions{Mode: 0o600, Unsynced: true, PrivateRoot: true}); err != nil {
		return fmt.Errorf("copying a file of the server to dataDir: %w", err)
	}
	return nil
}
