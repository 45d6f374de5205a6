package procedures

import (
	"maps"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (a *App) routes() router.Routes {
	routes := router.Routes{}
	for _, part := range []router.Routes{a.filesRoutes(), a.devRoutes(), a.telemetryRoutes(), a.accessRoutes()} {
		maps.Copy(routes, part)
	}
	return routes
}
