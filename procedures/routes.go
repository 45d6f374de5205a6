package procedures

import "github.com/sourcemod-mcp/sourcemod-mcp/router"

// routes is the whole tree. A procedure with router.MCP is also a tool, named
// by its path with underscores for dots.
func (a *App) routes() router.Routes {
	game := a.servers
	return router.Routes{
		"bridge_status":  router.Query(on(game, a.bridgeStatus), viewer, router.MCP(bridgeStatusDoc)),
		"servers_list":   router.Query(game.list, viewer, router.MCP(serversListDoc)),
		"get_live_state": router.Query(on(game, liveState), viewer, router.MCP(liveStateDoc)),
		"moderate":       router.Mutation(on(game, moderate), moderator, router.MCP(moderateDoc)),
		"rcon_exec":      router.Mutation(on(game, rconExec), admin, router.MCP(rconExecDoc)),
		"send_intent":    router.Mutation(on(game, sendIntent), admin, router.MCP(sendIntentDoc)),
		"console":        router.Routes{"complete": router.Query(on(game, completeName), admin)},
		"doctor":         router.Query(a.doctor, admin),

		"compile":      router.Mutation(on(game, compile), admin, router.MCP(compileDoc)),
		"deploy":       router.Mutation(on(game, inTurn(deploy)), admin, router.MCP(deployDoc)),
		"apply_plugin": router.Mutation(on(game, applyPlugin), admin, router.MCP(applyPluginDoc)),
		"search_api":   router.Query(on(game, searchAPI), admin, router.MCP(searchAPIDoc)),

		"list_plugins":  router.Query(on(game, listPlugins), viewer, router.MCP(listPluginsDoc)),
		"load_plugin":   router.Mutation(on(game, inTurn(loadPlugin)), admin, router.MCP(loadPluginDoc)),
		"unload_plugin": router.Mutation(on(game, inTurn(unloadPlugin)), admin, router.MCP(unloadPluginDoc)),
		"reload_plugin": router.Mutation(on(game, inTurn(reloadPlugin)), admin, router.MCP(reloadPluginDoc)),
		"get_handles":   router.Query(on(game, getHandles), admin, router.MCP(getHandlesDoc)),

		"eval":             router.Mutation(on(game, eval), admin, router.MCP(evalDoc)),
		"run_scratch":      router.Mutation(on(game, runScratch), admin, router.MCP(runScratchDoc)),
		"list_scratch":     router.Query(on(game, listScratch), admin, router.MCP(listScratchDoc)),
		"kill_scratch":     router.Mutation(on(game, killScratch), admin, router.MCP(killScratchDoc)),
		"kill_all_scratch": router.Mutation(on(game, killAllScratch), admin, router.MCP(killAllScratchDoc)),
		"promote_scratch":  router.Mutation(on(game, promoteScratch), admin, router.MCP(promoteScratchDoc)),

		"read_file":    router.Query(on(game, readFile), admin, router.MCP(readFileDoc)),
		"write_file":   router.Mutation(on(game, writeFile), admin, router.MCP(writeFileDoc)),
		"edit_file":    router.Mutation(on(game, editFile), admin, router.MCP(editFileDoc)),
		"delete_file":  router.Mutation(on(game, deleteFile), admin, router.MCP(deleteFileDoc)),
		"list_dir":     router.Query(on(game, listDir), admin, router.MCP(listDirDoc)),
		"search_files": router.Query(on(game, searchFiles), admin, router.MCP(searchFilesDoc)),
		"files": router.Routes{
			"roots": router.Query(on(game, listRoots), admin),
			"open":  router.Query(on(game, openFile), admin),
			"save":  router.Mutation(on(game, saveFile), admin),
		},
		"cfg": router.Routes{
			"list":     router.Query(on(game, listCfgs), admin, router.MCP(listCfgsDoc)),
			"read":     router.Query(on(game, readCfg), admin, router.MCP(readCfgDoc)),
			"write":    router.Mutation(on(game, writeCfg), admin, router.MCP(writeCfgDoc)),
			"get_cvar": router.Query(on(game, getCfgCvar), admin, router.MCP(getCfgCvarDoc)),
			"set_cvar": router.Mutation(on(game, setCfgCvar), admin, router.MCP(setCfgCvarDoc)),
			"exec":     router.Mutation(on(game, execCfg), admin, router.MCP(execCfgDoc)),
		},
		"cvar": router.Routes{
			"inspect": router.Query(on(game, inspectCvar), admin, router.MCP(inspectCvarDoc)),
			"set":     router.Mutation(on(game, setCvar), admin, router.MCP(setCvarDoc)),
		},
		"history": router.Routes{
			"list": router.Query(on(game, listHistory), admin, router.MCP(listHistoryDoc)),
			"undo": router.Mutation(on(game, undoHistory), admin, router.MCP(undoHistoryDoc)),
		},

		"get_errors":        router.Query(on(game, getErrors), viewer, router.MCP(getErrorsDoc)),
		"set_capture":       router.Mutation(on(game, setCapture), admin, router.MCP(setCaptureDoc)),
		"get_recent_events": router.Query(on(game, getRecentEvents), viewer, router.MCP(getRecentEventsDoc)),
		"get_event_log":     router.Query(on(game, getEventLog), viewer, router.MCP(getEventLogDoc)),
		"set_recording":     router.Mutation(on(game, setRecording), admin, router.MCP(setRecordingDoc)),
		"wait_for_event":    router.Query(on(game, waitForEvent), viewer, router.MCP(waitForEventDoc)),
		"dump_state":        router.Query(on(game, dumpState), admin, router.MCP(dumpStateDoc)),
		"reproduce":         router.Mutation(on(game, reproduce), admin, router.MCP(reproduceDoc)),
		"events": router.Routes{
			"stream": router.Subscription(on(game, streamEvents), viewer),
			"trend":  router.Query(on(game, getTrend), viewer),
		},

		// None of the rest is a tool: a key must not be able to make a key or read the audit log.
		"auth": router.Routes{
			"status":          router.Query(a.authStatus, public),
			"sign_in":         router.Mutation(a.signIn, public),
			"sign_out":        router.Mutation(a.signOut, public),
			"check_link":      router.Mutation(a.checkLink, public),
			"set_password":    router.Mutation(a.setPassword, public),
			"change_password": router.Mutation(a.changePassword, viewer),
		},
		"sessions": router.Routes{
			"list":   router.Query(a.listSessions, viewer),
			"revoke": router.Mutation(a.revokeSession, viewer),
		},
		"keys": router.Routes{
			"list":   router.Query(a.listKeys, viewer),
			"create": router.Mutation(a.createKey, viewer),
			"delete": router.Mutation(a.deleteKey, viewer),
		},
		"accounts": router.Routes{
			"list":     router.Query(a.listAccounts, admin),
			"create":   router.Mutation(a.createAccount, admin),
			"new_link": router.Mutation(a.newAccountLink, admin),
			"set_role": router.Mutation(a.setAccountRole, admin),
			"delete":   router.Mutation(a.deleteAccount, admin),
		},
		"activity": router.Routes{
			"list":  router.Query(a.listActivity, viewer),
			"watch": router.Subscription(a.watchActivity, viewer),
		},
		"procedures": router.Routes{
			"list": router.Query(a.listProcedures, viewer),
		},
	}
}
