package workspace

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

// locks holds a lock for each root folder. It spans workspaces, because game
// servers often share one installation.
var locks sync.Map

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

	var held []chan struct{}
	unlock = func() {
		for _, turn := range held {
			<-turn
		}
	}
	for _, key := range keys {
		stored, _ := locks.LoadOrStore(key, make(chan struct{}, 1))
		select {
		case stored.(chan struct{}) <- struct{}{}:
			held = append(held, stored.(chan struct{}))
		case <-ctx.Done():
			unlock()
			return nil, ctx.Err()
		}
	}
	return unlock, nil
}
