package procedures

import (
	"maps"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (a *App) routes() router.Routes {
	routes := router.Routes{
		"bridge_status":  router.Query(on(a.servers, a.bridgeStatus), viewer, router.MCP(bridgeStatusDoc)),
		"servers_list":   router.Query(a.servers.list, viewer, router.MCP(serversListDoc)),
		"get_live_state": router.Query(on(a.servers, liveState), viewer, router.MCP(liveStateDoc)),
		"moderate":       router.Mutation(on(a.servers, moderate), moderator, router.MCP(moderateDoc)),
		"rcon_exec":      router.Mutation(on(a.servers, rconExec), admin, router.MCP(rconExecDoc)),
		"send_intent":    router.Mutation(on(a.servers, sendIntent), admin, router.MCP(sendIntentDoc)),
		"console":        router.Routes{"complete": router.Query(on(a.servers, completeName), admin)},
		"doctor":         router.Query(a.doctor, admin),
	}
	for _, part := range []router.Routes{a.filesRoutes(), a.devRoutes(), a.telemetryRoutes(), a.accessRoutes()} {
		maps.Copy(routes, part)
	}
	return routes
}
