package project

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// IncludeDirs returns the project's own include folders for a source, nearest
// first: any named include beside it, or beside a folder above it in its root.
// The server's own is not among them.
func IncludeDirs(ctx context.Context, source workspace.Path) (dirs []workspace.Path) {
	for folder := source; folder.Rel() != "."; {
		var err error
		if folder, err = folder.Join(ctx, ".."); err != nil || folder.Root == workspace.Scripting && folder.Rel() == "." {
			break
		}
		if dir, err := folder.Join(ctx, "include"); err == nil && dir.Exists(ctx) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
