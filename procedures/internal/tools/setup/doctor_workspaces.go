package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// checkWorkspaces checks the config's workspaces, which are the same local folders for every server.
func checkWorkspaces(ctx context.Context, files *workspace.Workspace) (checks []Check) {
	for _, folder := range files.Folders() {
		if folder.Checkout {
			checks = append(checks, checkWorkspace(ctx, files, folder.Root))
		}
	}
	return checks
}

func checkWorkspace(ctx context.Context, files *workspace.Workspace, root workspace.Root) Check {
	const name, mend = "workspace", "Correct its entry in the config's workspaces, or remove it."
	dir := files.Dir(root)
	top, err := files.At(ctx, root, ".")
	if err == nil {
		_, err = top.List(ctx)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return failed(name, dir+" does not exist.", mend)
	case err != nil:
		return failed(name, fmt.Sprintf("The tools cannot reach %s: %v.", dir, err), mend)
	case top.ReadOnly():
		return warned(name, fmt.Sprintf("%s is also the root %s, which is read-only.", dir, top.Root), mend)
	}
	if err := (machine{local.Disk{}}).tryFolder(ctx, filepath.ToSlash(dir)); err != nil {
		return warned(name, fmt.Sprintf("%s can be read, but not written: %v.", dir, err), "To let the tools edit it, give this user write access.")
	}
	return passed(name, fmt.Sprintf("%s is the root %s.", dir, top.Root))
}
