package plugins

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/needs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/project"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/startup"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/testrun"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const ApplyDoc = "Compile a .sp file, put it in the plugins folder, load or reload it, and check that it runs: the one call to make after an edit. " +
	"A project's translations and gamedata are installed too, and its configs and cfg where the server has none. It returns diagnostics, start-up output and new errors with their source lines. " +
	"A failed compile changes nothing. If the new build does not run, all files are put back and the previous build is started again. It can update mcp_bridge.sp itself." + brief.Advice

type applyPluginInput struct {
	sourceFile
	Name    string `json:"name,omitempty" jsonschema_description:"The plugin's file under the plugins folder. Default: named after the source, in the subfolder where it is loaded."`
	WatchMs int    `json:"watchMs,omitempty" validate:"min=0,max=10000" jsonschema_description:"Wait this long after the start, to catch errors in timers. A build that stops meanwhile is rolled back."`
	Tests   string `json:"tests,omitempty" jsonschema_description:"A path as for run_tests. Unless they pass on the new build, it is rolled back."`
	brief.Option
}

type Applied struct {
	OK         bool            `json:"ok" jsonschema_description:"The new build is running."`
	Error      string          `json:"error,omitempty" jsonschema_description:"Why the new build does not run."`
	RolledBack bool            `json:"rolledBack" jsonschema_description:"The new build was deployed and taken back, and all is as before."`
	Rollback   string          `json:"rollback,omitempty" jsonschema_description:"The state that a build which did not run has left."`
	Missing    []needs.Need    `json:"missing,omitempty" jsonschema_description:"All that the build needs and the server lacks."`
	Plugin     string          `json:"plugin,omitempty" jsonschema_description:"Its file under the plugins folder."`
	Via        plugin.Carrier  `json:"via,omitempty"`
	Enabled    bool            `json:"enabled,omitempty" jsonschema_description:"It was in plugins/disabled, and is on again."`
	HistoryID  int64           `json:"historyId,omitempty" jsonschema_description:"For history_undo."`
	Tests      *testrun.Report `json:"tests,omitempty"`
	Compile    spcomp.Build    `json:"compile"`
	startup.Printout
	Errors  []startup.Error     `json:"errors" jsonschema_description:"What the plugin logged as errors since the new build started."`
	Stopped []plugin.PluginInfo `json:"stopped,omitempty" jsonschema_description:"Other plugins that ran before this call and no longer do, as for want of a native."`
	Files   []history.Part      `json:"files,omitempty" jsonschema_description:"Those that this call changed; a rollback has put them back."`
	Kept    []string            `json:"kept,omitempty" jsonschema_description:"The server's own configs, which differ from the project's and were left alone."`
	brief.Result
}

func (t Tools) Apply(ctx context.Context, in applyPluginInput) (Applied, error) {
	source, job, err := in.job(ctx, t.files)
	if err != nil {
		return Applied{}, err
	}
	var checks errgroup.Group // beside the compile, as each asks a remote host several things
	defer func() { _ = checks.Wait() }()
	if in.Name == "" {
		checks.Go(func() error { return refusePart(ctx, source) })
		in.Name = withoutExtension(source.Base())
	}
	slot, err := t.rollouts.Locate(ctx, in.Name)
	if err != nil {
		return Applied{}, err
	}
	name := plugin.Name(slot.File)
	release, err := t.builds.Take(ctx, strings.ToLower(name.Stem()))
	if err != nil {
		return Applied{}, err
	}
	defer release()
	build, err := t.compiler.Compile(ctx, job)
	if err = cmp.Or(checks.Wait(), err); err != nil || !build.OK {
		return Applied{Compile: build, Error: spcomp.Failed}, err
	}
	candidate := rollout.Candidate{Name: name, Build: build.Binary, Watch: time.Duration(in.WatchMs) * time.Millisecond}
	var files project.Files
	candidate.Files = func(ctx context.Context) (_ []workspace.Edit, err error) {
		files, err = project.FilesOf(ctx, t.files, source)
		return files.Edits, err
	}
	var tests *testrun.Report
	if in.Tests != "" {
		suite, err := t.compileTests(ctx, in.Tests, nil, sourceFile{IncludeDirs: job.IncludeDirs, Defines: in.Defines})
		if err != nil {
			return Applied{}, fmt.Errorf("tests: %w", err)
		}
		if tests = suite.Unfit(); tests != nil {
			return Applied{Compile: build, Tests: tests, Error: "nothing was changed, because the tests cannot pass: " + tests.Error}, nil
		}
		candidate.Check = func(ctx context.Context) string {
			report, _ := t.tests.Run(ctx, suite) // a rollout's ctx never ends
			tests = &report
			return report.Error
		}
	}
	if slot.File == plugin.BridgeFile && !t.hasRCON {
		release, err := t.guardBridge(ctx)
		if err != nil {
			return Applied{}, err
		}
		defer release()
	}
	outcome, err := t.rollouts.Apply(ctx, candidate)
	out := t.describeRollout(ctx, build, outcome)
	out.Kept, out.Tests = files.Kept, tests
	return out, err
}

// refusePart keeps a file that another one includes from being installed as a plugin of its own.
func refusePart(ctx context.Context, source workspace.Path) error {
	var mains []string
	for _, main := range project.MainFilesOf(ctx, source) {
		mains = append(mains, main.Abs)
	}
	if len(mains) == 0 && project.IsInclude(ctx, source) {
		mains = []string{"the .sp file"}
	}
	if len(mains) == 0 {
		return nil
	}
	return router.Errorf(router.BadRequest, "source: %s is only a part of a plugin: apply %s, which includes it. To install it as a plugin of its own, give name",
		source.Abs, strings.Join(mains, " or "))
}

func (t Tools) describeRollout(ctx context.Context, build spcomp.Build, outcome rollout.Outcome) Applied {
	out := Applied{
		OK: outcome.Change.OK, Plugin: outcome.Slot.File, Via: outcome.Change.Via, Compile: build, Enabled: outcome.Enabled, HistoryID: outcome.HistoryID, Files: outcome.Files,
		Printout: startup.PrintoutOf(outcome.Change), Stopped: outcome.Stopped, RolledBack: outcome.RolledBack, Rollback: outcome.Rollback,
	}
	if out.OK {
		out.Compile.SMXPath = outcome.Slot.Path.Abs
	}
	out.Missing, out.Error = t.missing(ctx, build.Binary, out.Failure(outcome.Change))
	if outcome.LogFault != nil {
		out.Note = strings.TrimSpace(out.Note + " The error log could not be read, so errors may be missing: " + outcome.LogFault.Error())
	}
	var more bool
	out.Errors, more = startup.NewestErrors(ctx, t.files, outcome.Errors, startup.MaxErrors)
	out.Truncated = out.Truncated || more
	if len(out.Errors) > 0 {
		out.Exceptions = nil // the log has them too
	}
	return out
}
