package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Content is one version of a file. A nil *Content stands for no file.
type Content struct {
	Data []byte
	Mode fs.FileMode // of a new file, zero for the default; a file that exists keeps its own
	// Spooled takes the place of Data in what [Spool] returns.
	Spooled *spooled `json:",omitempty"`
}

// Bytes returns the data, or nil if there is no file.
func (c *Content) Bytes() []byte {
	if c == nil {
		return nil
	}
	return c.Data
}

// Version stamps the data. It is empty if there is no file.
func (c *Content) Version() string {
	if c == nil {
		return ""
	}
	if c.Spooled != nil {
		return c.Spooled.Version
	}
	sum := sha256.Sum256(c.Data)
	return stamp(sum[:])
}

// An Edit is what a change does to one file.
type Edit struct {
	Path Path
	// Make returns what the file is to become, or nil to delete it. No other
	// change to the root runs meanwhile, so it must make none.
	Make func(old *Content) (*Content, error)
}

// Put is the edit that creates or replaces a file, and makes the folders above it.
func Put(p Path, data []byte) Edit {
	return Edit{p, func(*Content) (*Content, error) { return &Content{Data: data}, nil }}
}

// Delete is the edit that deletes a file. If there is none, its error matches [fs.ErrNotExist].
func Delete(ctx context.Context, p Path) Edit {
	return Edit{p, func(old *Content) (*Content, error) { return nil, p.checkRemovable(ctx, old) }}
}

// Move is the two edits that move a file, over any file at to. If there is
// none to move, their error matches [fs.ErrNotExist].
func Move(ctx context.Context, from, to Path) []Edit {
	var moved *Content
	to.noDiff = to.noDiff || !from.isKept()
	return []Edit{
		{from, func(old *Content) (*Content, error) {
			moved = old
			return nil, from.checkRemovable(ctx, old)
		}},
		{to, func(*Content) (*Content, error) { return moved, nil }},
	}
}

// Copy is the edit that makes to a copy of from, with its mode.
func Copy(ctx context.Context, from, to Path) Edit {
	to.noDiff = to.noDiff || !from.isKept()
	return Edit{to, func(*Content) (*Content, error) {
		copied, err := from.content(ctx)
		if copied == nil && err == nil {
			err = from.Missing(ctx)
		}
		return copied, err
	}}
}

// checkRemovable also keeps a request to delete or move a link from taking its target instead.
func (p Path) checkRemovable(ctx context.Context, old *Content) error {
	switch {
	case old == nil:
		return p.Missing(ctx)
	case p.viaLink:
		return router.Errorf(router.BadRequest, "that path is a symbolic link to %s, and links are not moved or deleted", p.Abs)
	}
	return nil
}

// WithoutDiff returns p for writing content that the history must not keep,
// such as a scratch script's. What it replaces is still kept.
func (p Path) WithoutDiff() Path {
	p.noDiff = true
	return p
}

// Fleeting returns p for a short-lived file of our own. Its changes stay out of
// the history, and need not outlive a power cut.
func (p Path) Fleeting() Path {
	p.fleeting = true
	return p
}

// isKept reports whether changes to the file go into the history.
func (p Path) isKept() bool { return !p.fleeting && p.Root != Scratch }

// Update is [Workspace.Change] for this file alone.
func (p Path) Update(ctx context.Context, edit func(old *Content) (*Content, error)) error {
	_, err := p.view.workspace.Change(ctx, Edit{p, edit})
	return err
}

// Write creates or replaces the file, and makes the folders above it.
func (p Path) Write(ctx context.Context, data []byte) error { return p.Update(ctx, Put(p, data).Make) }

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
func (p Path) Remove(ctx context.Context) error { return p.Update(ctx, Delete(ctx, p).Make) }

// Discard deletes a file or folder of our own making from the folder p, if it is
// there, and keeps no copy. A link is deleted itself, not followed.
func (p Path) Discard(ctx context.Context, name string) error {
	child := p
	child.name = p.name.Child(name)
	err := p.folder.fsys.Remove(ctx, child.name)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	inside, _ := p.folder.fsys.List(ctx, child.name) // it may be a folder that is not empty
	for _, entry := range inside {
		_ = child.Discard(ctx, entry.Name()) // what stays makes the folder stay
	}
	return explain("delete", p.folder.abs(child.Rel()), p.folder.fsys.Remove(ctx, child.name))
}
