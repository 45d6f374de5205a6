package rollout

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

const (
	rollbackPatience = 15 * time.Second
	rollbackRetry    = 250 * time.Millisecond
)

// An undo is the way back from one rollout.
type undo struct {
	File       string
	Previous   *workspace.Content // nil if there was no file
	WasRunning bool
	BuildHash  [sha256.Size]byte
}

// A journal holds the undo of each rollout that has not ended. It is a
// workspace of its own, for the sake of atomic writes.
type journal struct{ files *workspace.Workspace }

func newJournal(dir string) journal {
	return journal{workspace.New(workspace.Options{Dirs: map[workspace.Root]string{workspace.Scratch: dir}})}
}

func (j journal) entry(file string) (workspace.Path, error) {
	return j.files.Resolve(workspace.Scratch, fmt.Sprintf("%x.json", sha256.Sum256([]byte(file))))
}

func (j journal) open(ctx context.Context, u undo) error {
	entry, err := j.entry(u.File)
	if err != nil {
		return err
	}
	content, err := json.Marshal(u)
	if err != nil {
		return err
	}
	return entry.Write(ctx, content)
}

func (j journal) close(u undo) error {
	entry, err := j.entry(u.File)
	if err != nil {
		return err
	}
	return os.Remove(entry.Abs)
}

func (j journal) unfinished() (undos []undo) {
	dir, err := j.files.Resolve(workspace.Scratch, ".")
	if err != nil {
		return nil
	}
	for entry := range workspace.Files(dir) {
		var u undo
		if content, err := entry.Read(); err == nil && json.Unmarshal(content, &u) == nil {
			undos = append(undos, u)
		}
	}
	return undos
}

func (j journal) find(file string) (undo, bool) {
	for _, u := range j.unfinished() {
		if u.File == file {
			return u, true
		}
	}
	return undo{}, false
}

// restoreFile puts the previous file back, unless someone has put a third one there since.
func (r *Rollouts) restoreFile(ctx context.Context, u undo) (restored bool, err error) {
	slot, err := Locate(r.Files, u.File)
	if err != nil {
		return false, err
	}
	err = slot.Path.Update(ctx, func(now *workspace.Content) (*workspace.Content, error) {
		if now != nil && sha256.Sum256(now.Data) == u.BuildHash {
			restored = true
			return u.Previous, nil
		}
		restored = now == u.Previous || now != nil && u.Previous != nil && bytes.Equal(now.Data, u.Previous.Data)
		return now, nil
	})
	return restored, err
}

// insist rolls back, and waits a while for a link that the new build has cut.
func (r *Rollouts) insist(ctx context.Context, u undo) (report string, asBefore bool) {
	for deadline := time.Now().Add(rollbackPatience); ; time.Sleep(rollbackRetry) {
		report, asBefore, err := r.rollBack(ctx, u)
		if err == nil {
			return report, asBefore
		}
		if time.Now().After(deadline) {
			r.recovery.Wake()
			return "The rollback is unfinished, and goes on by itself as soon as it can: " + err.Error(), false
		}
	}
}

// rollBack restores the file and the running plugin, and says how that went. After an error it is to be tried again.
func (r *Rollouts) rollBack(ctx context.Context, u undo) (report string, asBefore bool, err error) {
	restored, err := r.restoreFile(ctx, u)
	if err != nil {
		return "", false, err
	}
	report = "The file was changed by someone else meanwhile, and is left as it is."
	if restored {
		if report, asBefore, err = r.restorePlugin(ctx, u); err != nil {
			return "", false, err
		}
	}
	return report, asBefore, r.journal.close(u)
}

func (r *Rollouts) restorePlugin(ctx context.Context, u undo) (report string, asBefore bool, err error) {
	plugins, err := r.Link.Plugins(ctx)
	if err != nil {
		return "", false, err
	}
	var change plugin.PluginChange
	if u.WasRunning && u.Previous != nil {
		if change, err = r.start(ctx, Find(plugins, u.File)); change.OK {
			return "The previous build is restored and running again.", true, nil
		}
		return "The previous file is restored, but it does not run either: " + change.Reason, false, err
	}
	if change, err = r.Link.Unload(ctx, u.File); err == nil && change.Loaded {
		err = errors.New(change.Reason)
	}
	if u.Previous == nil {
		return "The new file is removed; there was no previous one.", !u.WasRunning, err
	}
	return "The previous file is restored. It was not running before, and is not loaded now.", true, err
}

// Tend finishes the rollbacks that a crash or an unreachable game cut short, until ctx ends.
func (r *Rollouts) Tend(ctx context.Context) { r.recovery.Run(ctx) }

// Recover tries once to finish those rollbacks, and reports whether none is left.
func (r *Rollouts) Recover(ctx context.Context) (done bool) {
	release, err := r.TakeTurn(ctx)
	if err != nil {
		return false
	}
	defer release()
	done = true
	for _, u := range r.journal.unfinished() {
		report, _, err := r.rollBack(ctx, u)
		if err != nil {
			done = false
			continue
		}
		r.Log.Info("took back an unfinished apply_plugin", "plugin", u.File, "outcome", report)
	}
	return done
}
