package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/turns"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// locks holds a lock for each root folder. It spans workspaces, because game
// servers often share one installation.
var locks turns.By[lockKey]

type lockKey struct {
	fsys gamefs.FS
	dir  string
}

// lock takes the roots of all the paths, always in one order, so that two changes cannot wait for each other.
func lock(ctx context.Context, paths ...Path) (unlock func(), err error) {
	var keys []lockKey
	for _, p := range paths {
		if key := (lockKey{p.folder.fsys, p.name.Root}); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b lockKey) int { return cmp.Compare(a.dir, b.dir) })

	var held []func()
	unlock = func() {
		for _, release := range held {
			release()
		}
	}
	for _, key := range keys {
		release, err := locks.Take(ctx, key)
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, release)
	}
	return unlock, nil
}
