package project

import (
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// includeFolders are where projects keep their includes. The longer ones serve a source outside scripting, such as a test.
var includeFolders = []string{"include", "includes", "scripting/include", "addons/sourcemod/scripting/include"}

// IncludeDirs returns the project's own include folders for a source, nearest
// first, from the source's folder up to its root. The server's own is not among them.
func IncludeDirs(ctx context.Context, source workspace.Path) (dirs []workspace.Path) {
	for folder := source; folder.Rel() != "."; {
		var err error
		if folder, err = folder.Join(ctx, ".."); err != nil || !folder.InCheckout() && folder.Rel() == "." {
			break
		}
		for _, rel := range includeFolders {
			dir, err := folder.Join(ctx, rel)
			if err == nil && dir.Exists(ctx) && !slices.ContainsFunc(dirs, func(known workspace.Path) bool { return known.Abs == dir.Abs }) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
