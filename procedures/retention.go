package procedures

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/events"
)

const pruneInterval = time.Hour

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
