// The game's end of the link to sourcemod-mcp. docs/reference/protocol.md describes what it speaks.

#include <sourcemod>
#include <profiler>
#include "include/mcp_bridge.inc"

#pragma semicolon 1
#pragma newdecls required

// In cells. The socket extension passes each read on our heap.
#pragma dynamic 32768

#define BRIDGE_VERSION "1.0.0"
#define PROTOCOL 1

// A digest of the files that this one includes, by which doctor tells a build that is out of date.
#define BRIDGE_DIGEST "daa3a727590b7fd3"

public Plugin myinfo =
{
	name = "MCP Bridge",
	author = "sourcemod-mcp",
	description = "Lets sourcemod-mcp run and watch this server",
	version = BRIDGE_VERSION,
	url = ""
};

#include "mcp_bridge/utf8.sp"
#include "mcp_bridge/json_parser.sp"
#include "mcp_bridge/json_value.sp"
#include "mcp_bridge/json_writer.sp"
#include "mcp_bridge/jobs.sp"
#include "mcp_bridge/entries.sp"
#include "mcp_bridge/actions.sp"
#include "mcp_bridge/budget.sp"
#include "mcp_bridge/backlog.sp"

#include "mcp_bridge/tokens.sp"
#include "mcp_bridge/socket_natives.sp"
#include "mcp_bridge/socket.sp"
#include "mcp_bridge/socket_inbox.sp"
#include "mcp_bridge/socket_outbox.sp"
#include "mcp_bridge/socket_session.sp"
#include "mcp_bridge/base64.sp"
#include "mcp_bridge/rcon.sp"

#include "mcp_bridge/events.sp"
#include "mcp_bridge/hooks.sp"
#include "mcp_bridge/status.sp"
#include "mcp_bridge/runs.sp"
#include "mcp_bridge/frame_tally.sp"
#include "mcp_bridge/hitches.sp"
#include "mcp_bridge/profile.sp"
#include "mcp_bridge/frames.sp"
#include "mcp_bridge/handles.sp"
#include "mcp_bridge/console.sp"
#include "mcp_bridge/plugins.sp"
#include "mcp_bridge/plugins_list.sp"
#include "mcp_bridge/players.sp"
#include "mcp_bridge/sourcebans.sp"
#include "mcp_bridge/moderation.sp"
#include "mcp_bridge/cvars.sp"
#include "mcp_bridge/complete.sp"
#include "mcp_bridge/state.sp"
#include "mcp_bridge/scenarios.sp"
#include "mcp_bridge/scenarios_builtin.sp"
#include "mcp_bridge/reports.sp"

// Other plugins may call our natives before OnPluginStart, so what those need is set up here.
public APLRes AskPluginLoad2(Handle myself, bool late, char[] error, int maxlength)
{
	Budget_Init();
	JsonWriter_Init();
	Backlog_Init();
	SocketNatives_Init();
	Players_Init();
	State_Init();
	Scenarios_Init();
	Reports_Init();
	RegPluginLibrary(MCP_LIBRARY);
	return APLRes_Success;
}

public void OnPluginStart()
{
	Actions_Init();
	Hooks_Init();
	Events_Init();
	Status_Init();
	Runs_Init();
	Frames_Init();
	Hitches_Init();
	PluginsList_Init();
	Rcon_Init();
	Socket_Init();
	Socket_ChooseConfig();
}

public void OnGameFrame()
{
	Frames_RunFrame();
	Status_CountFrame();
	Socket_RunFrame();
	Budget_EndTurn();
}

public void OnMapEnd()
{
	Runs_MapEnded();
	Hitches_Emit();
	Frames_SkipMapChange();
}

public void OnPluginEnd()
{
	Runs_End();
	Profile_End();
}

public void OnNotifyPluginUnloaded(Handle plugin)
{
	State_Forget(plugin);
	Scenarios_Forget(plugin);
	Complete_NoteUnload();
}
