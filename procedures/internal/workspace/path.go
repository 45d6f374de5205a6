package workspace

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Path is a file or folder under a root. It need not exist.
type Path struct {
	Root Root
	Abs  string // under the root's folder as configured, with links below it followed

	view   *view
	folder *Folder
	name   gamefs.Name // with every link followed

	viaLink  bool // the name that was asked for is a symbolic link to this one
	asFolder bool // the name that was asked for ends in a slash
	noDiff   bool
	fleeting bool
}

// Rel returns the path from its root, with forward slashes.
func (p Path) Rel() string { return p.name.Rel }

// Base returns the last part of the path.
func (p Path) Base() string { return path.Base(p.name.String()) }

// FromGame returns the path from the game's folder, if it lies there.
func (p Path) FromGame() (rel string, ok bool) {
	game := p.view.workspace.folder(Game)
	if game == nil || game.fsys != p.folder.fsys {
		return "", false
	}
	return gamefs.Below(game.dir, gamefs.Join(p.folder.dir, p.Rel()))
}

// IsLocal reports whether the file is on this machine.
func (p Path) IsLocal() bool { return p.folder.isLocal() }

// InCheckout reports whether the file's root is one of the config's workspaces.
func (p Path) InCheckout() bool { return p.folder.Checkout }

// IsLink reports whether the name that was asked for is a symbolic link to this one.
func (p Path) IsLink() bool { return p.viaLink }

// ReadOnly reports whether the file's root refuses changes to it.
func (p Path) ReadOnly() bool { return p.folder.isReadOnly(p.Rel()) }

// IsUsual reports whether the file is of the kind that its root is for, as a .sp is in scripting.
func (p Path) IsUsual() bool { return p.folder.isUsual(p.Rel()) }

// Join returns the path that rel names when it starts at the folder p.
func (p Path) Join(ctx context.Context, rel string) (Path, error) {
	return p.view.workspace.locate(ctx, p.folder.fsys, rel, gamefs.Join(p.folder.dir, p.Rel(), rel))
}

// At finds the root that holds name, which is absolute or else starts at base.
// Either slash separates folders. A name may cross from one root to another with
// .. or a link, but is refused if it ends outside them all. For a path that a
// user typed, see [Workspace.Resolve].
func (w *Workspace) At(ctx context.Context, base Root, name string) (p Path, err error) {
	// The scratch folder is swept as we start, which must not wait for a remote machine.
	if base != Scratch || !w.IsRemote(w.Dir(Plugins)) {
		if err := w.settleAtStart(ctx); err != nil {
			return Path{}, err
		}
	}
	slashed := withSlashes(name)
	switch from := w.folder(base); {
	case strings.Contains(name, "\x00"):
		return Path{}, router.Errorf(router.BadRequest, "the path %q holds a NUL byte", name)
	case gamefs.IsAbs(slashed):
		p, err = w.locateAbsolute(ctx, name)
	case from == nil:
		return Path{}, router.Errorf(router.PreconditionFailed, "this server has no local %s folder: set paths.gameRoot in the config", base)
	default:
		p, err = w.locate(ctx, from.fsys, name, gamefs.Join(from.dir, slashed))
	}
	p.asFolder = strings.HasSuffix(slashed, "/")
	return p, err
}

// InGame is [Workspace.At] for a file that the game names, from its folder. That
// may be under no root, and is then read-only. No user's path is given to it.
func (w *Workspace) InGame(ctx context.Context, name string) (Path, error) {
	p, err := w.At(ctx, Game, name)
	if game := w.folder(Game); err != nil && game != nil {
		whole := &Workspace{opts: w.opts, folders: []Folder{{Root: Game, ReadOnly: true, fsys: game.fsys, dir: game.dir}}}
		return whole.locate(ctx, game.fsys, name, gamefs.Join(game.dir, name))
	}
	return p, err
}

// Contains reports whether the absolute path abs may be read.
func (w *Workspace) Contains(ctx context.Context, abs string) bool {
	_, err := w.At(ctx, "", abs)
	return err == nil
}

func withSlashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// locateAbsolute looks on the machine whose root is written at the start of
// name. Failing that, a link on this machine may still lead to a root.
func (w *Workspace) locateAbsolute(ctx context.Context, name string) (Path, error) {
	abs := gamefs.Join(withSlashes(name))
	f := w.writtenAt(abs)
	if i := slices.IndexFunc(w.folders, func(f Folder) bool { return f.isLocal() }); f == nil && i >= 0 && filepath.IsAbs(abs) {
		f = &w.folders[i]
	}
	if f == nil {
		return Path{}, w.outside(name)
	}
	return w.locate(ctx, f.fsys, name, abs)
}

// locate follows the links in abs and finds its root. Errors call it name.
func (w *Workspace) locate(ctx context.Context, fsys gamefs.FS, name, abs string) (Path, error) {
	v, target, err := w.look(ctx, fsys, abs)
	if err != nil {
		return Path{}, explain("reach", name, err)
	}
	p, err := v.place(name, target.Path)
	switch {
	case err != nil:
		return Path{}, err
	case v.isAliasOfPrivate(ctx, target.Path):
		return Path{}, private(name)
	case target.Broken:
		return Path{}, router.Errorf(router.Forbidden, "%s goes through a symbolic link that leads nowhere", name)
	}
	p.viaLink = target.IsLink
	return p, nil
}
