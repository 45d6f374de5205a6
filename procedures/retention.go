package procedures

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
)

const (
	pruneInterval = time.Hour
	boundInterval = time.Second
)

func (a *App) storeBound(ctx context.Context) (_ *store.Bound, err error) {
	maxBytes := int64(a.config.MaxStoreMB) << 20
	if maxBytes == 0 {
		maxBytes, err = a.store.DefaultBound(ctx, defaultMaxStoreMB<<20)
	}
	return store.NewBound(a.store, maxBytes, events.Holders, audit.Holders, history.Holders), err
}

func (a *App) pruneEvents(ctx context.Context) error {
	return events.Prune(ctx, a.store, a.retentionCutoff())
}

func (a *App) pruneHistory(ctx context.Context) error {
	return history.Prune(ctx, a.store, a.retentionCutoff())
}

func (a *App) retentionCutoff() time.Time { return time.Now().AddDate(0, 0, -a.config.RetentionDays) }
