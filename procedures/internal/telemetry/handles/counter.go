package handles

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
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Counter counts the handles of one running game.
type Counter struct {
	Link              *plugin.Link
	FS                gamefs.FS
	GameRoot, Plugins string
	// Extension ends the name of each dump.
	Extension string
}

// Count has SourceMod write to the plugins folder, where a sweep finds a dump that we could not remove.
func (c Counter) Count(ctx context.Context) ([]Count, error) {
	dump := gamefs.Name{Root: c.Plugins, Rel: plugin.ScratchPrefix + rand.Text()[:8] + c.Extension}
	fromGame, ok := pathFrom(c.GameRoot, dump.String())
	if !ok {
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod writes its handles under the game folder: set paths.gameRoot in the config")
	}
	argument, err := plugin.Quote(fromGame)
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.FS.Remove(context.WithoutCancel(ctx), dump) }() // else a sweep does
	printed, err := c.Link.Console(ctx, "sm_dump_handles "+argument)
	if err != nil {
		return nil, err
	}
	if strings.Contains(printed.Text, `Unknown command "sm_dump_handles"`) {
		return nil, router.Errorf(router.PreconditionFailed, "there are no handles to count: this game is simulated, or SourceMod is not loaded")
	}
	counts, err := c.readDump(ctx, dump)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod wrote no dump: check that paths.gameRoot is the running game's folder, and that the game may write to %s. The server said: %s",
			c.Plugins, cmp.Or(strings.TrimSpace(printed.Text), "nothing"))
	case err != nil:
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod's dump of handles cannot be read: %w", err)
	case len(counts) == 0: // SourceMod always holds some of its own
		return nil, router.Errorf(router.PreconditionFailed, "SourceMod's dump of handles has no row that we can read; check that the game's disk has room")
	}
	return counts, nil
}

func (c Counter) readDump(ctx context.Context, dump gamefs.Name) ([]Count, error) {
	content, err := c.FS.Open(ctx, dump, 0)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return Parse(content)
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
