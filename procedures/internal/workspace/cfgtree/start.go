package cfgtree

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// ExecsAtStart reports whether the files that the game runs on every map, or those
// that they exec, exec the file name, which need not exist. serverCfg is the value
// of servercfgfile. It fails where a file that it could not read might do so.
func (t *Tree) ExecsAtStart(ctx context.Context, name, serverCfg string) (found bool, unread error) {
	if _, err := t.files.At(ctx, workspace.Cfg, "."); err != nil {
		return false, err
	}
	stem := func(name string) string { return strings.TrimSuffix(strings.ToLower(path.Clean(name)), ".cfg") }
	w := walk{
		tree: t, open: map[string]bool{},
		onExec: func(target string) { found = found || stem(target) == stem(name) },
		yield: func(step Step) bool {
			if !step.IsMissingExec() {
				unread = errors.Join(unread, step.Err)
			}
			return !found
		},
	}
	starts, unreachable := t.findAll(ctx, "autoexec", cmp.Or(serverCfg, "server"), "sourcemod/sourcemod")
	unread = errors.Join(unreachable...)
	for _, p := range starts {
		if file, err := t.read(ctx, p); err != nil {
			unread = errors.Join(unread, err)
		} else {
			w.visit(ctx, p, file, nil)
		}
	}
	if found {
		return true, nil
	}
	return false, unread
}
