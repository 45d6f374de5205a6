package probe

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/profile"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const profileTime = 2 * time.Second

// checkProfiler takes a short profile, and holds the engine's report against the bridge plugin's count of frames.
func (r trial) checkProfiler(ctx context.Context) Finding {
	if r.status.NoFrames || r.status.Hibernating {
		return skipped("The game runs no frames, as when it hibernates; run this again with a player on.")
	}
	run, err := r.profiler.Run(ctx, profileTime)
	switch {
	case err != nil && router.AsError(err).Code == router.Conflict, run.Busy():
		return skipped("Another profile is under way, and was left alone.")
	case err != nil && router.AsError(err).Code == router.PreconditionFailed:
		return skipped("It needs this version's bridge plugin, or RCON.")
	case err != nil:
		return unanswered("sm prof", err)
	case run.Frames != nil && run.Frames.Paused:
		return skipped("The map changed or the game hibernated meanwhile.")
	case run.NoReport != "":
		return failed(run.Printed, "No profile came of it: %s.", run.NoReport)
	}
	switch on, err := r.profiler.EngineProfiles(ctx); {
	case err != nil:
		return unanswered("sm prof", err)
	case on:
		return failed("", "The engine's profiler runs on after `sm prof stop`; send `vprof_off` to stop it.")
	}
	return judgeReport(run)
}

func judgeReport(run profile.Run) Finding {
	report, plugins := run.Report, len(run.Report.Plugins(nil))
	switch {
	case plugins == 0 && run.Frames == nil:
		return skipped("The report can be read, but no plugin was called; the bridge plugin would be.")
	case plugins == 0:
		return failed(run.Printed, "The report has %d rows, and none of them is a plugin's.", len(report.Scopes))
	case run.Frames != nil && !roughlyEqual(report.Frames, run.Frames.Count):
		return failed("", "The report counts %d frames, and the bridge plugin %d.", report.Frames, run.Frames.Count)
	}
	return passed("The report has %d frames and %d rows, and times %d of the plugins. The profiler has stopped.", report.Frames, len(report.Scopes), plugins)
}

// roughlyEqual allows for the frames in which the engine obeys the commands to start and stop.
func roughlyEqual(a, b int) bool { return max(a, b)-min(a, b) <= 10+max(a, b)/4 }
