package cfgfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// When a [Source] runs.
const (
	AtStartup   = "startup"
	AtMapChange = "mapChange"
	OnExec      = "manual"
)

// A Source is a place in the cfg tree that sets a cvar.
type Source struct {
	Path   string   `json:"path"`
	Line   int      `json:"line"`
	Value  string   `json:"value"`
	Forced bool     `json:"forced,omitempty" jsonschema_description:"Set through sm_cvar."`
	Runs   string   `json:"runs" jsonschema_description:"startup, mapChange, or manual if no file that runs by itself leads here."`
	Chain  []string `json:"execChain,omitempty" jsonschema_description:"The exec commands that lead here, as file:line."`
}

// Boot names the files that the game picks as it runs. Either may be unknown.
type Boot struct {
	ServerCfg string // the value of servercfgfile
	Map       string
}

// A Trace is every place that sets one cvar.
type Trace struct {
	Automatic []Source // in the order in which they run, so the last wins
	Manual    []Source
	Unread    []string // what could not be searched, and why
}

// Trace finds every setting of cvar in the cfg folder, and in whatever its files exec.
func (t *Tree) Trace(cvar string, boot Boot) (Trace, error) {
	root, err := t.files.Resolve(workspace.Cfg, ".")
	if err != nil {
		return Trace{}, err
	}
	if !root.Exists() {
		return Trace{}, root.Missing()
	}
	tr := tracer{tree: t, cvar: cvar, seen: map[string]bool{}}
	for _, p := range t.findAll("autoexec") {
		tr.follow(p, AtStartup)
	}
	for _, p := range t.runAtMapChange(boot) {
		tr.follow(p, AtMapChange)
	}
	for p := range workspace.Files(root) {
		if HasExtension(p.Abs) && !tr.seen[p.Abs] {
			tr.follow(p, OnExec)
		}
	}
	slices.Sort(tr.Unread)
	tr.Unread = slices.Compact(tr.Unread)
	return tr.Trace, nil
}

// runAtMapChange ends with plugins' own configs. SourceMod runs those in the
// order in which the plugins loaded, which the order of names only suggests.
func (t *Tree) runAtMapChange(boot Boot) []workspace.Path {
	paths := t.findAll(cmp.Or(boot.ServerCfg, "server"), boot.Map, "sourcemod/sourcemod")
	folder, err := t.files.Resolve(workspace.Cfg, "sourcemod")
	if err != nil {
		return paths
	}
	entries, _ := folder.List() // there may be no such folder
	for _, entry := range entries {
		if HasExtension(entry.Name) && entry.Name != "sourcemod.cfg" && !slices.Contains(onDemand, entry.Name) {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// onDemand are the files that SourceMod ships in cfg/sourcemod for its admin menu to exec.
var onDemand = []string{"sm_warmode_on.cfg", "sm_warmode_off.cfg"}

func (t *Tree) findAll(names ...string) (paths []workspace.Path) {
	for _, name := range names {
		if p, err := t.Find(name); err == nil {
			paths = append(paths, p)
		}
	}
	return paths
}

type tracer struct {
	Trace
	tree *Tree
	cvar string
	seen map[string]bool // files that were searched
}

func (tr *tracer) follow(start workspace.Path, runs string) {
	steps, err := tr.tree.Run(start)
	if err != nil {
		tr.Unread = append(tr.Unread, err.Error())
		return
	}
	for step := range steps {
		tr.seen[step.File.Abs] = true
		if step.Err != nil && !step.IsMissingExec() {
			tr.Unread = append(tr.Unread, fmt.Sprintf("%s: %s: %v", step.Place(), step.Text, step.Err))
		}
		if s, ok := step.source.setting(step.command, tr.cvar); ok {
			tr.add(Source{step.File.Abs, s.Line, s.Value, s.Forced, runs, step.Chain})
		}
	}
}

// add keeps one source for a setting that runs more than once: its last automatic run.
func (tr *tracer) add(source Source) {
	same := func(other Source) bool {
		return other.Path == source.Path && other.Line == source.Line && other.Value == source.Value
	}
	switch {
	case source.Runs != OnExec:
		tr.Automatic = append(slices.DeleteFunc(tr.Automatic, same), source)
	case !slices.ContainsFunc(tr.Automatic, same) && !slices.ContainsFunc(tr.Manual, same):
		tr.Manual = append(tr.Manual, source)
	}
}
