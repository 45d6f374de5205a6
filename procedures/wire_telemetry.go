package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// telemetryApp is embedded in App.
type telemetryApp struct{}

// wireTelemetry runs before the servers are built.
func (a *App) wireTelemetry(context.Context) error { return nil }

func (a *App) telemetryRoutes() router.Routes { return router.Routes{} }

// telemetryServer is embedded in gameServer.
type telemetryServer struct{}

func (a *App) wireTelemetryServer(*gameServer) {}
