package setup

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

const usualSourceMod = "addons/sourcemod"

// Hints are what the user has told init. Any may be left out.
type Hints struct {
	ServerCfg    string
	SourceModDir string // from the game's folder, or absolute
	RCONHost     string

	RCONPort, SocketPort int

	// Login is nil for a game on this machine.
	Login *game.Login
}

// A Game is a game's folder, and the instances that run from it.
type Game struct {
	Root string

	machine
	hints      Hints
	sourceMods []string // from Root
	cfgs       *cfgFiles
	instances  instances
	// joined means that a new config is for an instance beside one that is already set up.
	joined bool
}

// FindGame finds the game's folder at dir, or up to two levels below it.
func FindGame(ctx context.Context, fsys gamefs.FS, dir string, hints Hints) (*Game, error) {
	g := &Game{machine: machine{fsys}, hints: hints}
	if _, err := fsys.List(ctx, gamefs.At(dir)); err != nil {
		return nil, fmt.Errorf("the game's folder cannot be read: %w", err)
	}
	if path.Base(path.Dir(dir)) == "addons" && hints.SourceModDir == "" && g.isSourceMod(ctx, dir) {
		g.hints.SourceModDir, dir = dir, gamefs.Join(dir, "../..")
	}
	switch roots := g.rootsUnder(ctx, dir); len(roots) {
	case 0:
		return nil, fmt.Errorf("%s holds no %s: name the game's folder, such as tf2/tf, or SourceMod's with --sourcemod-dir, "+
			"and install SourceMod from https://www.sourcemod.net/downloads.php if it is missing", dir, g.soughtFolder())
	case 1:
		g.Root = roots[0]
	default:
		return nil, fmt.Errorf("%s holds several games; name one of them:\n  %s", dir, strings.Join(roots, "\n  "))
	}
	g.sourceMods = g.sourceModsIn(ctx, g.Root)
	g.cfgs = openCfgFiles(ctx, g.machine, game.Paths{GameRoot: g.Root, Cfg: gamefs.Join(g.Root, "cfg")})
	g.instances = findInstances(ctx, g.cfgs, g.Root)
	return g, ctx.Err()
}

func (g *Game) soughtFolder() string {
	if g.hints.SourceModDir != "" {
		return g.hints.SourceModDir
	}
	return usualSourceMod + " or other SourceMod folder"
}

// rootsUnder tries the usual places first, because a home folder often holds backups too.
func (g *Game) rootsUnder(ctx context.Context, dir string) []string {
	hasNone := func(root string) bool {
		if g.hints.SourceModDir == "" {
			return len(g.sourceModsIn(ctx, root)) == 0
		}
		has := func(name string) bool { return g.exists(ctx, gamefs.Join(root, name)) }
		told, inside := g.toldSourceMod(root)
		return !inside || !has(told) || !has("cfg") && !has("addons")
	}
	for _, usual := range []string{".", "tf", linuxGSMInstall + "/tf"} {
		if root := gamefs.Join(dir, usual); !hasNone(root) {
			return []string{root}
		}
	}
	level := []string{dir}
	for range 2 {
		var below []string
		for _, parent := range level {
			for _, name := range g.folders(ctx, parent) {
				below = append(below, gamefs.Join(parent, name))
			}
		}
		if roots := slices.DeleteFunc(slices.Clone(below), hasNone); len(roots) > 0 {
			return roots
		}
		level = below
	}
	return nil
}

// toldSourceMod returns the folder that the user named, as a path from root.
func (g *Game) toldSourceMod(root string) (dir string, inside bool) {
	return pathFrom(root, g.hints.SourceModDir)
}

func pathFrom(root, name string) (rel string, inside bool) {
	if !gamefs.IsAbs(name) {
		return gamefs.Below(root, gamefs.Join(root, name))
	}
	return gamefs.Below(root, gamefs.Join(name))
}

func (g *Game) sourceModsIn(ctx context.Context, root string) (dirs []string) {
	for _, name := range g.folders(ctx, gamefs.Join(root, "addons")) {
		if dir := "addons/" + name; dir == usualSourceMod || g.isSourceMod(ctx, gamefs.Join(root, dir)) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (g *Game) isSourceMod(ctx context.Context, dir string) bool {
	inside := g.folders(ctx, dir)
	return slices.Contains(inside, "plugins") && (slices.Contains(inside, "scripting") || slices.Contains(inside, "translations"))
}

// Disconnect ends the connection to a remote game's machine. A later call makes it again.
func (g *Game) Disconnect() {
	if files, isRemote := g.FS.(*remote.FS); isRemote {
		files.Close()
	}
}

// IsAt reports whether a config's server is this game.
func (g *Game) IsAt(ctx context.Context, server game.Settings) bool {
	ours, theirs := g.hints.Login, server.Login
	if (ours == nil) != (theirs == nil) || ours != nil && ours.Login() != theirs.Login() {
		return false
	}
	root := game.FindPaths(ctx, g.FS, server.Paths).GameRoot
	return root != "" && g.isSame(ctx, root, g.Root)
}
