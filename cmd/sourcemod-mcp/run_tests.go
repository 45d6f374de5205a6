package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
)

type testCommand struct {
	Path   string `arg:"" help:"A test file, or a folder of *_test.sp: from the working folder, or else from the scripting folder."`
	Filter string `placeholder:"REGEXP" aliases:"run" help:"Run only the tests whose names match."`
	JUnit  string `name:"junit" placeholder:"FILE" help:"Also write the results there as JUnit XML."`
	Server string `placeholder:"NAME" help:"The game server, if the config has several."`
	Config string `placeholder:"CONFIG" help:"${config_help}"`
}

// A testReport is the result of run_tests.
type testReport struct {
	OK             bool
	Error, Note    string
	Passed, Failed int
	Tests          []testResult
	Compile        struct{ Raw string }
}

type testResult struct {
	Name, Message, File, Output string
	OK                          bool
	Line, Ms                    int
	Stack                       []string
}

func (c *testCommand) Run(ctx context.Context, term *terminal) error {
	began := time.Now()
	report, err := c.runTests(ctx, term)
	if err != nil {
		report = testReport{Error: err.Error()} // so that no earlier run's JUnit file is taken for this one's
	} else {
		printTests(term.out, c.Path, report, time.Since(began))
	}
	if c.JUnit != "" {
		err = errors.Join(err, writeJUnit(c.JUnit, c.Path, report))
	}
	if err == nil && !report.OK {
		return errReported
	}
	return err
}

func (c *testCommand) runTests(ctx context.Context, term *terminal) (report testReport, err error) {
	path := c.Path
	if _, missing := os.Stat(path); missing == nil {
		if path, err = filepath.Abs(path); err != nil {
			return report, err
		}
	}
	err = withApp(ctx, term, c.Config, func(app *procedures.App, _ procedures.Config) (err error) {
		ctx, eraseProgress := showProgress(ctx, term.err)
		defer eraseProgress()
		report, err = callAsOwner[testReport](ctx, app, "run_tests", map[string]string{"path": path, "filter": c.Filter, "server": c.Server})
		return err
	})
	return report, err
}

// printTests writes what go test -v would.
func printTests(out io.Writer, path string, report testReport, took time.Duration) {
	if report.Compile.Raw != "" {
		fmt.Fprintln(out, report.Compile.Raw)
	}
	for _, test := range report.Tests {
		verdict := "FAIL"
		if test.OK {
			verdict = "PASS"
		}
		fmt.Fprintf(out, "=== RUN   %s\n%s--- %s: %[1]s (%.2[4]fs)\n", test.Name, indented(test.Output+test.failure()), verdict, test.seconds())
	}
	if report.Note != "" {
		fmt.Fprintln(out, report.Note)
	}
	if report.OK {
		fmt.Fprintf(out, "PASS\nok  \t%s\t%.3fs\n", path, took.Seconds())
	} else {
		fmt.Fprintf(out, "%s\nFAIL\nFAIL\t%s\t%.3fs\n", report.Error, path, took.Seconds())
	}
}

func (t testResult) seconds() float64 { return float64(t.Ms) / 1000 }

// failure is the place and message of a failed test, and its stack on further lines.
func (t testResult) failure() string {
	if t.OK {
		return ""
	}
	place := fromWorkingFolder(t.File)
	if t.Line > 0 {
		place += fmt.Sprintf(":%d", t.Line)
	}
	return place + ": " + t.Message + "\n" + indented(strings.Join(t.Stack, "\n"))
}

func fromWorkingFolder(file string) string {
	folder, _ := os.Getwd() // without one, Rel fails
	if rel, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return file
}

func indented(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return lines.String()
}
