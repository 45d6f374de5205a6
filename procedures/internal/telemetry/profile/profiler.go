// Package profile runs SourceMod's profiler, and tells from its report what makes a game lag.
//
// It runs "sm prof start", "vprof_reset" and "sm prof stop", and reads "sm prof dump vprof". If we
// are killed, the bridge plugin stops the profiler 5 s after the planned end. Without that plugin
// our next process does, and cannot tell if somebody has started another profile since.
//
// A native is charged to the plugin that provides it, and a console command that came over the
// socket to mcp_bridge.smx.
package profile

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/countdown"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/ledger"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/frames"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	// settleTime lets the engine obey a profiler command, which it does at the start of a later frame.
	settleTime = 150 * time.Millisecond
	// stopTime is what stopping may take once the caller has gone.
	stopTime = 15 * time.Second

	dumpCommand    = "sm prof dump vprof"
	maxQuotedBytes = 200

	reasonBusy = "somebody else's profiler is running, and was left alone; if it was forgotten, stop it with rcon_exec: `sm prof stop`, then `vprof_off`"
)

// Frames are the frames that passed during a profile.
type Frames struct {
	frames.Times
	TickMs float64 `json:"tickMs"`
	// LateMs is the time by which frames of two ticks or more overran.
	LateMs float64 `json:"lateMs"`
	// Paused means that the map changed or the game hibernated.
	Paused bool `json:"paused"`
}

// A Run is what one profile measured.
type Run struct {
	// Frames is nil without a bridge plugin that times them.
	Frames *Frames
	Report Report
	// NoReport says why Report is empty, in words that hold nothing of the server's.
	NoReport string
	// Printed is the game's report, or what it printed in place of one.
	Printed string
}

// Busy reports whether somebody else's profiler was running.
func (r Run) Busy() bool { return r.NoReport == reasonBusy }

// WhyNoReport is NoReport with the start of what the game printed.
func (r Run) WhyNoReport() string {
	said := strings.Join(strings.Fields(r.Printed), " ")
	if r.NoReport == "" || said == "" {
		return r.NoReport
	}
	return r.NoReport + "; the game printed: " + textfile.Cut(said, maxQuotedBytes, "…")
}

// A Profiler profiles one game, for one caller at a time.
type Profiler struct {
	link *plugin.Link
	// started has an entry while a profiler runs that only we can stop.
	started ledger.Ledger[struct{}]
	turn    sync.Mutex
}

// New returns a profiler that keeps in stateDir what the next process must stop.
func New(link *plugin.Link, stateDir string) *Profiler {
	return &Profiler{link: link, started: ledger.Ledger[struct{}](stateDir)}
}

// A session is a profile under way.
type session struct {
	// noReport says why the profiler was not started, and printed is what the game said to that.
	noReport, printed string
	stop              func(context.Context) (Run, error)
}

// Run profiles the game for a while. However it ends, the profiler is stopped.
func (p *Profiler) Run(ctx context.Context, length time.Duration) (Run, error) {
	if !p.turn.TryLock() {
		return Run{}, router.Errorf(router.Conflict, "another profile of this server is under way; call again when it has ended")
	}
	defer p.turn.Unlock()

	if err := p.stopAbandoned(ctx); err != nil {
		return Run{}, err
	}
	busy, err := p.EngineProfiles(ctx)
	if err != nil {
		return Run{}, err
	}
	began := time.Now()
	s, err := p.start(ctx, length, busy)
	if s.stop == nil {
		return Run{NoReport: s.noReport, Printed: s.printed}, err
	}
	if err == nil {
		stopCounting := countdown.Start(ctx, length, "Profiling")
		err = sleep(ctx, length)
		stopCounting()
	}

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTime)
	defer cancel()
	run, stopErr := s.stop(stopping)
	time.Sleep(settleTime)
	if err := cmp.Or(err, stopErr); err != nil {
		return Run{}, err
	}
	if run.NoReport = cmp.Or(s.noReport, run.NoReport); run.NoReport == "" {
		p.collect(ctx, &run, time.Since(began))
	}
	return run, nil
}

// EngineProfiles notices a profiler that runs, even one that was started with
// vprof_on, which SourceMod does not know of: its count of frames rises.
func (p *Profiler) EngineProfiles(ctx context.Context) (bool, error) {
	before, err := p.link.Console(ctx, dumpCommand)
	counted := parseReport(before.Text).Frames
	if err != nil || counted == 0 {
		return false, err
	}
	if err := sleep(ctx, settleTime); err != nil {
		return false, err
	}
	after, err := p.link.Console(ctx, dumpCommand)
	return parseReport(after.Text).Frames > counted, err
}

// collect reads the report of a profile that began no longer ago than elapsed, or says why there is none.
func (p *Profiler) collect(ctx context.Context, run *Run, elapsed time.Duration) {
	output, err := p.link.Console(ctx, dumpCommand)
	if err != nil {
		run.NoReport = "the game did not answer when asked for the report; see bridge_status"
		return
	}
	run.Printed = output.Text
	report := parseReport(output.Text)
	if !report.Whole && output.Truncated {
		if text, err := p.link.RCON(ctx, dumpCommand); err == nil {
			report = parseReport(text)
		}
	}
	switch {
	case report.Frames == 0 || len(report.Scopes) == 0:
		run.NoReport = "`" + dumpCommand + "` gave no report that we can read"
	case report.Seconds > elapsed.Seconds()+1:
		run.NoReport = "the engine's report holds an earlier profile, since vprof_reset did not clear it"
	default:
		run.Report = report
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
