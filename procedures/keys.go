package procedures

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type keyList struct {
	Keys []access.Key `json:"keys"`
}

func (a *App) listKeys(ctx context.Context, _ struct{}) (keyList, error) {
	keys, err := a.directory.Keys(ctx, callerOf(ctx))
	return keyList{Keys: keys}, err
}

type createKeyInput struct {
	Name          string      `json:"name" validate:"required,max=64" jsonschema_description:"Says who or what will hold the key."`
	Role          access.Role `json:"role" validate:"required,oneof=viewer moderator admin" jsonschema_description:"At most your own."`
	Servers       []string    `json:"servers" validate:"omitempty,unique,dive,max=32" jsonschema_description:"Limits a viewer's or moderator's key to these servers."`
	ExpiresInDays int         `json:"expiresInDays" validate:"omitempty,min=1,max=3650" jsonschema_description:"Without it the key does not expire."`
}

type createdKey struct {
	Key    string     `json:"key" jsonschema_description:"Shown this once."`
	Info   access.Key `json:"info"`
	MCPURL string     `json:"mcpUrl"`
}

func (a *App) createKey(ctx context.Context, in createKeyInput) (createdKey, error) {
	known := a.config.serverNames()
	for _, name := range in.Servers {
		if !slices.Contains(known, name) {
			return createdKey{}, router.Errorf(router.BadRequest, "servers: no server is named %q; there are: %s", name, strings.Join(known, ", "))
		}
	}
	secret, key, err := a.directory.CreateKey(ctx, callerOf(ctx), access.KeyRequest{
		Name:     in.Name,
		Role:     in.Role,
		Servers:  in.Servers,
		Lifetime: time.Duration(in.ExpiresInDays) * 24 * time.Hour,
	})
	return createdKey{Key: secret, Info: key, MCPURL: a.config.PanelURL() + "/api/mcp"}, err
}

type deleteKeyInput struct {
	Name    string `json:"name" validate:"required,max=64" jsonschema_description:"The key's name."`
	Account string `json:"account" validate:"max=64" jsonschema_description:"Whose key it is, if not yours. For admins."`
}

func (a *App) deleteKey(ctx context.Context, in deleteKeyInput) (acknowledged, error) {
	caller := callerOf(ctx)
	return acknowledged{OK: true}, a.directory.DeleteKey(ctx, caller, cmp.Or(in.Account, caller.Name), in.Name)
}
