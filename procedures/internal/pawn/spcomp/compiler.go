// Package spcomp runs the SourcePawn compiler and reads what it prints.
//
// Includes are searched in the caller's folders, the project's, scripting/include, the compiler's
// own include folder, and scripting. spcomp echoes lines of whatever a source includes, so only
// .sp, .inc, .p, .pawn, .h and .inl files are allowed. When a compile fails, a directive that
// breaks this rule counts even in a comment.
package spcomp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// timeLimit is far above the few seconds that the largest plugins take.
	timeLimit = time.Minute
	// maxOutputBytes bounds what one run of the compiler may print.
	maxOutputBytes = 8 << 20

	// WorkPrefix starts the name of the folder that exists while a compile runs.
	WorkPrefix = "mcp_scratch_build_"

	preludeFile = "mcp_prelude.inc"

	whereToGet = "spcomp ships in addons/sourcemod/scripting of every SourceMod package (https://www.sourcemod.net/downloads.php); " +
		"take it from the package for the system that sourcemod-mcp runs on, or set compiler.spcompBin in the config"
)

// slots is shared by all compilers, as the processors are.
var slots = make(chan struct{}, max(2, runtime.GOMAXPROCS(0)))

// Compiler compiles plugins for one game server. Its paths are absolute.
type Compiler struct {
	// Bin is the spcomp program: a path, or a name on PATH.
	Bin string
	// ScriptingDir and its include folder are always searched for includes.
	ScriptingDir string
	// WorkDir holds a folder for each running compile. Empty means the system's temporary folder.
	WorkDir string
	// Readable reports whether a file outside [Compiler.IncludeDirs] may be included. Nil allows any folder.
	Readable func(ctx context.Context, path string) bool
	// Suggest, if set, returns the nearest known names to each undefined one, given the plugin's own source.
	Suggest func(ctx context.Context, ownSource string, undefined ...string) map[string][]string
	// Mirror is set for a remote server. ScriptingDir and a job's paths may then be that machine's.
	Mirror Mirror
}

// Job is one plugin to compile.
type Job struct {
	// Source is the absolute path of the main file. With Text, it is only a file name.
	Source string
	// Text, if set, is compiled from a file that is gone when Compile returns.
	Text string
	// Prelude, if set, is compiled ahead of the main file in place of <sourcemod>,
	// and shifts none of its lines.
	Prelude string
	// IncludeDirs are absolute, and searched before the server's own includes.
	IncludeDirs []string
	// Defines are macros, each as NAME=VALUE.
	Defines []string
	// Uncompressed saves time on a plugin that will not be kept.
	Uncompressed bool
}

// Compile builds the plugin and returns it in [Build.Binary]; storing it is up
// to the caller. Faults of the source are part of the build, not an error.
func (c *Compiler) Compile(ctx context.Context, job Job) (Build, error) {
	bin, err := c.Find()
	if err != nil && c.Mirror != nil {
		return Build{}, c.noLocalCompiler(ctx)
	} else if err != nil {
		return Build{}, err
	}
	work, err := c.makeWorkDir()
	if err != nil {
		return Build{}, router.Errorf(router.PreconditionFailed, "the scratch folder cannot be written (paths.scratchDir): %v", err)
	}
	defer os.RemoveAll(work)

	if job.Text != "" {
		job.Source = filepath.Join(work, job.Source)
		err = os.WriteFile(job.Source, []byte(job.Text), 0o600)
	}
	if job.Prelude != "" {
		err = errors.Join(err, os.WriteFile(filepath.Join(work, preludeFile), []byte(job.Prelude), 0o600))
	}
	if err != nil {
		return Build{}, err
	}
	if c.Mirror != nil {
		return c.buildFromMirror(ctx, bin, work, job)
	}
	return c.build(ctx, bin, work, job)
}

// Find returns the path of spcomp, or an error that says where to get it.
func (c *Compiler) Find() (string, error) {
	if c.Bin == "" {
		return "", router.Errorf(router.PreconditionFailed, "no SourcePawn compiler was found: %s", whereToGet)
	}
	bin, err := exec.LookPath(c.Bin)
	if errors.Is(err, fs.ErrPermission) {
		return "", router.Errorf(router.PreconditionFailed, "the compiler is not executable: run chmod +x %q", c.Bin)
	}
	if err != nil {
		return "", router.Errorf(router.PreconditionFailed, "there is no compiler at %s: %s", c.Bin, whereToGet)
	}
	// spcomp looks for the stock includes beside the path it was started by.
	return filepath.EvalSymlinks(bin)
}

