package spcomp

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// CompileTree compiles main from sources that are part of this program, by way of a temporary copy.
func (c *Compiler) CompileTree(ctx context.Context, sources fs.FS, main string) (Build, error) {
	dir, err := os.MkdirTemp("", "sourcemod-mcp-")
	if err != nil {
		return Build{}, err
	}
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, "scripting")
	if err := os.CopyFS(copied, sources); err != nil {
		return Build{}, err
	}
	unconfined := *c
	unconfined.Readable = nil // the copy is under no root
	return unconfined.Compile(ctx, Job{Source: filepath.Join(copied, main)})
}
