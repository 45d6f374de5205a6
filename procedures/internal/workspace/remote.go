package workspace

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const (
	// atOnce is how many files of a remote machine are worked on together, so that their round trips overlap.
	atOnce = 128
	// These bound what one [Path.ReadAhead] holds in memory.
	maxAheadEntries, maxAheadBytes = 2000, 32 << 20
)

// IsRemote reports whether an absolute path, as it is written, is one of another machine.
func (w *Workspace) IsRemote(abs string) bool {
	f := w.writtenAt(gamefs.Join(withSlashes(abs)))
	return f != nil && !f.isLocal()
}

// writtenAt returns the innermost root whose folder starts abs and that has it, or nil.
// A remote game's folder may be /, which starts every local path too.
func (w *Workspace) writtenAt(abs string) (found *Folder) {
	for i := range w.folders {
		f := &w.folders[i]
		if rel, inside := gamefs.Below(f.dir, abs); inside && f.offers(rel) && (found == nil || len(f.dir) > len(found.dir)) {
			found = f
		}
	}
	return found
}

// forEach works on items in order, or on many at once if one is on a remote machine. It starts none after a failure.
func forEach[T any](items []T, pathOf func(T) Path, work func(i int, item T) error) error {
	if !slices.ContainsFunc(items, func(item T) bool { return pathOf(item).folder != nil && !pathOf(item).IsLocal() }) {
		for i, item := range items {
			if err := work(i, item); err != nil {
				return err
			}
		}
		return nil
	}
	var failed atomic.Bool
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, item := range items {
		group.Go(func() (err error) {
			if !failed.Load() {
				err = work(i, item)
				failed.CompareAndSwap(false, err != nil)
			}
			return err
		})
	}
	return group.Wait()
}

// ReadAhead returns a context under which the wanted files below a remote folder
// have been fetched together, as by [Path.ReadAtMost] with limit. It is for work that only reads.
func (p Path) ReadAhead(ctx context.Context, limit int, wanted func(name string) bool) context.Context {
	if p.IsLocal() {
		return ctx
	}
	ctx = gamefs.Remembering(ctx)
	var entries, size atomic.Int64
	var fetching sync.WaitGroup
	var fetch func(gamefs.Name)
	fetch = func(folder gamefs.Name) {
		infos, _ := p.folder.fsys.List(ctx, folder) // the work itself meets each error
		for _, info := range infos {
			switch name := folder.Child(info.Name()); {
			case !info.IsDir() && !wanted(info.Name()) || entries.Add(1) > maxAheadEntries:
			case info.IsDir() && !isHidden(info.Name()):
				fetching.Go(func() { fetch(name) })
			case info.Mode().IsRegular() && size.Add(info.Size()) <= maxAheadBytes:
				fetching.Go(func() { _, _ = gamefs.ReadFile(ctx, p.folder.fsys, name, limit) })
			}
		}
	}
	fetching.Go(func() { _, _ = p.Stat(ctx) })
	fetch(p.name)
	fetching.Wait()
	return ctx
}
