package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A wayBack is the ledger's entry for a change: all that it takes to undo it.
type wayBack struct {
	Files   []changedFile
	Note    json.RawMessage  `json:",omitempty"` // only a trial has one
	Receipt *history.Receipt `json:",omitempty"` // only a package's change has one
}

type changedFile struct {
	Path          string
	Before, After string // versions
	// Earlier is left out for a lone write, which cannot be half made.
	Earlier *Content `json:",omitempty"`

	at       Path   // zero until it is located
	spare    string // the base name of a copy of Earlier beside the file
	restored bool
}

// A Pending change is one that has been neither kept nor given up.
type Pending struct {
	wayBack
	workspace *Workspace
	token     string // its key in the ledger, and its name in the history until it has an id
	id        int64
	undoes    int64
	firstKept string
	entered   bool     // it is in the ledger
	noted     bool     // it is among the lone writes
	overtaken []string // its files that someone else has changed since

	receiptRestored bool
}

// Try is [Workspace.Change] for a change that must prove itself, and does not
// last unless [Pending.Keep] is called. Should this process die first, the next
// one puts the files back and offers note through [Workspace.Abandoned].
func (w *Workspace) Try(ctx context.Context, note any, edits ...Edit) (trial *Pending, err error) {
	trial = &Pending{workspace: w}
	if trial.Note, err = json.Marshal(note); err != nil {
		return nil, err
	}
	return trial, trial.make(ctx, edits)
}

// Changed returns what the change did to each file that it made different.
func (c *Pending) Changed() (parts []history.Part) {
	for _, file := range c.Files {
		parts = append(parts, history.Part{Path: file.Path, Action: action(file.Before != "", file.After != "")})
	}
	return parts
}

// ID is the change's entry in the history, or 0 if it has none.
func (c *Pending) ID() int64 { return c.id }

func (c *Pending) isTrial() bool { return c.Note != nil }

// enter puts the way back in the ledger.
func (c *Pending) enter(steps []step) error {
	undoable := c.isTrial() || len(steps) > 1 || c.Receipt != nil
	for _, s := range steps {
		file := changedFile{Path: s.path.Abs, Before: s.before.Version(), After: s.after.Version(), at: s.path}
		if undoable {
			file.Earlier = s.before
		}
		c.Files = append(c.Files, file)
	}
	var err error
	switch {
	case c.workspace.ledger == "", !undoable && !slices.ContainsFunc(steps, func(s step) bool { return s.path.isKept() }):
		return nil
	case undoable:
		if err = c.workspace.ledger.PutSynced(c.token, &c.wayBack); err != nil {
			_ = c.workspace.ledger.Forget(c.token) // half an entry is harmless
		}
	default:
		err = c.workspace.lone.begin(c.token, c.Files)
	}
	if err != nil {
		return &router.Error{Code: router.ServiceUnavailable, Cause: err,
			Message: "nothing was changed, because the way back cannot be written: check that dataDir is writable and has space"}
	}
	c.entered, c.noted = undoable, !undoable
	return nil
}

// makeSpares lays a copy of each earlier version beside its file, so that going
// back takes a rename and works on a disk that has filled up meanwhile.
func (c *Pending) makeSpares(ctx context.Context) error {
	return c.forEachFile(func(file *changedFile) error {
		if file.Earlier == nil {
			return nil
		}
		file.spare = gamefs.TempName()
		err := file.Earlier.writeTo(ctx, file.at.folder.fsys, file.spareName(), gamefs.WriteOptions{Mode: file.Earlier.Mode})
		return explain("change", file.Path, err)
	})
}

func (c *Pending) forEachFile(work func(*changedFile) error) error {
	return forEach(c.Files, func(file changedFile) Path { return file.at }, func(i int, _ changedFile) error { return work(&c.Files[i]) })
}

func (f *changedFile) spareName() gamefs.Name {
	return gamefs.Name{Root: f.at.name.Root, Rel: path.Join(path.Dir(f.at.Rel()), f.spare)}
}

