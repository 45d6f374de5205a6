// Package files has the tools that read, search and change files, and that
// undo those changes.
package files

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
)

// Tools are the handlers, with the parts of one game server that they use.
type Tools struct {
	files *workspace.Workspace
	link  *plugin.Link
}

// New returns the tools of one server.
func New(s *game.Server) Tools {
	return Tools{
		files: s.Files,
		link:  s.Link,
	}
}
