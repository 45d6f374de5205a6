package procedures

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Every procedure has exactly one of these guards.
var (
	public    = router.Public()
	viewer    = needs(access.Viewer)
	moderator = needs(access.Moderator)
	admin     = needs(access.Admin)
)

func needs(role access.Role) router.Guard {
	return func(caller router.Caller) error {
		switch {
		case caller.ID == "":
			return router.Errorf(router.Unauthorized, "sign in first")
		case !access.Role(caller.Role).Includes(role):
			return router.Errorf(router.Forbidden, "this needs the %s role, and yours is %s", role, caller.Role)
		}
		return nil
	}
}
