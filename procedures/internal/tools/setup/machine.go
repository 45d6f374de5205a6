package setup

import (
	"context"
	"io/fs"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// A machine is the files of a game's machine, by absolute path and through any links.
// Unlike a tool, init and doctor return no file's content, so no root confines them.
type machine struct{ gamefs.FS }

func (m machine) read(ctx context.Context, file string) ([]byte, error) {
	return gamefs.ReadFile(ctx, m, gamefs.At(file), textfile.MaxBytes)
}

func (m machine) exists(ctx context.Context, name string) bool {
	return gamefs.Exists(ctx, m, gamefs.At(name))
}

func (m machine) isSame(ctx context.Context, a, b string) bool {
	targets, err := m.Follow(ctx, a, b)
	return err == nil && targets[0].Path == targets[1].Path
}

// names lists a folder. One that cannot be listed holds nothing.
func (m machine) names(ctx context.Context, dir string) []string {
	return m.namesWhere(ctx, dir, func(fs.FileInfo) bool { return true })
}

// folders is like names, for the entries that are folders or may lead to one.
func (m machine) folders(ctx context.Context, dir string) []string {
	return m.namesWhere(ctx, dir, func(entry fs.FileInfo) bool { return !entry.Mode().IsRegular() && entry.Name()[0] != '.' })
}

func (m machine) namesWhere(ctx context.Context, dir string, keep func(fs.FileInfo) bool) (names []string) {
	entries, _ := m.List(ctx, gamefs.At(dir))
	for _, entry := range entries {
		if keep(entry) {
			names = append(names, entry.Name())
		}
	}
	return names
}
