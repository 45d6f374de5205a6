package local

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// Follow implements [gamefs.FS].
func (Disk) Follow(ctx context.Context, paths ...string) ([]gamefs.Target, error) {
	known, targets := followed{}, make([]gamefs.Target, len(paths))
	for i, abs := range paths {
		targets[i] = known.follow(filepath.Clean(abs))
		targets[i].Path = filepath.ToSlash(targets[i].Path)
	}
	return targets, ctx.Err()
}

// followed holds where each path leads, so that paths in one folder look at that folder once.
type followed map[string]gamefs.Target

func (f followed) follow(abs string) gamefs.Target {
	target, known := f[abs]
	if known {
		return target
	}
	if target.Path = abs; filepath.Dir(abs) != abs {
		parent := f.follow(filepath.Dir(abs))
		target = gamefs.Target{Path: filepath.Join(parent.Path, filepath.Base(abs)), Broken: parent.Broken}
	}
	info, err := os.Lstat(target.Path)
	target.IsLink = err == nil && info.Mode()&fs.ModeSymlink != 0
	if target.IsLink || runtime.GOOS == "windows" { // there it also settles case and short names
		if resolved, err := filepath.EvalSymlinks(target.Path); err == nil {
			target.Path = resolved
		} else if target.IsLink {
			target.Broken = true
		}
	}
	f[abs] = target
	return target
}
