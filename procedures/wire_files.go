package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// filesApp is embedded in App.
type filesApp struct{}

// wireFiles runs before the servers are built.
func (a *App) wireFiles(context.Context) error { return nil }

func (a *App) filesRoutes() router.Routes { return router.Routes{} }

// filesServer is embedded in gameServer.
type filesServer struct {
	files *workspace.Workspace
}

func (a *App) wireFilesServer(s *gameServer) {
	s.files = workspace.New(workspace.Options{
		Dirs: map[workspace.Root]string{
			workspace.Scripting:    s.paths.Scripting,
			workspace.Cfg:          s.paths.Cfg,
			workspace.Plugins:      s.paths.Plugins,
			workspace.Scratch:      s.paths.Scratch,
			workspace.Configs:      under(s.paths.SourceMod, "configs"),
			workspace.Gamedata:     under(s.paths.SourceMod, "gamedata"),
			workspace.Translations: under(s.paths.SourceMod, "translations"),
			workspace.Logs:         under(s.paths.SourceMod, "logs"),
		},
		Private: []string{a.config.File, a.config.File + backupSuffix, a.config.DataDir},
	})
}
