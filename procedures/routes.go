package procedures

import (
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/admins"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/files"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/fleet"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/maps"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/plugins"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/probe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/prompts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/scripts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/setup"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Clients ask a person less often about a mutation that is one of these.
var (
	safe       = router.NonDestructive() // it loses nothing that cannot be made again
	repeatable = router.Idempotent()
)

// routes is the whole tree. A procedure with router.MCP is also a tool, named
// by its path with underscores for dots.
func (a *App) routes() router.Routes {
	var (
		serverOf  = game.ForEach(a.servers, func(s *game.Server) server.Tools { return server.New(s, a.version) })
		playersOf = game.ForEach(a.servers, func(s *game.Server) players.Tools { return players.New(s, a.audit) })
		mapsOf    = game.ForEach(a.servers, maps.New)
		adminsOf  = game.ForEach(a.servers, admins.New)
		pluginsOf = game.ForEach(a.servers, plugins.New)
		scriptsOf = game.ForEach(a.servers, scripts.New)
		filesOf   = game.ForEach(a.servers, files.New)
		probeOf   = game.ForEach(a.servers, probe.New)
		observeOf = game.ForEach(a.servers, observe.New)

		roster = server.Fleet{Servers: a.servers}
		doctor = setup.Doctor{Servers: a.servers, ConfigFile: a.config.File, ConfigRead: a.opened, DataDir: a.config.DataDir, CheckStore: a.checkStore}
		people = accounts.Tools{
			Directory: a.directory, Audit: a.audit, PanelURL: a.config.PanelURL(), Servers: a.config.serverNames(),
			Procedures: func() []*router.Procedure { return a.router.Procedures() },
		}
	)
	return router.Routes{
		"bridge_status":  router.Query(game.On(serverOf, server.Tools.Status), viewer, develop, operate, classic, router.MCP(server.StatusDoc)),
		"servers_list":   router.Query(roster.List, viewer, develop, router.MCP(server.ListDoc)),
		"get_live_state": router.Query(game.On(playersOf, players.Tools.LiveState), viewer, operate, classic, router.MCP(players.LiveStateDoc)),
		"find_player":    router.Query(game.On(playersOf, players.Tools.FindPlayer), moderator, operate, router.MCP(players.FindPlayerDoc)),
		"list_bans":      router.Query(game.On(playersOf, players.Tools.ListBans), moderator, operate, router.MCP(players.ListBansDoc)),
		"moderate":       router.Mutation(game.On(playersOf, players.Tools.Moderate), moderator, slow, operate, router.MCP(players.ModerateDoc)),
		"rcon_exec":      router.Mutation(game.On(serverOf, server.Tools.RCONExec), admin, develop, operate, classic, router.MCP(server.RCONExecDoc)),
		"server_power":   router.Mutation(game.On(serverOf, server.Tools.Power), admin, waits, operate, router.MCP(server.PowerDoc)),
		"send_intent":    router.Mutation(game.On(serverOf, server.Tools.SendIntent), admin, slow, smallInput, classic, router.MCP(server.SendIntentDoc)),
		"console":        router.Routes{"complete": router.Query(game.On(serverOf, server.Tools.Complete), admin)},
		"pulse":          router.Query(game.On(serverOf, server.Tools.Pulse), viewer),
		"doctor":         router.Query(doctor.Check, admin, slow),
		"doctor_deep":    router.Mutation(game.On(probeOf, probe.Tools.Check), admin, slow, safe, repeatable),

		"list_maps": router.Query(game.On(mapsOf, maps.Tools.List), viewer, operate, router.MCP(maps.ListDoc)),
		"admins": router.Routes{
			"list":   router.Query(game.On(adminsOf, admins.Tools.List), admin, operate, router.MCP(admins.ListDoc)),
			"set":    router.Mutation(game.On(adminsOf, admins.Tools.Set), admin, repeatable, operate, router.MCP(admins.SetDoc)),
			"reload": router.Mutation(game.On(adminsOf, admins.Tools.Reload), admin, safe, repeatable),
		},

		"compile":      router.Mutation(game.On(pluginsOf, plugins.Tools.Compile), admin, slow, safe, repeatable, develop, classic, router.MCP(plugins.CompileDoc)),
		"deploy":       router.Mutation(game.On(pluginsOf, plugins.Tools.Deploy), admin, slow, repeatable, classic, router.MCP(plugins.DeployDoc)),
		"apply_plugin": router.Mutation(game.On(pluginsOf, plugins.Tools.Apply), admin, slow, develop, router.MCP(plugins.ApplyDoc)),
		"run_tests":    router.Mutation(game.On(pluginsOf, plugins.Tools.RunTests), admin, waits, develop, router.MCP(plugins.RunTestsDoc)),
		"search_api":   router.Query(game.On(pluginsOf, plugins.Tools.SearchAPI), admin, develop, router.MCP(plugins.SearchAPIDoc)),
		"outline":      router.Query(game.On(pluginsOf, plugins.Tools.Outline), admin, develop, router.MCP(plugins.OutlineDoc)),

		"list_plugins":  router.Query(game.On(pluginsOf, plugins.Tools.List), viewer, develop, operate, router.MCP(plugins.ListDoc)),
		"load_plugin":   router.Mutation(game.On(pluginsOf, plugins.Tools.Load), admin, slow, safe, repeatable, classic, router.MCP(plugins.LoadDoc)),
		"unload_plugin": router.Mutation(game.On(pluginsOf, plugins.Tools.Unload), admin, slow, repeatable, develop, operate, classic, router.MCP(plugins.UnloadDoc)),
		"reload_plugin": router.Mutation(game.On(pluginsOf, plugins.Tools.Reload), admin, slow, classic, router.MCP(plugins.ReloadDoc)),
		"get_handles":   router.Query(game.On(observeOf, observe.Tools.Handles), admin, develop, router.MCP(observe.HandlesDoc)),

		"install_package": router.Mutation(game.On(pluginsOf, plugins.Tools.InstallPackage), admin, transfers, operate, router.MCP(plugins.InstallPackageDoc)),
		"remove_package":  router.Mutation(game.On(pluginsOf, plugins.Tools.RemovePackage), admin, transfers, operate, router.MCP(plugins.RemovePackageDoc)),
		"list_packages":   router.Query(game.On(pluginsOf, plugins.Tools.ListPackages), admin, slow, operate, router.MCP(plugins.ListPackagesDoc)),
		"packages": router.Routes{
			"begin_upload":   router.Mutation(game.On(pluginsOf, plugins.Tools.BeginUpload), admin),
			"upload_piece":   router.Mutation(game.On(pluginsOf, plugins.Tools.UploadPiece), admin, audit.Continuation),
			"discard_upload": router.Mutation(game.On(pluginsOf, plugins.Tools.DiscardUpload), admin, audit.Continuation),
			"preview":        router.Mutation(game.On(pluginsOf, plugins.Tools.PreviewPackage), admin, transfers),
			"install":        router.Mutation(game.On(pluginsOf, plugins.Tools.InstallShown), admin, transfers),
			"progress":       router.Query(game.On(pluginsOf, plugins.Tools.PackageProgress), admin),
			"changes":        router.Query(game.On(pluginsOf, plugins.Tools.PackageChanges), admin, slow),
			"undo":           router.Mutation(game.On(pluginsOf, plugins.Tools.UndoPackage), admin, transfers),
		},

		"eval":             router.Mutation(game.On(scriptsOf, scripts.Tools.Eval), admin, slow, develop, router.MCP(scripts.EvalDoc)),
		"run_scratch":      router.Mutation(game.On(scriptsOf, scripts.Tools.Run), admin, slow, develop, classic, router.MCP(scripts.RunDoc)),
		"list_scratch":     router.Query(game.On(scriptsOf, scripts.Tools.List), admin, develop, classic, router.MCP(scripts.ListDoc)),
		"kill_scratch":     router.Mutation(game.On(scriptsOf, scripts.Tools.Kill), admin, repeatable, develop, classic, router.MCP(scripts.KillDoc)),
		"kill_all_scratch": router.Mutation(game.On(scriptsOf, scripts.Tools.KillAll), admin, repeatable, classic, router.MCP(scripts.KillAllDoc)),
		"promote_scratch":  router.Mutation(game.On(scriptsOf, scripts.Tools.Promote), admin, slow, classic, router.MCP(scripts.PromoteDoc)),

		"read_file":    router.Query(game.On(filesOf, files.Tools.Read), admin, develop, operate, classic, router.MCP(files.ReadDoc)),
		"write_file":   router.Mutation(game.On(filesOf, files.Tools.Write), admin, develop, classic, router.MCP(files.WriteDoc)),
		"edit_file":    router.Mutation(game.On(filesOf, files.Tools.Edit), admin, develop, operate, router.MCP(files.EditDoc)),
		"move_file":    router.Mutation(game.On(filesOf, files.Tools.Move), admin, develop, router.MCP(files.MoveDoc)),
		"delete_file":  router.Mutation(game.On(filesOf, files.Tools.Delete), admin, repeatable, develop, router.MCP(files.DeleteDoc)),
		"list_dir":     router.Query(game.On(filesOf, files.Tools.ListDir), admin, develop, classic, router.MCP(files.ListDirDoc)),
		"search_files": router.Query(game.On(filesOf, files.Tools.Search), admin, develop, router.MCP(files.SearchDoc)),
		"files": router.Routes{
			"roots": router.Query(game.On(filesOf, files.Tools.ListRoots), admin),
			"open":  router.Query(game.On(filesOf, files.Tools.Open), admin),
			"save":  router.Mutation(game.On(filesOf, files.Tools.Save), admin),
			"page":  router.Query(game.On(filesOf, files.Tools.Page), admin),
		},
		"plugins": router.Routes{
			"files":    router.Query(game.On(pluginsOf, plugins.Tools.Files), admin),
			"of_file":  router.Query(game.On(pluginsOf, plugins.Tools.PluginsOf), admin, slow),
			"tests_of": router.Query(game.On(pluginsOf, plugins.Tools.TestsOf), admin, slow),
		},
		"cfg": router.Routes{
			"list":     router.Query(game.On(filesOf, files.Tools.ListCfgs), admin, classic, router.MCP(files.ListCfgsDoc)),
			"read":     router.Query(game.On(filesOf, files.Tools.ReadCfg), admin, classic, router.MCP(files.ReadCfgDoc)),
			"write":    router.Mutation(game.On(filesOf, files.Tools.WriteCfg), admin, repeatable, classic, router.MCP(files.WriteCfgDoc)),
			"get_cvar": router.Query(game.On(filesOf, files.Tools.GetCvar), admin, classic, router.MCP(files.GetCvarDoc)),
			"set_cvar": router.Mutation(game.On(filesOf, files.Tools.SetCvar), admin, repeatable, classic, router.MCP(files.SetCvarDoc)),
			"exec":     router.Mutation(game.On(filesOf, files.Tools.ExecCfg), admin, classic, router.MCP(files.ExecCfgDoc)),
		},
		"cvar": router.Routes{
			"inspect": router.Query(game.On(serverOf, server.Tools.InspectCvar), admin, operate, router.MCP(server.InspectCvarDoc)),
			"set":     router.Mutation(game.On(serverOf, server.Tools.SetCvar), admin, repeatable, operate, router.MCP(server.SetCvarDoc)),
		},
		"history": router.Routes{
			"list": router.Query(game.On(filesOf, files.Tools.ListHistory), admin, develop, router.MCP(files.ListHistoryDoc)),
			"undo": router.Mutation(game.On(filesOf, files.Tools.Undo), admin, slow, develop, operate, router.MCP(files.UndoDoc)),
		},

		"get_errors":        router.Query(game.On(observeOf, observe.Tools.Errors), viewer, develop, operate, classic, router.MCP(observe.ErrorsDoc)),
		"get_incidents":     router.Query(game.On(observeOf, observe.Tools.Incidents), viewer, operate, router.MCP(observe.IncidentsDoc)),
		"set_capture":       router.Mutation(game.On(observeOf, observe.Tools.SetCapture), admin, safe, repeatable, classic, router.MCP(observe.SetCaptureDoc)),
		"get_recent_events": router.Query(game.On(observeOf, observe.Tools.RecentEvents), viewer, classic, router.MCP(observe.RecentEventsDoc)),
		"get_event_log":     router.Query(game.On(observeOf, observe.Tools.EventLog), viewer, operate, classic, router.MCP(observe.EventLogDoc)),
		"set_recording":     router.Mutation(game.On(observeOf, observe.Tools.SetRecording), admin, safe, repeatable, classic, router.MCP(observe.SetRecordingDoc)),
		"wait_for_event":    router.Query(game.On(observeOf, observe.Tools.Wait), viewer, waits, develop, router.MCP(observe.WaitDoc)),
		"profile":           router.Mutation(game.On(observeOf, observe.Tools.Profile), admin, slow, safe, repeatable, operate, router.MCP(observe.ProfileDoc)),
		"dump_state":        router.Query(game.On(serverOf, server.Tools.DumpState), admin, classic, router.MCP(server.DumpStateDoc)),
		"reproduce":         router.Mutation(game.On(serverOf, server.Tools.Reproduce), admin, smallInput, develop, classic, router.MCP(server.ReproduceDoc)),
		"events": router.Routes{
			"stream": router.Subscription(game.On(observeOf, observe.Tools.Stream), viewer),
			"trend":  router.Query(game.On(observeOf, observe.Tools.Trend), viewer),
		},

		// These check the role that the tool which they are to call needs.
		"on_servers": router.Mutation(a.relay.OnServers, viewer, relays, operate, router.MCP(fleet.OnServersDoc)),
		"schedule": router.Routes{
			"set":   router.Mutation(a.relay.SetSchedule, moderator, operate, router.MCP(fleet.SetScheduleDoc)),
			"list":  router.Query(a.relay.ListSchedules, moderator, operate, router.MCP(fleet.ListSchedulesDoc)),
			"runs":  router.Query(a.relay.ListRuns, moderator),
			"times": router.Query(a.relay.NextTimes, moderator),
		},

		"get_rest": router.Query(a.rests.Rest, viewer, develop, operate, router.MCP(brief.RestDoc)),

		"fix_error":       router.Query(prompts.FixError, admin, develop, router.Meta(prompts.FixErrorSteps), router.Prompt(prompts.FixErrorDoc)),
		"look_into_crash": router.Query(prompts.LookIntoCrash, admin, operate, router.Meta(prompts.LookIntoCrashSteps), router.Prompt(prompts.LookIntoCrashDoc)),
		"write_plugin":    router.Query(prompts.WritePlugin, admin, develop, router.Meta(prompts.WritePluginSteps), router.Prompt(prompts.WritePluginDoc)),
		"find_lag":        router.Query(prompts.FindLag, admin, operate, router.Meta(prompts.FindLagSteps), router.Prompt(prompts.FindLagDoc)),

		// None of the rest is a tool: a key must not be able to make a key or read the audit log.
		"auth": router.Routes{
			"status":          router.Query(people.Status, public),
			"sign_in":         router.Mutation(people.SignIn, public),
			"sign_out":        router.Mutation(people.SignOut, public),
			"check_link":      router.Mutation(people.CheckLink, public),
			"set_password":    router.Mutation(people.SetPassword, public),
			"change_password": router.Mutation(people.ChangePassword, viewer),
		},
		"sessions": router.Routes{
			"list":   router.Query(people.ListSessions, viewer),
			"revoke": router.Mutation(people.RevokeSession, viewer),
		},
		"keys": router.Routes{
			"list":   router.Query(people.ListKeys, viewer),
			"create": router.Mutation(people.CreateKey, viewer),
			"delete": router.Mutation(people.DeleteKey, viewer),
		},
		"accounts": router.Routes{
			"list":        router.Query(people.List, admin),
			"create":      router.Mutation(people.Create, admin),
			"new_link":    router.Mutation(people.NewLink, admin),
			"links":       router.Query(people.ListLinks, admin),
			"cancel_link": router.Mutation(people.CancelLink, admin),
			"set_role":    router.Mutation(people.SetRole, admin),
			"delete":      router.Mutation(people.Delete, admin),
		},
		"activity": router.Routes{
			"list":  router.Query(people.ListActivity, viewer),
			"watch": router.Subscription(people.WatchActivity, viewer),
		},
		"procedures": router.Routes{
			"list": router.Query(people.ListProcedures, viewer),
		},
	}
}
