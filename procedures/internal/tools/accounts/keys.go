package accounts

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type KeyList struct {
	Keys []access.Key `json:"keys"`
}

func (t Tools) ListKeys(ctx context.Context, _ struct{}) (KeyList, error) {
	keys, err := t.Directory.Keys(ctx, access.CallerOf(ctx))
	return KeyList{Keys: keys}, err
}

type createKeyInput struct {
	Name          string      `json:"name" validate:"required,max=64" jsonschema_description:"Says who or what will hold the key."`
	Role          access.Role `json:"role" validate:"required,oneof=viewer moderator admin" jsonschema_description:"At most your own."`
	Servers       []string    `json:"servers" validate:"omitempty,unique,dive,max=32" jsonschema_description:"Limits a viewer's or moderator's key to these servers."`
	ExpiresInDays *int        `json:"expiresInDays" validate:"omitnil,max=3650" jsonschema_description:"At least 1. Without it the key does not expire."`
}

type CreatedKey struct {
	Key    string     `json:"key" jsonschema_description:"Shown this once."`
	Info   access.Key `json:"info"`
	MCPURL string     `json:"mcpUrl"`
}

func (t Tools) CreateKey(ctx context.Context, in createKeyInput) (CreatedKey, error) {
	known := t.Servers
	for _, name := range in.Servers {
		if !slices.Contains(known, name) {
			return CreatedKey{}, router.Errorf(router.BadRequest, "servers: no server is named %q; there are: %s", name, strings.Join(known, ", "))
		}
	}
	request := access.KeyRequest{Name: in.Name, Role: in.Role, Servers: in.Servers}
	if in.ExpiresInDays != nil {
		// Given a rule that forbids 0, the router would take it as left out, and the key would never expire.
		if *in.ExpiresInDays < 1 {
			return CreatedKey{}, router.Errorf(router.BadRequest, "expiresInDays: must be at least 1")
		}
		request.Lifetime = time.Duration(*in.ExpiresInDays) * 24 * time.Hour
	}
	secret, key, err := t.Directory.CreateKey(ctx, access.CallerOf(ctx), request)
	return CreatedKey{Key: secret, Info: key, MCPURL: t.PanelURL + "/api/mcp"}, err
}

type deleteKeyInput struct {
	Name    string `json:"name" validate:"required,max=64" jsonschema_description:"The key's name."`
	Account string `json:"account" validate:"max=64" jsonschema_description:"Whose key it is, if not yours. For admins."`
}

func (t Tools) DeleteKey(ctx context.Context, in deleteKeyInput) (Acknowledged, error) {
	caller := access.CallerOf(ctx)
	return Acknowledged{OK: true}, t.Directory.DeleteKey(ctx, caller, cmp.Or(in.Account, caller.Name), in.Name)
}
