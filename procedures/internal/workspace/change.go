package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// ScratchPrefix starts the name of a scratch script's files. The journal sees
// none of them, whichever root they are in.
const ScratchPrefix = "mcp_scratch_"

// Content is one version of a file. A nil *Content stands for no file.
type Content struct {
	Data []byte
	Mode fs.FileMode // of a new file, zero for the default; a file that exists keeps its own
}

// Bytes returns the data, or nil if there is no file.
func (c *Content) Bytes() []byte {
	if c == nil {
		return nil
	}
	return c.Data
}

// A Change is a file about to be created, replaced or deleted.
type Change struct {
	Path          Path
	Before, After *Content
	NoDiff        bool // no part of After may be kept
}

// A Journal is told of each change outside scratch before it is made, so that
// no crash can lose the earlier version. An error stops the change. If the
// change then fails, retract is called.
type Journal func(context.Context, Change) (retract func(), err error)

// locks holds a mutex for each root folder. It spans workspaces, because game
// servers often share one installation.
var locks sync.Map

// WithoutDiff returns p for writing content that the journal must not keep,
// such as a scratch script's. What it replaces is still kept.
func (p Path) WithoutDiff() Path {
	p.noDiff = true
	return p
}

// Write creates or replaces the file, and makes the folders above it.
func (p Path) Write(ctx context.Context, data []byte) error {
	return p.Update(ctx, func(*Content) (*Content, error) { return &Content{Data: data}, nil })
}

// Create is [Path.Write] for a file that must be new. Otherwise the error matches [fs.ErrExist].
func (p Path) Create(ctx context.Context, data []byte) error {
	return p.Update(ctx, func(old *Content) (*Content, error) {
		if old != nil {
			return nil, &router.Error{Code: router.Conflict, Message: p.Abs + " already exists", Cause: fs.ErrExist}
		}
		return &Content{Data: data}, nil
	})
}

// Remove deletes the file. If there is none, the error matches [fs.ErrNotExist].
func (p Path) Remove(ctx context.Context) error {
	return p.Update(ctx, func(old *Content) (*Content, error) {
		if old == nil {
			return nil, p.Missing()
		}
		return nil, p.refuseLink()
	})
}

// Update replaces the file with what edit makes of it, or deletes it if that
// is nil. No other change to the root runs in between, so edit must make none.
func (p Path) Update(ctx context.Context, edit func(old *Content) (*Content, error)) error {
	unlock, err := p.lock()
	if err != nil {
		return err
	}
	defer unlock()
	before, err := p.content()
	if err != nil {
		return err
	}
	after, err := edit(before)
	switch {
	case err != nil:
		return err
	case before == after, before != nil && after != nil && bytes.Equal(before.Data, after.Data):
		return nil
	case after != nil && len(after.Data) > maxFileBytes:
		return p.tooLarge(maxFileBytes)
	}
	return p.apply(ctx, func(root *os.Root) error {
		if after == nil {
			return root.Remove(p.rel)
		}
		return replace(root, p.rel, after)
	}, Change{p, before, after, p.noDiff})
}

// Rename moves the file within its root, over any file at to. The journal sees
// a write and a delete.
func (p Path) Rename(ctx context.Context, to Path) error {
	if p.dir != to.dir {
		return router.Errorf(router.BadRequest, "cannot move %s out of the %s folder", p.Abs, p.Root)
	}
	unlock, err := p.lock()
	if err != nil {
		return err
	}
	defer unlock()
	moved, err := p.content()
	if err != nil {
		return err
	}
	if moved == nil {
		return p.Missing()
	}
	if err := cmp.Or(p.refuseLink(), to.checkWritable()); err != nil || p.rel == to.rel {
		return err
	}
	replaced, err := to.content()
	if err != nil {
		return err
	}
	return to.apply(ctx, func(root *os.Root) error {
		if err := makeFolders(root, filepath.Dir(to.rel)); err != nil {
			return err
		}
		return root.Rename(p.rel, to.rel)
	}, Change{to, replaced, moved, p.isScratch()}, Change{Path: p, Before: moved})
}

// Discard deletes a file or folder of our own making from the folder p, if it is
// there, and keeps no copy. A link is deleted itself, not followed.
func (p Path) Discard(name string) error {
	root, err := os.OpenRoot(p.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return p.explain("change", err)
	}
	defer root.Close()
	return p.explain("change", root.RemoveAll(filepath.Join(p.rel, name)))
}

// refuseLink keeps a request to delete or move a link from taking its target instead.
func (p Path) refuseLink() error {
	if p.viaLink {
		return router.Errorf(router.BadRequest, "that path is a symbolic link to %s, and links are not moved or deleted", p.Abs)
	}
	return nil
}

func (p Path) lock() (unlock func(), err error) {
	if err := p.checkWritable(); err != nil {
		return nil, err
	}
	held, _ := locks.LoadOrStore(p.dir, new(sync.Mutex))
	mutex := held.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock, nil
}

func (p Path) content() (*Content, error) {
	info, err := p.Stat()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data, err := p.Read()
	return &Content{data, info.Mode().Perm()}, err
}

func (p Path) isScratch() bool {
	return p.Root == Scratch || strings.HasPrefix(filepath.Base(p.rel), ScratchPrefix)
}

// apply journals the changes, then makes them with do.
func (p Path) apply(ctx context.Context, do func(*os.Root) error, changes ...Change) error {
	root, err := p.openForWriting()
	if err != nil {
		return err
	}
	defer root.Close()
	return p.workspace.journaled(ctx, changes, func() error { return p.explain("change", do(root)) })
}

func (w *Workspace) journaled(ctx context.Context, changes []Change, do func() error) error {
	if len(changes) == 0 || w.opts.Journal == nil {
		return do()
	}
	if changes[0].Path.isScratch() {
		return w.journaled(ctx, changes[1:], do)
	}
	retract, err := w.opts.Journal(ctx, changes[0])
	if err != nil {
		return err
	}
	if err = w.journaled(ctx, changes[1:], do); err != nil {
		retract()
	}
	return err
}

// openForWriting makes a root that is missing. Only scratch gets its parents
// too: a game folder that is missing means that the config is wrong.
func (p Path) openForWriting() (*os.Root, error) {
	root, err := os.OpenRoot(p.dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return root, p.explain("change", err)
	}
	if p.Root == Scratch {
		err = os.MkdirAll(p.dir, 0o700)
	} else {
		err = os.Mkdir(p.dir, folderMode)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, router.Errorf(router.PreconditionFailed, "the %s folder %s does not exist: check paths in the config", p.Root, p.dir)
	} else if err != nil {
		return nil, p.explain("change", err)
	}
	root, err = os.OpenRoot(p.dir)
	return root, p.explain("change", err)
}
