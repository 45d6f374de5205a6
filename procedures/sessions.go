package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
)

type sessionList struct {
	Sessions []access.Session `json:"sessions"`
}

func (a *App) listSessions(ctx context.Context, _ struct{}) (sessionList, error) {
	sessions, err := a.directory.Sessions(ctx, callerOf(ctx))
	return sessionList{Sessions: sessions}, err
}

type revokeSessionInput struct {
	ID string `json:"id" validate:"required,max=20" jsonschema_description:"From sessions.list."`
}

func (a *App) revokeSession(ctx context.Context, in revokeSessionInput) (acknowledged, error) {
	return acknowledged{OK: true}, a.directory.RevokeSession(ctx, callerOf(ctx), in.ID)
}
