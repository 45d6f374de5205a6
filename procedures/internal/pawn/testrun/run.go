// Package testrun compiles a plugin's tests and runs them in the live game.
// Each test file becomes a throw-away plugin, with runner.inc compiled ahead of it.
//
// An exception outside every test, or a file that does not compile, is a failure named after the
// file. A Test_ function that is not public or not void fails without running, and one with
// parameters is no test. Runs on one server take turns.
package testrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/turns"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/rollout"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/scratch"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/pawn/spcomp"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	timeLimit = 5 * time.Minute
	// linkPatience lets a run outlast the connection that a map change drops.
	linkPatience = 5 * time.Second

	// The pause between reads of the journal while tests run, and while one waits.
	busyPause, waitingPause = 2 * time.Millisecond, 50 * time.Millisecond
)

var (
	errTimeLimit = fmt.Errorf("the run reached its time limit of %v", timeLimit)
	errGameLost  = errors.New("the game stopped answering, as when it crashes or freezes")
	errNoLog     = errors.New(`SourceMod's logging is off, so an exception could go unseen; send "sm config Logging on", or set it in core.cfg`)
)

// A Runner runs tests on one game server.
type Runner struct {
	Link     *plugin.Link
	Compiler *spcomp.Compiler
	Scripts  *scratch.Scripts
	Errors   *errorlog.Tracker

	// turns keeps one run's errors from being taken for another's.
	turns turns.By[string]
}

// Run runs a suite, one file after another. A game that fails is part of the report; the error is that of ctx.
func (r *Runner) Run(ctx context.Context, suite Suite) (Report, error) {
	release, err := r.turns.Take(ctx, "")
	if err != nil {
		return Report{Error: err.Error()}, err
	}
	defer release()
	limited, cancel := context.WithTimeoutCause(ctx, timeLimit, errTimeLimit)
	defer cancel()

	var (
		report      Report
		stopped     error
		done, total int
	)
	for _, file := range suite.files {
		total += len(file.tests)
	}
	if total > 0 {
		stopped = r.checkLogging(limited)
	}
	for _, file := range suite.files {
		run := fileRun{Runner: r, file: file, before: done, total: total, cutShort: stopped}
		if stopped == nil && len(file.tests) > 0 {
			stopped = run.run(limited)
		}
		tests, notes := run.results()
		report.add(file, tests)
		report.addNotes(notes...)
		done += len(file.tests)
	}
	report.conclude(suite, stopped)
	return report, ctx.Err()
}

func (r *Runner) checkLogging(ctx context.Context) error {
	reply, err := r.Link.Console(ctx, "sm config Logging")
	if err == nil && strings.Contains(strings.ToLower(reply.Text), `"logging" is set to "off"`) {
		return errNoLog
	}
	return err
}

// A fileRun is the run of one file's tests.
type fileRun struct {
	*Runner
	file *testFile
	// before and total count tests of the whole suite, for progress.
	before, total int
	reportedAt    time.Time

	plugin  string
	mark    errorlog.Mark
	journal journal
	// loaded means that tests may have run, and cutShort is why not all of them ended.
	loaded   bool
	cutShort error

	logged   []errorlog.Entry
	logFault error
	// waitEnds has, for each test that waited, how many errors were logged by its end.
	waitEnds []waitEnd
}

type waitEnd struct{ test, logged int }

// run returns an error if no further file can be run either.
func (f *fileRun) run(ctx context.Context) error {
	f.mark = f.Errors.Mark(ctx)
	err := f.Scripts.WhileLoaded(ctx, errorlog.TestPluginPrefix, f.file.build.Binary, func(load plugin.PluginChange) error {
		f.plugin, f.loaded, f.journal.command = load.File, load.OK, plugin.Name(load.File).Stem()
		if !load.OK {
			f.cutShort = fmt.Errorf("%s did not load: %s", f.file.source.Base(), load.Reason)
			return nil
		}
		return f.follow(ctx)
	})
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		f.cutShort = err
	}
	if f.plugin != "" {
		afterwards, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
		defer cancel()
		f.readLog(afterwards)
	}
	return err
}

// follow reads the journal until every test has ended, or the runner is gone.
func (f *fileRun) follow(ctx context.Context) error {
	for stop := -1; ; {
		endedBefore := f.journal.ended()
		reply, err := f.ask(ctx, fmt.Sprintf("%s %d %d", f.journal.command, f.journal.records, stop))
		if err != nil {
			return err
		}
		if !f.journal.read(reply) {
			f.cutShort = f.whyGone(ctx)
			return nil
		}
		f.reportProgress(ctx, f.journal.ended() > endedBefore)

		pause := busyPause
		if latest, index := f.journal.latest(), len(f.journal.tests)-1; latest.waited {
			f.readLog(ctx)
			if !latest.ended {
				pause = waitingPause
				if f.hasThrown(index) {
					stop = index
				}
			} else if f.journal.ended() > endedBefore {
				f.waitEnds = append(f.waitEnds, waitEnd{index, len(f.logged)})
			}
		}
		if f.journal.ended() >= len(f.file.tests) {
			return nil
		}
		if f.journal.records >= f.journal.recorded {
			time.Sleep(pause)
		}
	}
}

// ask sends a command that is safe to repeat.
func (f *fileRun) ask(ctx context.Context, command string) (string, error) {
	for deadline := time.Now().Add(linkPatience); ; time.Sleep(4 * waitingPause) {
		reply, err := f.Link.Console(ctx, command)
		if err == nil {
			return reply.Text, nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return "", fmt.Errorf("%w: %w", errGameLost, err)
		}
	}
}

func (f *fileRun) whyGone(ctx context.Context) error {
	plugins, _ := f.Link.Plugins(ctx) // without them the reason is the general one
	if reason := rollout.Find(plugins, f.plugin).Reason; reason != "" {
		return errors.New("the tests' plugin stopped running: " + reason)
	}
	return errors.New("the tests' plugin no longer answers: it was unloaded, or the game crashed and started again")
}

func (f *fileRun) readLog(ctx context.Context) {
	logged, err := f.Errors.EntriesSince(ctx, f.mark)
	if f.logFault = err; err != nil && len(logged) == 0 {
		return
	}
	f.logged = nil
	for _, entry := range logged {
		if plugin.Name(f.plugin).Matches(entry.Plugin) || f.passesThroughTests(entry) {
			f.logged = append(f.logged, entry)
		}
	}
}

// reportProgress reports each second, and at once if there is news.
func (f *fileRun) reportProgress(ctx context.Context, news bool) {
	if !news && time.Since(f.reportedAt) < time.Second {
		return
	}
	f.reportedAt = time.Now()
	ended := f.journal.ended()
	router.ReportProgress(ctx, router.Progress{
		Done: float64(f.before + ended), Total: float64(f.total),
		Message: f.file.source.Base() + ": " + f.file.tests[min(ended, len(f.file.tests)-1)].Name,
	})
}
