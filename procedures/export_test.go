package procedures

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

var AccountBudget = accountBudget

var Viewer = viewer

func (a *App) Store() *store.DB { return a.store }

func (a *App) DefaultServer() *game.Server { return a.servers.Named(game.DefaultServer) }

func (c Config) ServerNames() []string { return c.serverNames() }
