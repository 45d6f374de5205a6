package workspace

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// unfinished holds the changes that no call is looking after: those of a dead
// process, and those whose files could not be put back at once.
type unfinished struct {
	due      atomic.Bool // the ledger has not been read since this process took over
	settling sync.Mutex

	mu      sync.Mutex
	changes []*Pending
}

func (u *unfinished) add(change *Pending) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !slices.Contains(u.changes, change) {
		u.changes = append(u.changes, change)
	}
}

func (u *unfinished) remove(change *Pending) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.changes = slices.DeleteFunc(u.changes, func(c *Pending) bool { return c == change })
}

func (u *unfinished) list(trials bool) []*Pending {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(u.changes), func(c *Pending) bool { return c.isTrial() != trials })
}

// TakeOver says that this process now runs the server's changes, so that any in
// the ledger are a dead process's. They are settled before the next path is resolved.
func (w *Workspace) TakeOver() {
	w.unfinished.mu.Lock()
	defer w.unfinished.mu.Unlock()
	w.unfinished.changes = nil // another process may have settled them meanwhile
	w.unfinished.due.Store(w.ledger != "")
}

// settleAtStart makes sure that no call sees half of a dead process's change.
func (w *Workspace) settleAtStart(ctx context.Context) error {
	if !w.unfinished.due.Load() {
		return nil
	}
	w.unfinished.settling.Lock()
	defer w.unfinished.settling.Unlock()
	if !w.unfinished.due.Load() {
		return nil
	}
	if err := w.lone.moveTo(w.ledger); err != nil {
		return explain("read", w.lone.journal.Path, err)
	}
	entries, err := w.ledger.Read()
	if err != nil {
		return explain("read", string(w.ledger), err)
	}
	ctx = context.WithoutCancel(ctx)
	for token, entry := range entries {
		if entry == nil { // the crash came before the first file was touched
			entry = &wayBack{}
		}
		change := &Pending{wayBack: *entry, workspace: w, token: token, entered: true}
		w.unfinished.add(change)
		_ = change.settle(ctx) // Settle tries again, and reports the cause
	}
	w.unfinished.due.Store(false)
	return nil
}

// Settle tries again to put back the files of each change that was cut short.
func (w *Workspace) Settle(ctx context.Context) error {
	err := w.settleAtStart(ctx)
	w.unfinished.settling.Lock()
	defer w.unfinished.settling.Unlock()
	for _, change := range w.unfinished.list(false) {
		err = errors.Join(err, change.settle(ctx))
	}
	return errors.Join(err, w.sweepSpool(ctx))
}

// settle keeps a change that got to its end, and takes back any other. A trial
// is never kept, and stays for its owner to end.
func (c *Pending) settle(ctx context.Context) error {
	paths, err := c.locate(ctx)
	if err != nil {
		return err
	}
	tidied := map[string]bool{}
	whole := len(c.Files) > 0 && !c.isTrial()
	for i, p := range paths {
		if !tidied[p.name.Root] {
			tidied[p.name.Root], _ = true, p.folder.fsys.Tidy(ctx, p.name.Root)
		}
		now, err := p.Version(ctx)
		if err != nil {
			return err
		}
		whole = whole && now == c.Files[i].After && !c.Files[i].restored
	}
	if whole {
		return c.forget(ctx)
	}
	if _, err := c.Restore(ctx); err != nil || c.isTrial() {
		return err
	}
	return c.Drop(ctx)
}

// Abandon hands over a trial that its caller cannot finish now. [Workspace.Abandoned] returns it.
func (c *Pending) Abandon() { c.workspace.unfinished.add(c) }

// Abandoned returns the trials that were neither kept nor dropped, by this
// process or a dead one. Only one caller at a time may work on them.
func (w *Workspace) Abandoned(ctx context.Context) ([]*Pending, error) {
	err := w.settleAtStart(ctx)
	return w.unfinished.list(true), err
}
