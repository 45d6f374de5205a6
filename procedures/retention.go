package procedures

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

const pruneInterval = time.Hour

func (a *App) pruneEvents(ctx context.Context) error {
	return events.Prune(ctx, a.store, a.retentionCutoff())
}

func (a *App) pruneHistory(ctx context.Context) error {
	return history.Prune(ctx, a.store, a.retentionCutoff())
}

func (a *App) retentionCutoff() time.Time { return time.Now().AddDate(0, 0, -a.config.RetentionDays) }
