package accounts

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
)

type SessionList struct {
	Sessions []access.Session `json:"sessions"`
}

func (t Tools) ListSessions(ctx context.Context, _ struct{}) (SessionList, error) {
	sessions, err := t.Directory.Sessions(ctx, access.CallerOf(ctx))
	return SessionList{Sessions: sessions}, err
}

type revokeSessionInput struct {
	ID string `json:"id" validate:"required,max=20" jsonschema_description:"From sessions.list."`
}

func (t Tools) RevokeSession(ctx context.Context, in revokeSessionInput) (Acknowledged, error) {
	return Acknowledged{OK: true}, t.Directory.RevokeSession(ctx, access.CallerOf(ctx), in.ID)
}
