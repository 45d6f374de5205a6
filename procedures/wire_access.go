package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// accessApp is embedded in App.
type accessApp struct{}

// wireAccess runs before the servers are built.
func (a *App) wireAccess(context.Context) error { return nil }

func (a *App) accessRoutes() router.Routes { return router.Routes{} }

func (a *App) middleware() []router.Middleware { return nil }

// Owner returns the caller for a door that only this OS user can reach.
func (a *App) Owner(device string) router.Caller {
	return router.Caller{ID: "1", Name: "owner", Role: "admin", Device: device}
}
