package gamemaps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cvar"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/cfgtree"
)

const (
	cycleCvar     = "mapcyclefile"
	usualCycle    = "mapcycle.txt"
	fallbackCycle = "cfg/mapcycle_default.txt"

	// maxCycleBytes holds thousands of entries.
	maxCycleBytes = 1 << 20

	// gamePatience bounds the wait for the game, since the files can answer without it.
	// It outlasts the 6 s for which a link that has just started waits for the plugin to dial.
	gamePatience = 8 * time.Second
)

// A Cycle is the map cycle that the game uses.
type Cycle struct {
	File    string // from the game's folder; empty if none was found
	Path    workspace.Path
	Entries []Entry // nil unless the file was read
	Notes   []string
	Gaps    []Gap
}

// Playing is what the running game says. Both fields are empty if it does not answer.
type Playing struct{ Map, CycleFile string }

// Playing asks the game. Its error says why Map is empty.
func (g Game) Playing(ctx context.Context) (Playing, error) {
	ctx, cancel := context.WithTimeout(ctx, gamePatience)
	defer cancel()
	state, err := g.Link.State(ctx)
	if err != nil {
		return Playing{}, err
	}
	setting, _ := cvar.Read(ctx, g.Link, cycleCvar) // without it, the cfg files tell
	return Playing{Map: state.Map, CycleFile: setting.Value}, nil
}

// Cycle reads the file that the game finds by name, the value of mapcyclefile.
// For an empty name it takes the value from the cfg files.
func (g Game) Cycle(ctx context.Context, name string) (cycle Cycle) {
	if g.Root == "" {
		return Cycle{Gaps: []Gap{{"the map cycle", errNoFolder}}}
	}
	ctx = gamefs.Remembering(ctx)
	if name == "" {
		name = cycle.nameFromConfigs(ctx, g.Files)
	}
	name = strings.ReplaceAll(name, `\`, "/")
	for _, wanted := range []string{path.Join("cfg", name), path.Clean(name), fallbackCycle} {
		if !cycle.read(ctx, g, wanted) {
			continue
		}
		if wanted == fallbackCycle && cycle.Entries != nil {
			cycle.note("there is no %s, so the game falls back on %s, which its updates overwrite", name, fallbackCycle)
		}
		return cycle
	}
	cycle.note("the game has no map cycle: there is no %s in cfg or the game's folder, and no %s", name, fallbackCycle)
	return cycle
}

func (c *Cycle) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

func (c *Cycle) nameFromConfigs(ctx context.Context, files *workspace.Workspace) string {
	trace, err := cfgtree.New(files).Trace(ctx, cycleCvar, cfgtree.Boot{})
	if unread := trace.Unread.Named(); err == nil && unread != nil {
		err = errors.New(strings.Join(unread, "; "))
	}
	if err != nil {
		c.Gaps = append(c.Gaps, Gap{"some cfg files that may set " + cycleCvar, err})
	}
	var name string
	if winner := trace.Winner(func(string) bool { return false }); winner != nil {
		name = winner.Value
	}
	name = cmp.Or(name, usualCycle)
	c.note("the game did not tell its %s, so it is taken to be %s, going by the cfg files; the game's command line may set another", cycleCvar, name)
	return name
}

// read looks for a file as the engine does: in the custom folders first, and
// also in lower case. It reports whether the search is over, as it is at a file that cannot be read.
func (c *Cycle) read(ctx context.Context, g Game, wanted string) (done bool) {
	s := search{fsys: g.FS, root: g.Root}
	mounted, _ := s.list(ctx, "custom")
	slices.SortStableFunc(mounted, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	for i, name := range mounted {
		mounted[i] = "custom/" + name
	}
	for _, folder := range append(mounted, ".") {
		for _, name := range slices.Compact([]string{wanted, strings.ToLower(wanted)}) {
			file := path.Join(folder, name)
			if _, err := g.FS.Stat(ctx, s.at(file)); errors.Is(err, fs.ErrNotExist) || errors.Is(err, gamefs.ErrNotFolder) {
				continue
			}
			c.File = file
			if err := c.load(ctx, g.Files); err != nil {
				c.Gaps = append(c.Gaps, Gap{"the map cycle " + file, err})
			}
			return true
		}
	}
	return false
}

func (c *Cycle) load(ctx context.Context, files *workspace.Workspace) (err error) {
	if c.Path, err = files.InGame(ctx, c.File); err != nil {
		return err
	}
	data, err := c.Path.ReadAtMost(ctx, maxCycleBytes)
	if err = cmp.Or(err, textfile.Check(data)); err == nil {
		c.Entries = parseCycle(string(data))
	}
	return err
}
