package plugins

import (
	"context"
	"regexp"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/testrun"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const RunTestsDoc = "Run SourcePawn tests in the live server; nothing stays loaded. A test is a public void Test_Name() in a NAME_test.sp, " +
	`with #include <testing>: AssertEq("what", got, want), AssertTrue, AssertStrEq. It may include the project's files or call a running plugin. ` +
	"To wait for timers and events, see MCP_After, MCP_WaitForEvent and MCP_Wait in search_api." + brief.Advice

type runTestsInput struct {
	game.Target
	Path   string `json:"path" validate:"required" jsonschema_description:"A test file, or a folder of them, in the scripting folder or a workspace."`
	Filter string `json:"filter,omitempty" validate:"max=1000" jsonschema_description:"A regular expression for the tests' names. It ignores case."`
	brief.Option
}

type TestReport struct {
	testrun.Report
	brief.Result
}

func (t Tools) RunTests(ctx context.Context, in runTestsInput) (TestReport, error) {
	var filter *regexp.Regexp
	if in.Filter != "" {
		if _, err := regexp.Compile(in.Filter); err != nil {
			return TestReport{}, router.Errorf(router.BadRequest, "filter: %w", err)
		}
		filter = regexp.MustCompile("(?i)" + in.Filter)
	}
	suite, err := t.compileTests(ctx, in.Path, filter, sourceFile{})
	if err != nil {
		return TestReport{}, err
	}
	report, err := t.tests.Run(ctx, suite)
	return TestReport{Report: report}, err
}

// compileTests builds each test file as compile would, with the options of like.
func (t Tools) compileTests(ctx context.Context, path string, filter *regexp.Regexp, like sourceFile) (testrun.Suite, error) {
	at, err := t.files.Resolve(ctx, workspace.Scripting, path)
	if err != nil {
		return testrun.Suite{}, err
	}
	return t.tests.Compile(ctx, testrun.Selection{Path: at, Filter: filter, JobFor: func(source workspace.Path) (spcomp.Job, error) {
		file := like
		file.Source = source.Abs
		_, job, err := file.job(ctx, t.files)
		return job, err
	}})
}