// IncludeDirs returns the folders that hold the server's includes, in the order they are searched.
func (c *Compiler) IncludeDirs() []string {
	var dirs []string
	if c.ScriptingDir != "" {
		dirs = append(dirs, filepath.Join(c.local(c.ScriptingDir), "include"))
	}
	if bin, err := c.Find(); err == nil {
		dirs = append(dirs, filepath.Join(filepath.Dir(bin), "include"))
	}
	return dirs
}

func (c *Compiler) makeWorkDir() (string, error) {
	parent := cmp.Or(c.WorkDir, os.TempDir())
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, WorkPrefix)
}

func (c *Compiler) build(ctx context.Context, bin, work string, job Job) (Build, error) {
	if fault := unusable(job.Source); fault != "" {
		return refused(Diagnostic{File: job.Source, Message: fault}), nil
	}
	base := filepath.Base(job.Source)
	smx := filepath.Join(work, strings.TrimSuffix(base, filepath.Ext(base))+".smx")
	search := c.searchFor(ctx, job, work)

	router.ReportProgress(ctx, router.Progress{Message: "compiling " + base})
	given, dirs := c.fromSource(job, search.dirs)
	printed, succeeded, err := run(ctx, timeLimit, bin, search.workingDir, arguments(given, dirs, smx))
	if err != nil {
		return Build{}, err
	}
	report := parseOutput(printed, search.workingDir)
	if leak, found := search.foreignFile(job.Source, report, succeeded); found {
		return refused(leak), nil
	}
	build := report.withoutFolder(work).build()
	if succeeded {
		build.Binary, err = os.ReadFile(smx)
		build.OK = err == nil
	} else if c.Suggest != nil {
		c.addSuggestions(ctx, build.Errors, search.ownSource())
	}
	if !build.OK && len(build.Errors) == 0 {
		build.Errors = []Diagnostic{{Severity: "error", Message: "the compiler stopped with no plugin and no diagnostic; see raw"}}
	}
	return build, nil
}

func (c *Compiler) addSuggestions(ctx context.Context, faults []Diagnostic, ownSource string) {
	var undefined []string
	for _, d := range faults {
		if name := d.UndefinedSymbol(); name != "" {
			undefined = append(undefined, name)
		}
	}
	nearest := c.Suggest(ctx, ownSource, undefined...)
	for i, d := range faults {
		faults[i].Suggestions = nearest[d.UndefinedSymbol()]
	}
}

func arguments(job Job, includeDirs []string, smx string) []string {
	source := job.Source
	switch {
	case job.Text != "": // stack traces show the path as given, and its folder will be gone
		source = filepath.Base(source)
	case strings.Contains(source, "="): // spcomp takes such an argument for a macro definition
		source = "./" + filepath.Base(source)
	}
	args := []string{source, "-o" + smx, "-v0", "-h"}
	if job.Prelude != "" {
		args = append(args, "-p"+preludeFile)
	}
	if job.Uncompressed {
		args = append(args, "-z0")
	}
	for _, dir := range includeDirs {
		args = append(args, "-i"+dir)
	}
	return append(args, job.Defines...)
}

var notSource = "the file is not SourcePawn source, whose name ends in " + strings.Join(sourceExtensions, ", ")

// unusable names the faults for which spcomp's own message would mislead.
func unusable(source string) string {
	if info, err := os.Stat(source); err == nil && !info.Mode().IsRegular() { // reading a pipe would block
		return "the source is not a file"
	}
	text, err := os.ReadFile(source)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "the source file does not exist"
	case err != nil:
		return fmt.Sprintf("the source cannot be read: %v", err)
	case len(text) == 0:
		return "the source file is empty"
	case !isSourceName(source):
		return notSource
	case strings.Contains(filepath.Base(source), "="):
		return `spcomp cannot compile a file whose name holds "="; rename it`
	case bytes.HasPrefix(text, []byte("\xff\xfe")), bytes.HasPrefix(text, []byte("\xfe\xff")):
		return "the source is saved as UTF-16, which spcomp cannot read; save it as UTF-8"
	}
	return ""
}
