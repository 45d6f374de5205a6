package procedures

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/events"
)

const pruneInterval = time.Hour

func (a *App) pruneEvents(ctx context.Context) error {
	return events.Prune(ctx, a.store, time.Now().AddDate(0, 0, -a.config.RetentionDays))
}
