package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/history"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// filesApp is embedded in App.
type filesApp struct{}

// wireFiles runs before the servers are built.
func (a *App) wireFiles(context.Context) error { return nil }

func (a *App) filesRoutes() router.Routes {
	return router.Routes{
		"read_file":    router.Query(on(a.servers, readFile), admin, router.MCP(readFileDoc)),
		"write_file":   router.Mutation(on(a.servers, writeFile), admin, router.MCP(writeFileDoc)),
		"edit_file":    router.Mutation(on(a.servers, editFile), admin, router.MCP(editFileDoc)),
		"delete_file":  router.Mutation(on(a.servers, deleteFile), admin, router.MCP(deleteFileDoc)),
		"list_dir":     router.Query(on(a.servers, listDir), admin, router.MCP(listDirDoc)),
		"search_files": router.Query(on(a.servers, searchFiles), admin, router.MCP(searchFilesDoc)),
		"files": router.Routes{
			"roots": router.Query(on(a.servers, listRoots), admin),
			"open":  router.Query(on(a.servers, openFile), admin),
			"save":  router.Mutation(on(a.servers, saveFile), admin),
		},
		"cfg": router.Routes{
			"list":     router.Query(on(a.servers, listCfgs), admin, router.MCP(listCfgsDoc)),
			"read":     router.Query(on(a.servers, readCfg), admin, router.MCP(readCfgDoc)),
			"write":    router.Mutation(on(a.servers, writeCfg), admin, router.MCP(writeCfgDoc)),
			"get_cvar": router.Query(on(a.servers, getCfgCvar), admin, router.MCP(getCfgCvarDoc)),
			"set_cvar": router.Mutation(on(a.servers, setCfgCvar), admin, router.MCP(setCfgCvarDoc)),
			"exec":     router.Mutation(on(a.servers, execCfg), admin, router.MCP(execCfgDoc)),
		},
		"cvar": router.Routes{
			"inspect": router.Query(on(a.servers, inspectCvar), admin, router.MCP(inspectCvarDoc)),
			"set":     router.Mutation(on(a.servers, setCvar), admin, router.MCP(setCvarDoc)),
		},
		"history": router.Routes{
			"list": router.Query(on(a.servers, listHistory), admin, router.MCP(listHistoryDoc)),
			"undo": router.Mutation(on(a.servers, undoHistory), admin, router.MCP(undoHistoryDoc)),
		},
	}
}

// filesServer is embedded in gameServer.
type filesServer struct {
	files   *workspace.Workspace
	history *history.Log
}

func (a *App) wireFilesServer(s *gameServer) {
	s.history = history.New(a.store, s.name, a.config.RetentionDays, s.log)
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
		Journal: s.history.Record,
	})
	a.jobs.add(s.files.Sweep)
	a.jobs.add(s.history.Expire)
}
