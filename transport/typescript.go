package transport

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/transport/internal/tsgen"
)

// TypeScript returns a declaration file for r that imports nothing. It exports
// Procedures, which gives the kind, input and output of each path, and
// AppRouter, for createTRPCClient.
func TypeScript(r *router.Router) string { return tsgen.Declarations(r) }
