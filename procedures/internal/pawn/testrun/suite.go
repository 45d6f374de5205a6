package testrun

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/smx"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	testPrefix = "Test_"
	fileSuffix = "_test.sp"
	maxFiles   = 200
)

//go:embed runner.inc
var runnerSource string

var (
	declaredTest = regexp.MustCompile(`(?m)^[ \t]*public\s+void\s+(` + testPrefix + `\w*)\s*\(\s*\)`)
	unusedTest   = regexp.MustCompile(`never used: "(` + testPrefix + `\w*)"`)
)

// A Selection says which tests to run.
type Selection struct {
	// Path is a test file, or a folder with test files at any depth.
	Path workspace.Path
	// Filter must match a test's name. Nil selects every test.
	Filter *regexp.Regexp
	// JobFor says how to compile a test file.
	JobFor func(source workspace.Path) (spcomp.Job, error)
}

func (s Selection) selects(name string) bool {
	return strings.HasPrefix(name, testPrefix) && (s.Filter == nil || s.Filter.MatchString(name))
}

// A Suite is compiled tests, ready to run.
type Suite struct {
	selection Selection
	files     []*testFile
}

// A testFile is one source, and the plugin that runs its tests.
type testFile struct {
	source workspace.Path
	// compiledAs is the source's name in stack traces.
	compiledAs string
	build      spcomp.Build
	tests      []smx.Function
	// faults are what keeps the file, or a test of it, from running.
	faults []Test
	notes  []string
}

// Compile builds the selected tests, and touches no game. Faults of their source are part of the suite, not an error.
func (r *Runner) Compile(ctx context.Context, selection Selection) (Suite, error) {
	sources, err := testFilesAt(ctx, selection.Path)
	if err != nil {
		return Suite{}, err
	}
	suite := Suite{selection: selection}
	compiles, ctx := errgroup.WithContext(ctx)
	compiles.SetLimit(4)
	for _, source := range sources {
		file := &testFile{source: source}
		suite.files = append(suite.files, file)
		compiles.Go(func() error { return r.compile(ctx, file, selection) })
	}
	return suite, compiles.Wait()
}

// Unfit returns the report of a suite that cannot pass whatever the game does, and otherwise nil.
func (s Suite) Unfit() *Report {
	var report Report
	runnable := false
	for _, file := range s.files {
		report.add(file, nil)
		runnable = runnable || len(file.tests) > 0
	}
	if runnable && report.Failed == 0 {
		return nil
	}
	report.conclude(s, nil)
	return &report
}

func testFilesAt(ctx context.Context, at workspace.Path) (sources []workspace.Path, _ error) {
	if !at.Exists(ctx) {
		return nil, at.Missing(ctx)
	}
	for entry, err := range workspace.Files(ctx, at) {
		if err != nil {
			return nil, fmt.Errorf("some tests might be missed: %w", err)
		}
		if entry.Path.Abs == at.Abs || strings.HasSuffix(strings.ToLower(entry.Name), fileSuffix) {
			sources = append(sources, entry.Path)
		}
	}
	if len(sources) > maxFiles {
		return nil, router.Errorf(router.BadRequest, "%s holds %d test files, and the limit is %d; name a folder in it", at.Abs, len(sources), maxFiles)
	}
	return sources, nil
}

// compile needs the tests' names for the runner, and only the build knows them for
// sure. So it guesses them from the text, and builds again if the guess was wrong.
func (r *Runner) compile(ctx context.Context, file *testFile, selection Selection) error {
	job, err := selection.JobFor(file.source)
	if err != nil {
		return err
	}
	file.compiledAs = r.Compiler.NameInTraces(job.Source)
	var guessed []string
	text, _ := file.source.Read(ctx) // the compiler reports a file that cannot be read
	for _, match := range declaredTest.FindAllSubmatch(text, -1) {
		if name := string(match[1]); selection.selects(name) {
			guessed = append(guessed, name)
		}
	}
	if file.build, err = r.Compiler.Compile(ctx, withRunner(job, guessed)); err != nil {
		return err
	}
	if file.build.OK {
		functions, err := smx.PublicFunctions(file.build.Binary)
		if err != nil {
			return router.Errorf(router.PreconditionFailed, "tests need a newer compiler: %w", err)
		}
		file.choose(functions, selection)
		if names := namesOf(file.tests); len(names) > 0 && !slices.Equal(names, guessed) {
			if file.build, err = r.Compiler.Compile(ctx, withRunner(job, names)); err != nil {
				return err
			}
		}
	}
	if !file.build.OK {
		first := file.build.Errors[0]
		file.tests, file.faults = nil, []Test{file.failure(file.source.Base(), place{first.File, first.Line}, "it does not compile: "+first.Message)}
	}
	return nil
}

func withRunner(job spcomp.Job, tests []string) spcomp.Job {
	var table strings.Builder
	for _, name := range tests {
		fmt.Fprintf(&table, "\t%q,\n", name)
	}
	job.Prelude += "#include <sourcemod>\nstatic const char s_tests[][] = {\n" + table.String() + "\t\"\"\n};\n" + runnerSource
	job.Uncompressed = true
	return job
}

// choose takes the selected tests, and says why a function that is named like one will not run.
func (f *testFile) choose(functions []smx.Function, selection Selection) {
	const form = "it did not run: declare it as public void %s()"
	for _, fn := range functions {
		if path.Base(slashed(fn.File)) == f.source.Base() { // the compiler may have been given a copy
			f.compiledAs = fn.File
		}
		switch {
		case !selection.selects(fn.Name):
		case fn.Parameters > 0:
			f.notes = append(f.notes, fn.Name+" takes parameters, so it is not a test.")
		case !fn.IsVoid:
			f.faults = append(f.faults, f.failure(fn.Name, placeOf(fn), fmt.Sprintf(form, fn.Name)))
		default:
			f.tests = append(f.tests, fn)
		}
	}
	for _, warning := range f.build.Warnings {
		if match := unusedTest.FindStringSubmatch(warning.Message); match != nil && selection.selects(match[1]) {
			f.faults = append(f.faults, f.failure(match[1], place{warning.File, warning.Line}, fmt.Sprintf(form, match[1])))
		}
	}
}

// A place is a line of a file, named as the compiler was given it.
type place struct {
	file string
	line int
}

func placeOf(fn smx.Function) place { return place{fn.File, fn.Line} }

func (f *testFile) failure(name string, at place, message string) Test {
	return Test{Name: name, Message: message, File: f.shown(at.file), Line: at.line}
}

// shown returns a file of the build as the caller knows it.
func (f *testFile) shown(file string) string {
	if file == "" || sameFile(file, f.compiledAs) {
		return f.source.Abs
	}
	if !f.source.IsLocal() && !gamefs.IsAbs(file) { // a remote build names its files from the source's folder
		return gamefs.Join(f.source.Abs, "..", file)
	}
	return file
}

// sameFile allows for SourceMod's turning the slashes of a path to those of the game's system.
func sameFile(a, b string) bool {
	return slashed(a) == slashed(b)
}

func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

func namesOf(functions []smx.Function) (names []string) {
	for _, fn := range functions {
		names = append(names, fn.Name)
	}
	return names
}
