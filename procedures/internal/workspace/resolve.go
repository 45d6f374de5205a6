package workspace

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Resolve is [Workspace.At] for a path that a user typed. Besides starting at
// base, it may start at the game's folder ("addons/sourcemod/configs/core.cfg")
// or with a root ("configs/core.cfg"). Where the files cannot tell which is
// meant, it is refused. A path that starts with ./ or ../ always starts at base.
func (w *Workspace) Resolve(ctx context.Context, base Root, name string) (Path, error) {
	plain, plainErr := w.At(ctx, base, name)
	readings := w.readings(withSlashes(name))
	if len(readings) == 0 || strings.Contains(name, "\x00") {
		return plain, plainErr
	}
	other := w.likeliest(ctx, name, readings)
	meant := otherMeant
	if plainErr == nil && plain.name != other.name {
		meant = choice{withSlashes(name), w.folder(base), plain, other}.decide(ctx)
	}
	switch {
	case meant == plainMeant:
		return plain, nil
	case meant == otherMeant || other.refusal != nil:
		return other.Path, other.refusal
	}
	return Path{}, router.Errorf(router.BadRequest, "%s could mean %s or %s: give the whole path of the one that you mean", name, other.Abs, plain.Abs)
}

// A choice is a typed path with two meanings.
type choice struct {
	name  string
	base  *Folder
	plain Path      // from base
	other candidate // from the game's folder or another root
}

type meaning int

const (
	eitherMeant meaning = iota
	plainMeant
	otherMeant
)

// decide goes by the strongest evidence that base has: the file, its first folder, or neither.
func (c choice) decide(ctx context.Context) meaning {
	first, _, _ := strings.Cut(c.name, "/")
	switch {
	case c.plain.Exists(ctx):
		if c.other.exists {
			return eitherMeant
		}
		return plainMeant
	case c.base.has(ctx, first):
		return c.byFolders(ctx, first)
	}
	return c.byKindOfFile()
}

func (c choice) byFolders(ctx context.Context, first string) meaning {
	// A plugin's parts in scripting often have the name of its checkout.
	if c.other.refusal == nil && c.other.InCheckout() {
		switch here, there := c.plain.folderExists(ctx), c.other.folderExists(ctx); {
		case c.other.exists, there && !here:
			return otherMeant
		case here && !there:
			return plainMeant
		}
		return eitherMeant
	}
	// A folder such as cfg/cfg or scripting/addons was itself made by mistake, so it is no evidence.
	if c.other.exists || c.other.Root == c.base.Root || strings.EqualFold(first, "addons") {
		return eitherMeant
	}
	return plainMeant
}

// homes are the roots in which a file with each of these extensions has a use.
var homes = map[string][]Root{".sp": {Scripting, Scratch}, ".inc": {Scripting, Scratch}, ".cfg": {Cfg, Configs}}

// byKindOfFile keeps a new source or cfg file in base if it only happens to start with a root's name, as maps/cp_well.cfg does.
func (c choice) byKindOfFile() meaning {
	name, other := strings.ToLower(c.name), c.other
	switch {
	case other.exists || !c.base.isUsual(name):
	case other.from.Root == Game:
		if other.refusal != nil && !strings.Contains("/"+name, "/addons/") {
			return plainMeant
		}
	case !other.weak, strings.Contains(name, "/cfg/"): // as in custom/mine/cfg/server.cfg
	case !slices.Contains(homes[path.Ext(name)], other.from.Root):
		return plainMeant
	case other.Root != c.base.Root:
		return eitherMeant
	}
	return otherMeant
}

func (f *Folder) has(ctx context.Context, name string) bool {
	return gamefs.Exists(ctx, f.fsys, gamefs.At(gamefs.Join(f.dir, name)))
}

func (p Path) folderExists(ctx context.Context) bool { return p.folder.has(ctx, path.Dir(p.Rel())) }
