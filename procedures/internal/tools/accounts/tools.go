// Package accounts has the procedures for signing in, and for accounts, keys
// and the audit log. None is an MCP tool: a key must not be able to make a key
// or read the audit log.
package accounts

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Tools are the handlers, with what they use.
type Tools struct {
	Directory *access.Directory
	Audit     *audit.Log
	// PanelURL is where people and agents reach the HTTP server.
	PanelURL string
	// Servers are the names of the game servers.
	Servers []string
	// Procedures lists the router's, which is built after these.
	Procedures func() []*router.Procedure
}
