package procedures

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const pruneInterval = time.Hour

// telemetryApp is embedded in App.
type telemetryApp struct{}

// wireTelemetry runs before the servers are built.
func (a *App) wireTelemetry(context.Context) error {
	a.jobs.add(a.pruneEvents)
	return nil
}

func (a *App) pruneEvents(ctx context.Context) {
	for ctx.Err() == nil {
		err := events.Prune(ctx, a.store, time.Now().AddDate(0, 0, -a.config.RetentionDays))
		if err != nil && ctx.Err() == nil {
			a.log.Warn("cannot delete old events", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pruneInterval):
		}
	}
}

func (a *App) telemetryRoutes() router.Routes {
	return router.Routes{
		"get_errors":        router.Query(on(a.servers, getErrors), viewer, router.MCP(getErrorsDoc)),
		"set_capture":       router.Mutation(on(a.servers, setCapture), admin, router.MCP(setCaptureDoc)),
		"get_recent_events": router.Query(on(a.servers, getRecentEvents), viewer, router.MCP(getRecentEventsDoc)),
		"get_event_log":     router.Query(on(a.servers, getEventLog), viewer, router.MCP(getEventLogDoc)),
		"set_recording":     router.Mutation(on(a.servers, setRecording), admin, router.MCP(setRecordingDoc)),
		"wait_for_event":    router.Query(on(a.servers, waitForEvent), viewer, router.MCP(waitForEventDoc)),
		"dump_state":        router.Query(on(a.servers, dumpState), admin, router.MCP(dumpStateDoc)),
		"reproduce":         router.Mutation(on(a.servers, reproduce), admin, router.MCP(reproduceDoc)),
		"events": router.Routes{
			"stream": router.Subscription(on(a.servers, streamEvents), viewer),
			"trend":  router.Query(on(a.servers, getTrend), viewer),
		},
	}
}

// telemetryServer is embedded in gameServer.
type telemetryServer struct {
	errors    *errorlog.Tracker
	feed      *events.Feed
	collector *events.Collector
	hooks     *events.Hooks
	screen    events.Screen
}

func (a *App) wireTelemetryServer(s *gameServer) {
	s.errors = errorlog.NewTracker(under(s.paths.SourceMod, "logs"))
	s.feed = events.NewFeed(a.store, s.name)
	s.screen = events.Screen{Mask: a.mask}
	s.collector = events.NewCollector(s.feed, s.errors, s.link, s.screen, s.log)
	s.hooks = events.NewHooks(s.link)
	a.jobs.add(s.collector.Run)
	a.jobs.add(s.hooks.Run)
}
