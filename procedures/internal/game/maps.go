package game

import "github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace/gamemaps"

// Maps is the way to the server's maps and its map cycle.
func (s *Server) Maps() gamemaps.Game {
	return gamemaps.Game{Link: s.Link, Files: s.Files, FS: s.FS, Root: s.Paths.GameRoot}
}
