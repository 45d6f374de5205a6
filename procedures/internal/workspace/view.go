package workspace

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A view is where the roots and the private paths of one machine really are,
// with their links followed. It places any number of paths without asking again.
type view struct {
	workspace *Workspace
	fsys      gamefs.FS
	folders   []*Folder
	dirs      []string // of each of folders
	private   []string
}

// look follows the links in abs, and takes a view in the same call.
func (w *Workspace) look(ctx context.Context, fsys gamefs.FS, abs string) (*view, gamefs.Target, error) {
	v := &view{workspace: w, fsys: fsys}
	asked := []string{abs}
	for i := range w.folders {
		if f := &w.folders[i]; f.fsys == fsys {
			v.folders, asked = append(v.folders, f), append(asked, f.dir)
		}
	}
	for _, name := range w.opts.Private {
		if name != "" && fsys == (local.Disk{}) {
			asked = append(asked, under(name))
		}
	}
	targets, err := fsys.Follow(ctx, asked...)
	if err != nil {
		return nil, gamefs.Target{}, err
	}
	var followed []string
	for _, target := range targets[1:] {
		followed = append(followed, target.Path)
	}
	v.dirs, v.private = followed[:len(v.folders)], followed[len(v.folders):]
	return v, targets[0], nil
}

// place finds the innermost root of target, which has no link left in it. Errors call it name.
func (v *view) place(name, target string) (p Path, err error) {
	inCheckout := false
	for i, f := range v.folders {
		rel, inside := gamefs.Below(v.dirs[i], target)
		if !inside || !f.offers(rel) {
			continue
		}
		inCheckout = inCheckout || f.Checkout
		if len(v.dirs[i]) > len(p.name.Root) {
			p = Path{Root: f.Root, Abs: f.abs(rel), view: v, folder: f, name: gamefs.Name{Root: v.dirs[i], Rel: rel}}
		}
	}
	switch {
	case p.folder == nil:
		return Path{}, v.workspace.outside(name)
	case v.isPrivate(target):
		return Path{}, private(name)
	case inCheckout && isHidden(p.Rel()):
		return Path{}, router.Errorf(router.Forbidden, "%s is hidden: no tool reaches a file or folder of a workspace whose name starts with a dot", name)
	case gamefs.IsTemp(path.Base(target)):
		return Path{}, router.Errorf(router.Forbidden, "%s has a name that is kept for our temporary files", name)
	}
	return p, nil
}

func isHidden(rel string) bool { return rel != "." && strings.Contains("/"+rel, "/.") }

func (v *view) isPrivate(target string) bool {
	return slices.ContainsFunc(v.workspace.opts.SecretNames, func(name string) bool { return strings.EqualFold(name, path.Base(target)) }) ||
		slices.ContainsFunc(v.private, func(dir string) bool {
			_, inside := gamefs.Below(dir, target)
			return inside
		})
}
