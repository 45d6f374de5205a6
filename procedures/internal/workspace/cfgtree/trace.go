package cfgtree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// When a [Source] runs.
const (
	atStartup   = "startup"
	atMapChange = "mapChange"
	onExec      = "manual"
	never       = "never"
)

// A Source is a place in the cfg tree that sets a cvar.
type Source struct {
	Path       string   `json:"path"`
	Line       int      `json:"line"`
	Value      string   `json:"value"`
	Forced     bool     `json:"forced,omitempty" jsonschema_description:"Set through sm_cvar."`
	Runs       string   `json:"runs" jsonschema_description:"startup, mapChange, or manual if no file that runs by itself leads here, as in the config of a plugin that is not running; never if it has shadowedBy."`
	ShadowedBy string   `json:"shadowedBy,omitempty" jsonschema_description:"The file of a custom folder that the game runs in place of this one."`
	Assumed    bool     `json:"assumed,omitempty" jsonschema_description:"It runs only if a plugin asks for it, and which one could not be told."`
	Chain      []string `json:"execChain,omitempty" jsonschema_description:"The exec commands that lead here, as file:line."`
}

// Boot is what decides the files that the game runs. Any of it may be unknown.
type Boot struct {
	ServerCfg string // the value of servercfgfile
	Map       string
	Plugins   []string // the files of those that run, in the order in which they loaded
}

// A Trace is every place that sets one cvar.
type Trace struct {
	Automatic []Source // in the order in which they run, so the last wins
	Manual    []Source
	Unread    workspace.Gaps // what could not be searched, and why
}

// Winner returns the setting that runs last by itself, if there is one. Assumed
// settings give way to an earlier one whose value isLive.
func (t Trace) Winner(isLive func(value string) bool) *Source {
	if len(t.Automatic) == 0 {
		return nil
	}
	for _, source := range slices.Backward(t.Automatic) {
		if isLive(source.Value) {
			return &source
		}
		if !source.Assumed {
			break
		}
	}
	return new(t.Automatic[len(t.Automatic)-1])
}

// Trace finds every setting of cvar in the cfg folders, and in whatever their files exec.
func (t *Tree) Trace(ctx context.Context, cvar string, boot Boot) (Trace, error) {
	ctx = gamefs.Remembering(ctx)
	root, err := t.files.At(ctx, workspace.Cfg, ".")
	if err != nil {
		return Trace{}, err
	}
	if ctx = root.ReadAhead(ctx, textfile.MaxBytes, cfgfile.HasExtension); !root.Exists(ctx) {
		return Trace{}, root.Missing(ctx)
	}
	tr := tracer{tree: t, cvar: cvar, seen: map[string]bool{}}
	tr.followAll(ctx, Source{Runs: atStartup}, "autoexec")
	tr.followAll(ctx, Source{Runs: atMapChange}, cmp.Or(boot.ServerCfg, "server"), boot.Map, "sourcemod/sourcemod")
	custom := t.Custom(ctx)
	var rest []workspace.Path
	for file, err := range workspace.Files(ctx, append([]workspace.Path{root}, custom.Folders...)...) {
		if tr.Unread.Add(err); err == nil && cfgfile.HasExtension(file.Path.Abs) {
			rest = append(rest, file.Path)
		}
	}
	for _, config := range t.pluginConfigs(ctx, rest, tr.seen, boot.Plugins) {
		tr.followAll(ctx, Source{Runs: atMapChange, Assumed: config.assumed}, config.name)
	}
	for _, p := range rest {
		if !tr.seen[p.Abs] {
			tr.follow(ctx, p, Source{Runs: onExec})
		}
	}
	tr.Unread.Add(custom.Unread...)
	return tr.Trace, ctx.Err()
}

// findAll passes over the names that are empty or name no file.
func (t *Tree) findAll(ctx context.Context, names ...string) (paths []workspace.Path, unreachable []error) {
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		if p, found, err := t.lookFor(ctx, name); found {
			paths = append(paths, p)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			unreachable = append(unreachable, err)
		}
	}
	return paths, unreachable
}

type tracer struct {
	Trace
	tree *Tree
	cvar string
	seen map[string]bool // files that were searched
}

func (tr *tracer) followAll(ctx context.Context, source Source, names ...string) {
	starts, unreachable := tr.tree.findAll(ctx, names...)
	tr.Unread.Add(unreachable...)
	for _, p := range starts {
		tr.follow(ctx, p, source)
	}
}

// follow adds the settings that start leads to, each as a copy of source.
func (tr *tracer) follow(ctx context.Context, start workspace.Path, source Source) {
	steps, err := tr.tree.Run(ctx, start)
	if err != nil {
		tr.Unread.Add(err)
		return
	}
	for step := range steps {
		tr.seen[step.File.Abs] = true
		if step.Err != nil && !step.IsMissingExec() {
			tr.Unread.Add(fmt.Errorf("%s: %s: %w", step.Place(), step.Text, step.Err))
		}
		if s, ok := step.source.Setting(step.command, tr.cvar); ok {
			source.Path, source.Line, source.Chain = step.File.Abs, s.Line, step.Chain
			source.Value, source.Forced = s.Value, s.Forced
			tr.add(tr.withShadow(ctx, source, step.File))
		}
	}
}

func (tr *tracer) withShadow(ctx context.Context, source Source, file workspace.Path) Source {
	if source.Runs == onExec {
		if shadow, found := tr.tree.ShadowOf(ctx, file); found {
			source.Runs, source.ShadowedBy = never, shadow.Abs
		}
	}
	return source
}

// add keeps one source for a setting that runs more than once: its last automatic run.
func (tr *tracer) add(source Source) {
	same := func(other Source) bool {
		return other.Path == source.Path && other.Line == source.Line && other.Value == source.Value
	}
	switch {
	case source.Runs == atStartup, source.Runs == atMapChange:
		tr.Automatic = append(slices.DeleteFunc(tr.Automatic, same), source)
	case !slices.ContainsFunc(tr.Automatic, same) && !slices.ContainsFunc(tr.Manual, same):
		tr.Manual = append(tr.Manual, source)
	}
}
