// Package cfgtree follows the exec commands between a server's .cfg files, to
// tell what running one would do and which one decides a cvar.
//
// The order of the files is inferred. A config belongs to the plugin that its name, or SourceMod's
// heading in it, names, and plugins' configs run in the order in which the plugins loaded. A
// setting is "assumed" if its file is under sourcemod/ and names no plugin, which puts it last, or
// if the file may be a backup or share a plugin's name by chance. An assumed setting does not win
// if the live value is that of the setting before it.
package cfgtree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/cfgfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// maxExecs bounds the exec commands followed from one file, and so their depth.
const maxExecs = 1000

// A Step is one command that running a file would run.
type Step struct {
	File  workspace.Path
	Line  int
	Text  string   // the command as written
	Chain []string // the exec commands that lead to File, each as "server.cfg:12"

	// An exec is a step only where it could not be followed. Err says why, and
	// matches [fs.ErrNotExist] if Target is missing.
	Target string
	Err    error

	source  *parsedFile
	command plugin.Command
}

// Place names the step as "sourcemod/sourcemod.cfg:12".
func (s Step) Place() string {
	if s.File.Root == workspace.Custom {
		return fmt.Sprintf("custom/%s:%d", s.File.Rel(), s.Line)
	}
	return fmt.Sprintf("%s:%d", s.File.Rel(), s.Line)
}

// Sets reports whether the step gives cvar a value.
func (s Step) Sets(cvar string) bool {
	_, sets := s.source.Setting(s.command, cvar)
	return sets
}

// A Tree is the cfg folder of a workspace, and those in its custom folders. It reads each file once, so make one for each question.
type Tree struct {
	Encoding textfile.Encoding // of its files

	custom *Custom // nil until it is read
	files  *workspace.Workspace
	parsed map[string]*parsedFile
}

// A parsedFile keeps its commands, since a file may be run many times.
type parsedFile struct {
	*cfgfile.File
	commands []plugin.Command
}

// New returns the cfg tree of files.
func New(files *workspace.Workspace) *Tree {
	return &Tree{files: files, parsed: map[string]*parsedFile{}}
}

// read refuses a file in which the engine would not find its commands.
func (t *Tree) read(ctx context.Context, p workspace.Path) (*parsedFile, error) {
	if t.parsed[p.Abs] == nil {
		data, err := p.ReadAtMost(ctx, textfile.MaxBytes)
		if err != nil {
			return nil, err
		}
		text := t.Encoding.Decode(data)
		if err := cmp.Or(textfile.Check(data), cfgfile.CheckLineEndings(text)); err != nil {
			return nil, router.Errorf(router.BadRequest, "the game cannot run %s: %w", p.Abs, err)
		}
		file := cfgfile.Split(text)
		t.parsed[p.Abs] = &parsedFile{file, file.Commands()}
	}
	return t.parsed[p.Abs], nil
}

// Run returns the commands that the engine would run for the file at start, in
// order, with each exec replaced by the commands of its file.
func (t *Tree) Run(ctx context.Context, start workspace.Path) (iter.Seq[Step], error) {
	file, err := t.read(ctx, start)
	if err != nil {
		return nil, err
	}
	return func(yield func(Step) bool) {
		(&walk{tree: t, yield: yield, open: map[string]bool{}}).visit(ctx, start, file, nil)
	}, nil
}

type walk struct {
	tree   *Tree
	yield  func(Step) bool
	open   map[string]bool // the files that are being run
	execs  int
	onExec func(target string) // may be nil
}

func (w *walk) visit(ctx context.Context, p workspace.Path, file *parsedFile, chain []string) bool {
	w.open[p.Abs] = true
	defer delete(w.open, p.Abs)
	for _, c := range file.commands {
		text := file.Text()[c.Args[0].Start:c.Args[len(c.Args)-1].End]
		if !w.take(ctx, Step{File: p, Line: c.Line, Text: text, Chain: chain, source: file, command: c}) {
			return false
		}
	}
	return true
}

func (w *walk) take(ctx context.Context, step Step) bool {
	args := step.command.Args
	if len(args) < 2 || !cfgfile.IsExec(args[0].Text) {
		return w.yield(step)
	}
	step.Target = args[1].Text
	if w.onExec != nil {
		w.onExec(step.Target)
	}
	p, file, err := w.enter(ctx, step.Target)
	if step.Err = err; err != nil {
		return w.yield(step)
	}
	return w.visit(ctx, p, file, append(slices.Clip(step.Chain), step.Place()))
}

func (w *walk) enter(ctx context.Context, name string) (workspace.Path, *parsedFile, error) {
	if w.execs++; w.execs > maxExecs {
		return workspace.Path{}, nil, fmt.Errorf("the limit is %d exec commands from one file", maxExecs)
	}
	p, err := w.tree.Find(ctx, name)
	if err != nil {
		return p, nil, err
	}
	if w.open[p.Abs] {
		return p, nil, errors.New("that file is already running, so they form an endless loop")
	}
	file, err := w.tree.read(ctx, p)
	return p, file, err
}

// IsMissingExec reports whether the step execs a file that does not exist.
func (s Step) IsMissingExec() bool { return errors.Is(s.Err, fs.ErrNotExist) }
