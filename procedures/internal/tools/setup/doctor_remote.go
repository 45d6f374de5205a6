package setup

import (
	"context"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/remote"
)

const clearText = "Plain FTP sends the password and every file, server.cfg with its RCON password too, in clear text."

// checkRemoteServer leaves out the checks of files if their host cannot be reached, as each would blame something else.
func checkRemoteServer(ctx context.Context, s *game.Server) []Check {
	const name = "file login"
	_, err := s.FS.Stat(ctx, gamefs.At(s.Paths.GameRoot))
	if errors.Is(err, gamefs.ErrUnreachable) {
		linkOnly := *s
		linkOnly.FS, linkOnly.Paths = local.Disk{}, game.Paths{}
		return append([]Check{failed(name, err.Error()+".", "Check remote in the config against what your provider shows.")},
			inspect(ctx, &linkOnly, s.Link.Status(ctx)).checkLink(ctx)...)
	}
	login := passed(name, s.Login.String())
	if s.Login.Scheme == remote.FTP {
		login = warned(name, clearText, "Use sftp:// or ftps:// in remote.url, if your provider has either.")
	}
	return append([]Check{login}, checkGame(gamefs.Remembering(ctx), s)...)
}
