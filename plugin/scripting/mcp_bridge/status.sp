// How the bridge is doing: the ping action, and the admin commands.

#define LONGEST_FRAME_SECONDS 0.05

static const char s_socketStates[][] = {"unavailable", "disconnected", "connecting", "connected"};

// The members of a ping's data that never change.
static char s_constants[384];

bool g_hibernating;
static int s_frames;
static float s_lastFrameAt;

void Status_Init()
{
	char version[64], game[32];
	FindConVar("sourcemod_version").GetString(version, sizeof(version));
	GetGameFolderName(game, sizeof(game));

	JsonWriter constants;
	constants.Bool("pong", true);
	constants.Int("protocol", PROTOCOL);
	constants.String("version", BRIDGE_VERSION);
	constants.String("digest", BRIDGE_DIGEST);
	constants.String("boot", g_boot);
	constants.String("sourcemod", version);
	constants.String("game", game);
	strcopy(s_constants, sizeof(s_constants), constants.text);
	s_lastFrameAt = GetEngineTime();

	RegAdminCmd("mcp_bridge_status", OnStatus, ADMFLAG_ROOT, "Shows the state of the link to sourcemod-mcp");
	RegAdminCmd("mcp_bridge_reconnect", OnReconnect, ADMFLAG_ROOT, "Drops the socket and dials sourcemod-mcp again");
}

void Status_CountFrame()
{
	s_frames++;
	s_lastFrameAt = GetEngineTime();
}

float Status_SecondsSinceFrame()
{
	return GetEngineTime() - s_lastFrameAt;
}

bool Status_FramesRun()
{
	return Status_SecondsSinceFrame() < LONGEST_FRAME_SECONDS;
}

public void OnServerEnterHibernation()
{
	g_hibernating = true;
	Runs_Hibernate(true);
	Hitches_Emit();
	Frames_Skip();
}

public void OnServerExitHibernation()
{
	g_hibernating = false;
	Runs_Hibernate(false);
	Frames_Skip();
}

Progress Status_Ping(JsonValue payload)
{
	g_reply.Members("%s,\"hibernating\":%s,\"frames\":%u,\"sinceFrameMs\":%.0f,\"socket\":\"%s\",\"backlog\":%d,\"seq\":%d",
		s_constants, g_hibernating ? "true" : "false", s_frames, Status_SecondsSinceFrame() * 1000.0,
		s_socketStates[g_socketState], Backlog_Unacknowledged(), g_lastSeq);
	if (g_socketError[0])
	{
		g_reply.String("socketError", g_socketError);
	}
	if (payload.Get("cost").IsTrue)
	{
		Budget_ReportCost();
	}
	return Progress_Done;
}

static Action OnStatus(int client, int args)
{
	char address[PLATFORM_MAX_PATH];
	Socket_GetAddress(address, sizeof(address));
	ReplyToCommand(client, "[MCP] Bridge %s, protocol %d, boot %s", BRIDGE_VERSION, PROTOCOL, g_boot);
	if (g_socketState == Socket_Unavailable)
	{
		ReplyToCommand(client, "[MCP] Socket: no socket extension, so sourcemod-mcp uses RCON");
	}
	else
	{
		ReplyToCommand(client, "[MCP] Socket: %s, %s", s_socketStates[g_socketState], address);
	}
	if (g_socketError[0])
	{
		ReplyToCommand(client, "[MCP] Last attempt: %s", g_socketError);
	}
	ReplyToCommand(client, "[MCP] Events waiting: %d", Backlog_Unacknowledged());
	return Plugin_Handled;
}

static Action OnReconnect(int client, int args)
{
	Socket_Reconnect();
	ReplyToCommand(client, "[MCP] %s", g_socketState == Socket_Unavailable ? "There is no socket extension" : "Reconnecting");
	return Plugin_Handled;
}
