package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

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
	exists  bool
	refusal error // why it may not be reached
}

// likeliest returns the first reading that leads to something, or else the first of all.
func (w *Workspace) likeliest(ctx context.Context, name string, readings []reading) (first candidate) {
	for i, r := range readings {
		c := candidate{reading: r}
		c.Path, c.refusal = w.locate(ctx, r.from.fsys, name, gamefs.Join(r.from.dir, r.rel))
		c.asFolder = strings.HasSuffix(withSlashes(name), "/")
		if c.exists = c.refusal == nil && c.Exists(ctx); c.exists {
			return c
		}
		if i == 0 {
			first = c
		}
	}
	return first
}
