package observe

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/handles"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// dumpHandles has SourceMod write to the plugins folder, where a sweep finds a dump that we could not remove.
func (t Tools) dumpHandles(ctx context.Context) ([]handles.Count, error) {
	dump := gamefs.Name{Root: t.paths.Plugins, Rel: plugin.ScratchPrefix + rand.Text()[:8] + scratch.DumpExtension}
	fromGame, ok := pathFrom(t.paths.GameRoot, dump.String())
	if !ok {
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod writes its handles under the game folder: set paths.gameRoot in the config")
	}
	argument, err := plugin.Quote(fromGame)
	if err != nil {
		return nil, err
	}
	defer func() { _ = t.fsys.Remove(context.WithoutCancel(ctx), dump) }() // else a sweep does
	printed, err := t.link.Console(ctx, "sm_dump_handles "+argument)
	if err != nil {
		return nil, err
	}
	if strings.Contains(printed.Text, `Unknown command "sm_dump_handles"`) {
		return nil, router.Errorf(router.PreconditionFailed, "there are no handles to count: this game is simulated, or SourceMod is not loaded")
	}
	counts, err := t.readDump(ctx, dump)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod wrote no dump: check that paths.gameRoot is the running game's folder, and that the game may write to %s. The server said: %s",
			t.paths.Plugins, cmp.Or(strings.TrimSpace(printed.Text), "nothing"))
	case err != nil:
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod's dump of handles cannot be read: %w", err)
	case len(counts) == 0: // SourceMod always holds some of its own
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod's dump of handles has no row that we can read; check that the game's disk has room")
	}
	return counts, nil
}

func (t Tools) readDump(ctx context.Context, dump gamefs.Name) ([]handles.Count, error) {
	content, err := t.fsys.Open(ctx, dump, 0)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return handles.Parse(content)
}

// pathFrom returns the way from a folder to a file, which may lead up out of the folder.
func pathFrom(dir, file string) (way string, ok bool) {
	for ; gamefs.IsAbs(dir); dir, way = path.Dir(dir), way+"../" {
		if rel, ok := gamefs.Below(dir, file); ok {
			return way + rel, true
		}
		if dir == "/" {
			break
		}
	}
	return "", false
}