// Keep makes the change last.
func (c *Pending) Keep(ctx context.Context) error {
	if c.id != 0 {
		audit.NoteFileChange(ctx, c.id, c.firstKept)
	}
	return c.forget(ctx)
}

// Drop ends a change whose files are restored, and takes it out of the history.
// It stays there if someone else's change builds on it.
func (c *Pending) Drop(ctx context.Context) error {
	if history := c.workspace.opts.History; history != nil && c.overtaken == nil {
		history.Retract(context.WithoutCancel(ctx), c.token)
	}
	return c.forget(ctx)
}

func (c *Pending) forget(ctx context.Context) error {
	c.workspace.unfinished.remove(c)
	_ = c.forEachFile(func(file *changedFile) error {
		if file.spare != "" {
			_ = file.at.folder.fsys.Remove(context.WithoutCancel(ctx), file.spareName()) // else a later start tidies it away
		}
		return nil
	})
	if c.noted {
		c.noted = false
		return c.workspace.lone.end(c.token)
	}
	if !c.entered {
		return nil
	}
	err := c.workspace.ledger.Forget(c.token)
	if c.Receipt != nil {
		_ = c.workspace.sweepSpool(context.WithoutCancel(ctx)) // Settle tries again
	}
	return err
}

// Restore puts the earlier files back, and reports whether all are as they were
// before. A file that someone else has changed since is left alone. Files need
// neither the database nor free space. It may be called again after an error.
func (c *Pending) Restore(ctx context.Context) (asBefore bool, err error) {
	paths, err := c.locate(ctx)
	if err != nil {
		return false, err
	}
	unlock, err := lock(ctx, paths...)
	if err != nil {
		return false, err
	}
	defer unlock()
	err = c.restore(ctx)
	return err == nil && c.overtaken == nil, err
}

// LeftAlone returns the files that [Pending.Restore] did not put back, because someone else has changed them.
func (c *Pending) LeftAlone() []string { return c.overtaken }

// locate finds the files of a change that was read from the ledger.
func (c *Pending) locate(ctx context.Context) (paths []Path, err error) {
	for i := range c.Files {
		file := &c.Files[i]
		if file.at.folder == nil {
			if file.at, err = c.workspace.reach(c.Receipt).locateAbsolute(ctx, file.Path); err != nil {
				return nil, err
			}
		}
		paths = append(paths, file.at)
	}
	return paths, nil
}

func (c *Pending) restore(ctx context.Context) error {
	for i, file := range slices.Backward(c.Files) {
		if file.restored { // whatever is there now is someone's later work
			continue
		}
		now, err := file.at.Version(ctx)
		switch {
		case err != nil:
			return err
		case now == file.Before:
		case now != file.After || file.Earlier == nil && file.Before != "":
			c.overtaken = append(c.overtaken, file.Path)
		default:
			if err := file.putBack(ctx); err != nil {
				return err
			}
		}
		c.Files[i].restored = true
	}
	return c.restoreReceipt(ctx)
}

func (f *changedFile) putBack(ctx context.Context) error {
	if f.spare != "" {
		err := f.at.folder.fsys.Rename(ctx, f.spareName(), path.Base(f.at.Rel()))
		if !errors.Is(err, fs.ErrNotExist) { // another process may have tidied it away
			return explain("restore", f.Path, err)
		}
	}
	return f.at.become(ctx, f.Earlier)
}

// giveUp takes back a change that failed part-way. The caller holds its locks.
func (c *Pending) giveUp(ctx context.Context, cause error) error {
	c.Note = nil // the caller gets an error, and so has nothing more to do
	if err := c.restore(ctx); err != nil {
		c.workspace.unfinished.add(c)
		return fmt.Errorf("%w. What was already changed is put back as soon as that can be done", cause)
	}
	if len(c.Files) == 1 { // it failed, so nothing can build on it
		c.overtaken = nil
	}
	return errors.Join(cause, c.Drop(ctx))
}
