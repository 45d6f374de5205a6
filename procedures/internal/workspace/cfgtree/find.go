package cfgtree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Find returns the file that `exec name` runs. The .cfg is optional. Like the
// engine it looks in the custom folders first, and also tries the name in lower case.
func (t *Tree) Find(ctx context.Context, name string) (workspace.Path, error) {
	p, found, err := t.lookFor(ctx, name)
	if err == nil && !found {
		err = p.Missing(ctx)
	}
	return p, err
}

// lookFor is [Tree.Find] without the search for what else a missing name could mean.
func (t *Tree) lookFor(ctx context.Context, name string) (_ workspace.Path, found bool, _ error) {
	name = strings.ReplaceAll(name, `\`, "/")
	full := name
	if !cfgfile.HasExtension(name) {
		full += ".cfg"
	}
	names := []string{full, strings.ToLower(full)}
	if path.Ext(name) != "" {
		names = slices.Insert(names, 0, name)
	}
	for _, name := range slices.Compact(names) {
		if p, found, err := t.findCustom(ctx, name); err != nil || found {
			return p, found, err
		}
		if p, err := t.files.At(ctx, workspace.Cfg, name); err != nil || p.Exists(ctx) {
			return p, err == nil, err
		}
	}
	p, err := t.files.At(ctx, workspace.Cfg, full)
	return p, false, err
}

func (t *Tree) findCustom(ctx context.Context, name string) (p workspace.Path, found bool, err error) {
	if !filepath.IsLocal(name) {
		return p, false, nil
	}
	for _, folder := range t.Custom(ctx).Folders {
		if p, err = folder.Join(ctx, name); err != nil || p.Exists(ctx) {
			return p, err == nil, err
		}
	}
	return workspace.Path{}, false, nil
}

// Custom is what the engine mounts before the game's own cfg folder.
type Custom struct {
	Folders []workspace.Path // each custom/NAME/cfg, the one that wins first
	Unread  []error          // for what else may hold cfg files
}

// Custom looks into the game's custom folder.
func (t *Tree) Custom(ctx context.Context) Custom {
	if t.custom == nil {
		t.custom = new(readCustom(ctx, t.files))
	}
	return *t.custom
}

func readCustom(ctx context.Context, files *workspace.Workspace) (custom Custom) {
	if files.Dir(workspace.Custom) == "" {
		return custom
	}
	var listing workspace.Listing
	root, err := files.At(ctx, workspace.Custom, ".")
	if err == nil {
		listing, err = root.List(ctx)
	}
	if custom.Unread = listing.Unreachable; err != nil && !errors.Is(err, fs.ErrNotExist) {
		custom.Unread = append(custom.Unread, err)
	}
	slices.SortStableFunc(listing.Entries, func(a, b workspace.Entry) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	for _, entry := range listing.Entries {
		if !entry.Info.IsDir() {
			if strings.EqualFold(path.Ext(entry.Name), ".vpk") {
				custom.Unread = append(custom.Unread, fmt.Errorf("%s is an archive, and any cfg files in it are not read", entry.Path.Abs))
			}
			continue
		}
		folder, err := entry.Path.Join(ctx, "cfg")
		if err == nil {
			_, err = folder.Stat(ctx)
		}
		if err == nil {
			custom.Folders = append(custom.Folders, folder)
		} else if !errors.Is(err, fs.ErrNotExist) {
			custom.Unread = append(custom.Unread, fmt.Errorf("custom/%s: %w", entry.Name, err))
		}
	}
	return custom
}

// ExecName returns the name by which exec would look for p, if p is in a cfg folder.
func ExecName(p workspace.Path) (name string, ok bool) {
	if parts := strings.SplitN(p.Rel(), "/", 3); p.Root == workspace.Custom && len(parts) == 3 && parts[1] == "cfg" {
		return parts[2], true
	}
	return p.Rel(), p.Root == workspace.Cfg
}

// ShadowOf returns the file of a custom folder that the engine takes in place of p.
func (t *Tree) ShadowOf(ctx context.Context, p workspace.Path) (shadow workspace.Path, found bool) {
	if name, ok := ExecName(p); ok {
		shadow, found, _ = t.findCustom(ctx, name)
	}
	return shadow, found && shadow.Abs != p.Abs
}
