package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/meanwhile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A step is one file that a change creates, replaces or deletes.
type step struct {
	path          Path
	before, after *Content
}

// Change makes all of the edits or none, even if this process is killed. It
// returns the id of their one entry in the history, or 0 if there is nothing to keep.
func (w *Workspace) Change(ctx context.Context, edits ...Edit) (id int64, err error) {
	return w.change(ctx, &Pending{workspace: w}, edits)
}

func (w *Workspace) change(ctx context.Context, change *Pending, edits []Edit) (id int64, err error) {
	if err := change.make(ctx, edits); err != nil {
		return 0, err
	}
	return change.id, change.Keep(ctx)
}

// make writes the way back, then the history, and only then the files.
func (c *Pending) make(ctx context.Context, edits []Edit) error {
	c.token = rand.Text()
	if c.Receipt != nil {
		defer func() { _ = c.workspace.sweepSpool(context.WithoutCancel(ctx)) }() // Settle tries again
		c.workspace.spooling.RLock()
		defer c.workspace.spooling.RUnlock()
	}
	paths, err := checkEdits(ctx, edits)
	if err != nil {
		return err
	}
	unlock, err := lock(ctx, paths...)
	if err != nil {
		return err
	}
	defer unlock()
	planned := gamefs.Afresh(ctx) // the writes need not ask again what the plan found
	steps, err := c.plan(planned, edits)
	if err != nil {
		return err
	}

	ctx = context.WithoutCancel(ctx) // a caller that hangs up must not leave the change half made
	if err := c.enter(steps); err != nil {
		return err
	}
	if c.noted && steps[0].replacesLocalFile() {
		return c.replaceWhileRecording(ctx, steps[0])
	}
	if err = c.record(ctx, steps); err != nil {
		return errors.Join(err, c.forget(ctx))
	}
	planned = context.WithoutCancel(planned)
	if err = c.makeSpares(planned); err == nil {
		err = take(planned, steps)
	}
	if err != nil {
		return c.giveUp(ctx, err)
	}
	return nil
}

func (s step) replacesLocalFile() bool { return s.before != nil && s.after != nil && s.path.IsLocal() }

// replaceWhileRecording writes the history while the content reaches the disk. The file still changes last.
func (c *Pending) replaceWhileRecording(ctx context.Context, s step) error {
	recorded := meanwhile.Do(func() error { return c.record(ctx, []step{s}) })
	err := s.path.write(ctx, s.after, recorded)
	if unrecorded := recorded(); unrecorded != nil {
		return errors.Join(unrecorded, c.forget(ctx))
	} else if err != nil {
		return c.giveUp(ctx, err)
	}
	return nil
}

func checkEdits(ctx context.Context, edits []Edit) (paths []Path, err error) {
	named := map[string]string{}
	for _, edit := range edits {
		p := edit.Path
		if err := p.checkWritable(ctx); err != nil {
			return nil, err
		}
		// On a disk that ignores case, the second edit would undo the first.
		if earlier, twice := named[strings.ToLower(p.Abs)]; twice {
			return nil, router.Errorf(router.BadRequest, "one change cannot have both %s and %s, which may be one file", earlier, p.Abs)
		}
		named[strings.ToLower(p.Abs)], paths = p.Abs, append(paths, p)
	}
	return paths, nil
}

// plan leaves out the edits that change nothing. Deletions come last, so that a file being moved is always somewhere.
func (c *Pending) plan(ctx context.Context, edits []Edit) ([]step, error) {
	contents := make([]*Content, len(edits))
	err := forEach(edits, func(edit Edit) Path { return edit.Path }, func(i int, edit Edit) (err error) {
		contents[i], err = c.earlier(ctx, edit.Path)
		return err
	})
	if err != nil {
		return nil, err
	}
	var writes, deletions []step
	for i, edit := range edits {
		before := contents[i]
		switch after, err := edit.Make(before); {
		case err != nil:
			return nil, err
		case before.equals(after):
		case after == nil:
			deletions = append(deletions, step{edit.Path, before, nil})
		case len(after.Data) > maxFileBytes:
			return nil, edit.Path.tooLarge(maxFileBytes)
		default:
			writes = append(writes, step{edit.Path, before, after})
		}
	}
	return slices.Concat(writes, deletions), nil
}

func (c *Pending) record(ctx context.Context, steps []step) (err error) {
	change := history.Change{Token: c.token, Undoes: c.undoes, Receipt: c.Receipt}
	diffRoom := textfile.MaxDiffBytes
	for i, s := range steps {
		if c.workspace.opts.History != nil && s.path.isKept() {
			file := s.describe(c.Files[i].After, diffRoom > 0)
			change.Files, diffRoom = append(change.Files, file), diffRoom-len(file.Text)
			if file.Spooled != "" {
				change.Spooled += s.before.Size()
			}
		}
	}
	if len(change.Files) > 0 {
		c.firstKept = change.Files[0].Path
		c.id, err = c.workspace.opts.History.Record(ctx, change)
	} else if c.Receipt != nil {
		err = c.workspace.opts.History.Swap(ctx, c.Receipt)
	}
	return err
}

// maxSpooledDiffBytes bounds a spooled file that is read into memory for its diff.
const maxSpooledDiffBytes = 1 << 20

// describe makes no diff once a change has more than the history would show.
func (s step) describe(left string, withDiff bool) history.File {
	file := history.File{Path: s.path.Abs, Action: action(s.before != nil, s.after != nil), Left: left}
	if s.before != nil {
		file.Before, file.Mode = s.before.Data, s.before.Mode
	}
	limit := int64(maxFileBytes)
	if s.path.isForPackage() {
		file.Spooled, limit = s.before.Version(), maxSpooledDiffBytes
	}
	if !withDiff {
		file.Truncated = true
		return file
	}
	before, hasBefore := s.before.Load(limit)
	after, hasAfter := s.after.Load(limit)
	if !hasBefore || !hasAfter {
		file.Binary = true
	} else if file.Diff = history.DiffOf(s.path.Rel(), before, after); s.path.noDiff {
		file.Text, file.Truncated = "", false
	}
	return file
}

func action(existed, exists bool) string {
	switch {
	case !existed:
		return history.Created
	case !exists:
		return history.Deleted
	}
	return history.Updated
}

func take(ctx context.Context, steps []step) error {
	deletions := slices.IndexFunc(steps, func(s step) bool { return s.after == nil })
	if deletions < 0 {
		deletions = len(steps)
	}
	for _, group := range [][]step{steps[:deletions], steps[deletions:]} {
		if err := forEach(group, func(s step) Path { return s.path }, func(_ int, s step) error { return s.path.become(ctx, s.after) }); err != nil {
			return err
		}
	}
	return nil
}

// become writes the file, or deletes it if content is nil.
func (p Path) become(ctx context.Context, content *Content) error {
	if content == nil {
		return explain("change", p.Abs, p.folder.fsys.Remove(ctx, p.name))
	}
	return p.write(ctx, content, nil)
}

func (p Path) write(ctx context.Context, content *Content, ready func() error) error {
	opts := gamefs.WriteOptions{Mode: content.Mode, Unsynced: p.fleeting, PrivateRoot: p.Root == Scratch, Ready: ready}
	err := content.writeTo(ctx, p.folder.fsys, p.name, opts)
	if name, ok := p.fromGameFolder(); ok && errors.Is(err, fs.ErrNotExist) {
		err = content.writeTo(ctx, p.folder.fsys, name, opts)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return router.Errorf(router.PreconditionFailed, "the %s folder %s does not exist: check paths in the config", p.Root, p.folder.abs("."))
	}
	return explain("change", p.Abs, err)
}
