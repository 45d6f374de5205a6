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
	other, exists, otherErr := w.likeliest(ctx, name, readings)
	if plainErr != nil || plain.name == other.name {
		return other.Path, otherErr
	}

	first, _, _ := strings.Cut(withSlashes(name), "/")
	switch {
	case plain.Exists(ctx):
		if !exists {
			return plain, nil
		}
	case otherErr == nil && other.InCheckout() && w.folder(base).has(ctx, first):
		// A plugin's parts in scripting often have the name of its checkout.
		if here, there := plain.folderExists(ctx), other.folderExists(ctx); exists || there && !here {
			return other.Path, nil
		} else if here && !there {
			return plain, nil
		}
	case w.folder(base).has(ctx, first):
		// A folder such as cfg/cfg was itself made by mistake, so it is no evidence.
		if !exists && other.Root != base && !strings.EqualFold(first, "addons") {
			return plain, nil
		}
	case !exists && w.folder(base).isUsual(name) && other.isCoincidence(name, otherErr):
		return plain, nil
	case otherErr != nil || exists || !other.weak || other.Root == base || !w.folder(base).isUsual(name):
		return other.Path, otherErr
	}
	if otherErr != nil {
		return Path{}, otherErr
	}
	return Path{}, router.Errorf(router.BadRequest, "%s could mean %s or %s: give the whole path of the one that you mean", name, other.Abs, plain.Abs)
}

func (f *Folder) has(ctx context.Context, name string) bool {
	return gamefs.Exists(ctx, f.fsys, gamefs.At(gamefs.Join(f.dir, name)))
}

func (p Path) folderExists(ctx context.Context) bool { return p.folder.has(ctx, path.Dir(p.Rel())) }

// A reading is a way to take a relative path other than from its base.
type reading struct {
	from *Folder
	rel  string
	// weak says that one common word, such as data or maps, is all that points to this root.
	weak bool
}

// readings takes the start of name for the end of a root's folder, or for the
// root's name. Those that start at the game's folder come first.
func (w *Workspace) readings(name string) (readings []reading) {
	parts := strings.Split(name, "/")
	if gamefs.IsAbs(name) || parts[0] == "." || parts[0] == ".." || name == "" {
		return nil
	}
	game := w.folder(Game)
	for i := range w.folders {
		f := &w.folders[i]
		for n := 1; n <= len(parts); n++ {
			start := strings.ToLower(strings.Join(parts[:n], "/"))
			if start != strings.ToLower(string(f.Root)) && !strings.HasSuffix(strings.ToLower(f.dir), "/"+start) {
				continue
			}
			r := reading{from: f, rel: strings.Join(parts[n:], "/"), weak: n == 1 && !f.Checkout && f != game}
			if game != nil && strings.EqualFold(f.dir, game.dir+"/"+start) {
				readings = slices.Insert(readings, 0, r)
			} else {
				readings = append(readings, r)
			}
		}
	}
	if game != nil && (game.offers(name) || strings.EqualFold(parts[0], "addons")) {
		readings = append(readings, reading{from: game, rel: name})
	}
	return readings
}

// A candidate is where a reading leads.
type candidate struct {
	Path
	reading
}

// isCoincidence reports whether a new source or cfg file only happens to start
// with a root's name, as maps/cp_well.cfg does, and has no use in that root.
func (c candidate) isCoincidence(name string, refusal error) bool {
	if c.from.Root == Game {
		return refusal != nil && !strings.Contains("/"+strings.ToLower(withSlashes(name)), "/addons/")
	}
	return c.weak && !slices.Contains(homes[strings.ToLower(path.Ext(name))], c.from.Root)
}

// homes are the roots in which a file with each of those extensions has a use.
var homes = map[string][]Root{".sp": {Scripting, Scratch}, ".inc": {Scripting, Scratch}, ".cfg": {Cfg, Configs, Data, Custom}}

// likeliest returns the first reading that leads to something, or else the first of all.
func (w *Workspace) likeliest(ctx context.Context, name string, readings []reading) (first candidate, exists bool, firstErr error) {
	for i, r := range readings {
		p, err := w.locate(ctx, r.from.fsys, name, gamefs.Join(r.from.dir, r.rel))
		p.asFolder = strings.HasSuffix(withSlashes(name), "/")
		if err == nil && p.Exists(ctx) {
			return candidate{p, r}, true, nil
		}
		if i == 0 {
			first, firstErr = candidate{p, r}, err
		}
	}
	return first, false, firstErr
}
