// Package fleet has the tools that call other tools: on several servers at once,
// and on a schedule. They know no tool by name, and every call that they make
// goes through the router as their own caller's.
package fleet

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/schedules"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type Tools struct {
	Servers *game.Fleet
	// Router is a function because the router is built from these tools.
	Router func() *router.Router

	Schedules *schedules.Book
	Directory *access.Directory
	Audit     *audit.Log
	Mask      secret.Mask
	// Offers and NeedsPerson are what the config allows agents, which goes on binding their schedules.
	Offers      func(*router.Procedure) bool
	NeedsPerson bool
}
