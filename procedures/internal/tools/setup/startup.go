package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
)

const defaultServerCfg = "server.cfg"

// cfgFiles are the files that exec can run. Each is read at most once.
// A cfgtree will not do here: it needs a config, and stops at a link that leaves the roots.
type cfgFiles struct {
	machine
	dirs []string // in the order in which the engine searches them
	read map[string]cfgText
}

type cfgText struct {
	file    string
	content *cfgfile.File
	err     error // there may be commands all the same
}

func openCfgFiles(ctx context.Context, m machine, paths game.Paths) *cfgFiles {
	c := &cfgFiles{machine: m, read: map[string]cfgText{}}
	if paths.GameRoot != "" {
		for _, name := range m.folders(ctx, gamefs.Join(paths.GameRoot, "custom")) {
			if dir := gamefs.Join(paths.GameRoot, "custom", name, "cfg"); m.exists(ctx, dir) {
				c.dirs = append(c.dirs, dir)
			}
		}
	}
	if paths.Cfg != "" {
		c.dirs = append(c.dirs, paths.Cfg)
	}
	return c
}

// cfgName spells a file as exec would look for it.
func cfgName(name string) string {
	name = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if cfgfile.HasExtension(name) {
		return name
	}
	return name + ".cfg"
}

// topLevel names the .cfg files that are in no subfolder.
func (c *cfgFiles) topLevel(ctx context.Context) (names []string) {
	for _, dir := range c.dirs {
		names = append(names, c.names(ctx, dir)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !cfgfile.HasExtension(name) })
}

// open finds the file that `exec name` runs. Its file is empty if there is none.
func (c *cfgFiles) open(ctx context.Context, name string) cfgText {
	if _, known := c.read[name]; !known {
		c.read[name] = c.search(ctx, name)
	}
	return c.read[name]
}

func (c *cfgFiles) search(ctx context.Context, name string) cfgText {
	spellings := []string{cfgName(name), strings.ToLower(cfgName(name))}
	if path.Ext(name) != "" {
		spellings = slices.Insert(spellings, 0, name)
	}
	for _, spelling := range slices.Compact(spellings) {
		for _, dir := range c.dirs {
			file := gamefs.Join(dir, spelling)
			data, err := c.machine.read(ctx, file)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err == nil {
				_, err = cfgfile.Parse(data)
			}
			return cfgText{file, cfgfile.Split(data), err}
		}
	}
	return cfgText{}
}

// A run is what running some cfg files does.
type run struct {
	commands []command
	execs    []string // each file that is asked for, there or not, in lower case
	faults   []string // the files that could not be read in full, and why
}

type command struct {
	plugin.Command
	in cfgText
}

// A setting is a value, and the file that gives it. Both are empty if none does.
type setting struct{ value, file string }

// maxExecs bounds a run, as a few files that each exec the next twice have no end in sight.
const maxExecs = 1000

func (c *cfgFiles) run(ctx context.Context, names ...string) (r run) {
	for _, name := range names {
		c.exec(ctx, &r, name, nil)
	}
	return r
}

// startup is what the game runs by itself, given its servercfgfile.
func (c *cfgFiles) startup(ctx context.Context, serverCfg string) run {
	return c.run(ctx, "autoexec.cfg", serverCfg, "sourcemod/sourcemod.cfg")
}

func (c *cfgFiles) exec(ctx context.Context, r *run, name string, running []string) {
	r.execs = append(r.execs, strings.ToLower(cfgName(name)))
	cfg := c.open(ctx, name)
	if cfg.file == "" || len(r.execs) > maxExecs || slices.Contains(running, cfg.file) {
		return
	}
	if fault := fmt.Sprintf("%s: %v", cfg.file, cfg.err); cfg.err != nil && !slices.Contains(r.faults, fault) {
		r.faults = append(r.faults, fault)
	}
	for _, line := range cfg.content.Commands() {
		args := line.Args
		if len(args) > 1 && cfgfile.IsExec(args[0].Text) {
			c.exec(ctx, r, args[1].Text, append(running, cfg.file))
		} else {
			r.commands = append(r.commands, command{line, cfg})
		}
	}
}

// get returns the last setting of a cvar.
func (r run) get(cvar string) setting {
	for _, c := range slices.Backward(r.commands) {
		if found, ok := c.in.content.Setting(c.Command, cvar); ok {
			return setting{found.Value, c.in.file}
		}
	}
	return setting{}
}

func (r run) runs(name string) bool { return slices.Contains(r.execs, strings.ToLower(cfgName(name))) }

// placeToEdit names the file in which a new line for the server's cfg lasts.
func (c *cfgFiles) placeToEdit(ctx context.Context, serverCfg string) string {
	if template := c.open(ctx, serverCfg+".template"); template.file != "" {
		return fmt.Sprintf("%s.template (from which %[1]s is written anew at each start)", serverCfg)
	}
	return serverCfg
}
