package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// PackageFolders are those of the game's folder in which a package may have files.
var PackageFolders = []string{"addons", "cfg", "custom", "maps", "materials", "media", "models", "particles", "resource", "scripts", "sound"}

// forPackages returns the wider set of roots that a package's change and its
// undo reach. It serves only to place paths, and no user's path is given to it.
func (w *Workspace) forPackages() *Workspace {
	game := w.opts.FS
	if game == nil {
		game = local.Disk{}
	}
	folders := slices.DeleteFunc(slices.Clone(w.folders), func(f Folder) bool { return f.only != nil || f.Root == Maps })
	for i, f := range folders {
		folders[i].ReadOnly = f.ReadOnly || f.Checkout || f.Root == Scratch
	}
	folders = append(folders, Folder{Root: sourceMod, fsys: game, dir: under(w.opts.SourceMod)})
	for _, name := range PackageFolders {
		folders = append(folders, Folder{Root: Root(name), fsys: game, dir: under(w.opts.Game, name)})
	}
	return &Workspace{opts: w.opts, folders: slices.DeleteFunc(folders, func(f Folder) bool { return f.dir == "" })}
}

const sourceMod Root = "sourcemod"

// PackageFile returns the file that a package calls name. The name starts at
// the game's folder and assumes the usual layout, wherever this server has
// SourceMod, its plugins and the like. Change it only with [Workspace.TryPackage].
func (w *Workspace) PackageFile(ctx context.Context, name string) (Path, error) {
	if err := w.settleAtStart(ctx); err != nil {
		return Path{}, err
	}
	first, _, _ := strings.Cut(name, "/")
	for _, usual := range []struct {
		root Root
		dir  string
	}{{Plugins, "addons/sourcemod/plugins"}, {Scripting, "addons/sourcemod/scripting"}, {sourceMod, "addons/sourcemod"}, {Root(first), first}} {
		if rel, inside := gamefs.Below(usual.dir, name); inside && slices.Contains(PackageFolders, first) {
			return w.wide.At(ctx, usual.root, rel)
		}
	}
	return Path{}, router.Errorf(router.Forbidden, "%s is in no folder that a package may use", name)
}

// TryPackage is [Workspace.Try] for the change that installs, upgrades or
// removes a package. Its files may be of any size, and it stores the receipt.
func (w *Workspace) TryPackage(ctx context.Context, note any, receipt history.Receipt, edits ...Edit) (trial *Pending, err error) {
	trial = &Pending{workspace: w, wayBack: wayBack{Receipt: &receipt}}
	if trial.Note, err = json.Marshal(note); err != nil {
		return nil, err
	}
	return trial, trial.make(ctx, edits)
}

// Receipts returns the receipt of each installed package, by its name.
func (w *Workspace) Receipts(ctx context.Context) (map[string]string, error) {
	if err := w.settleAtStart(ctx); err != nil {
		return nil, err
	}
	return w.opts.History.Receipts(ctx)
}

// PackageChanges returns the ids of the latest changes to packages, newest first.
func (w *Workspace) PackageChanges(ctx context.Context, limit int) ([]int64, error) {
	if err := w.settleAtStart(ctx); err != nil {
		return nil, err
	}
	return w.opts.History.PackageChanges(ctx, limit)
}

// ReceiptOf returns the receipt of a change, or nil if it is not a package's.
func (w *Workspace) ReceiptOf(ctx context.Context, id int64) (*history.Receipt, error) {
	receipt, _, err := w.opts.History.ReceiptOf(ctx, id)
	return receipt, err
}

// reach returns the roots of a change, which are wider if it has a receipt.
func (w *Workspace) reach(receipt *history.Receipt) *Workspace {
	if receipt != nil {
		return w.wide
	}
	return w
}

func (p Path) isForPackage() bool { return p.view.workspace.wide == nil }

// fromGameFolder names a package's file so that writing it makes every folder
// above it, as the first install of SourceMod must.
func (p Path) fromGameFolder() (name gamefs.Name, ok bool) {
	name.Root = under(p.view.workspace.opts.Game)
	name.Rel, ok = gamefs.Below(name.Root, gamefs.Join(p.folder.dir, p.Rel()))
	return name, ok && name.Root != "" && p.isForPackage()
}

// restoreReceipt leaves a receipt alone that was never stored, or that a later change has replaced.
func (c *Pending) restoreReceipt(ctx context.Context) error {
	if c.Receipt == nil || c.receiptRestored {
		return nil
	}
	if err := c.workspace.opts.History.Swap(ctx, c.Receipt.Reversed()); err != nil && !errors.Is(err, history.ErrReceiptChanged) {
		return err
	}
	c.receiptRestored = true
	return nil
}
