package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Files are what a project brings to a server besides its plugin.
type Files struct {
	// Edits install those that the server lacks, or has in another version.
	Edits []workspace.Edit
	// Kept are the server's configs that differ from the project's, and stay as they are.
	Kept []string
}

// A part is a folder of a project whose files belong in a root of the server.
type part struct {
	root workspace.Root
	// isOwners means that the server's owner edits these files, so that they are only ever added.
	isOwners bool
}

var parts = []part{{workspace.Translations, false}, {workspace.Gamedata, false}, {workspace.Configs, true}, {workspace.Cfg, true}}

// FilesOf compares the translations, gamedata, configs and cfg of a source's project with the server's.
func FilesOf(ctx context.Context, server *workspace.Workspace, source workspace.Path) (files Files, err error) {
	for _, part := range parts {
		rel, inProject := folderOf(source, part.root)
		if !inProject {
			break
		}
		from, err := server.At(ctx, source.Root, rel)
		if err != nil {
			return Files{}, err
		}
		if err := (&comparison{&files, server, part, map[string]bool{}}).folder(ctx, from, "."); err != nil {
			return Files{}, err
		}
	}
	return files, nil
}

// folderOf returns where the source's project keeps the files of a root, from the source's own root.
// That is beside its scripting or src folder if it has one, and else beside the source.
func folderOf(source workspace.Path, root workspace.Root) (rel string, inProject bool) {
	dir := path.Dir(source.Rel())
	if !source.InCheckout() && (source.Root != workspace.Scripting || dir == ".") {
		return "", false
	}
	if at := strings.LastIndex("/"+dir+"/", "/scripting/"); at >= 0 {
		dir = path.Clean(dir[:at])
	} else if path.Base(dir) == "src" && source.InCheckout() {
		dir = path.Dir(dir)
	}
	if top, isGameLayout := strings.CutSuffix("/"+dir, "/addons/sourcemod"); isGameLayout && root == workspace.Cfg {
		dir = "." + top
	}
	return path.Join(dir, string(root)), true
}

// A comparison goes through one part of a project.
type comparison struct {
	*Files
	server *workspace.Workspace
	part   part
	seen   map[string]bool // links can form a cycle
}

// folder compares the project's folder from with the folder rel of the server's root.
func (c *comparison) folder(ctx context.Context, from workspace.Path, rel string) error {
	ours, err := from.List(ctx)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, gamefs.ErrNotFolder) || c.seen[from.Abs] {
		return nil
	}
	if err := errors.Join(append(ours.Unreachable, err)...); err != nil {
		return err
	}
	c.seen[from.Abs] = true
	to, err := c.server.At(ctx, c.part.root, rel)
	if err != nil {
		return c.keepIfOutOfReach(rel, err)
	}
	theirs, listErr := to.List(ctx)
	if listErr != nil && !errors.Is(listErr, fs.ErrNotExist) {
		return listErr
	}
	for _, entry := range ours.Entries {
		switch name := path.Join(rel, entry.Name); {
		case strings.HasPrefix(entry.Name, "."):
		case entry.Info.IsDir():
			err = c.folder(ctx, entry.Path, name)
		default:
			err = c.file(ctx, entry, name, find(theirs, entry.Name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func find(listing workspace.Listing, name string) *workspace.Entry {
	i, found := slices.BinarySearchFunc(listing.Entries, name, func(e workspace.Entry, name string) int { return strings.Compare(e.Name, name) })
	if !found {
		return nil
	}
	return &listing.Entries[i]
}

// file compares one file with the server's, which is nil if the server has none.
func (c *comparison) file(ctx context.Context, from workspace.Entry, rel string, theirs *workspace.Entry) error {
	if theirs != nil && isSame(ctx, from, *theirs) {
		return nil
	}
	if theirs != nil && c.part.isOwners {
		c.Kept = append(c.Kept, theirs.Path.Abs)
		return nil
	}
	to, err := c.server.At(ctx, c.part.root, rel)
	if err != nil {
		return c.keepIfOutOfReach(rel, err)
	}
	data, err := from.Path.Read(ctx)
	c.Edits = append(c.Edits, workspace.Edit{Path: to, Make: func(old *workspace.Content) (*workspace.Content, error) {
		if old != nil && c.part.isOwners {
			return old, nil
		}
		return &workspace.Content{Data: data}, nil
	}})
	return err
}

// isSame takes a file that cannot be read, as for its size, for one that differs.
func isSame(ctx context.Context, ours, theirs workspace.Entry) bool {
	if ours.Info.Size() != theirs.Info.Size() {
		return false
	}
	a, ourErr := ours.Path.Read(ctx)
	b, theirErr := theirs.Path.Read(ctx)
	return ourErr == nil && theirErr == nil && bytes.Equal(a, b)
}

// keepIfOutOfReach passes over an owner's config that is a link out of the roots, as to one that servers share.
func (c *comparison) keepIfOutOfReach(rel string, err error) error {
	if !c.part.isOwners || router.AsError(err).Code != router.Forbidden {
		return err
	}
	c.Kept = append(c.Kept, gamefs.Join(c.server.Dir(c.part.root), rel))
	return nil
}
