package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// devApp is embedded in App.
type devApp struct{}

// wireDev runs before the servers are built.
func (a *App) wireDev(context.Context) error { return nil }

func (a *App) devRoutes() router.Routes { return router.Routes{} }

// devServer is embedded in gameServer.
type devServer struct{}

func (a *App) wireDevServer(*gameServer) {}
