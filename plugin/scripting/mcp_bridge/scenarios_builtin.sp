// The built-in scenarios. Each asks the game for something, then waits to see it happen.

#define ROUND_START_SECONDS 4.0
#define BOT_JOIN_SECONDS 3.0
#define MAX_BOTS 32

enum struct RoundWait
{
	int roundsBefore;
	float deadline;
}

enum struct BotWait
{
	ArrayList earlier; // the user ids of those who were there before
	int requested;
	int spawned;
	float deadline;
}

// By client: the user id of a bot that some job has counted, so that no other job counts it too.
static int s_claimed[MAXPLAYERS + 1];

Progress Scenario_ForceRoundStart(JsonValue params)
{
	if (!CommandExists("mp_restartgame"))
	{
		return Fail("This game has no mp_restartgame");
	}
	g_reply.String("command", "mp_restartgame 1");
	ServerCommand("mp_restartgame 1");
	RoundWait wait;
	wait.roundsBefore = g_roundsStarted;
	wait.deadline = GetEngineTime() + ROUND_START_SECONDS;
	Job_Keep(wait, sizeof(wait));
	return Then(AwaitRound, Progress_Wait);
}

static Progress AwaitRound(RoundWait wait)
{
	if (g_roundsStarted != wait.roundsBefore)
	{
		return Progress_Done;
	}
	if (GetEngineTime() < wait.deadline)
	{
		return Progress_Wait;
	}
	return FailKeepingData("No round started within %.0f s. The server may be hibernating, or waiting for players", ROUND_START_SECONDS);
}

Progress Scenario_SpawnBot(JsonValue params)
{
	BotWait wait;
	wait.requested = 1;
	if (!ReadCount(params, "count", wait.requested, MAX_BOTS))
	{
		return Progress_Done;
	}
	char command[32];
	if (CommandExists("tf_bot_add"))
	{
		FormatEx(command, sizeof(command), "tf_bot_add %d", wait.requested);
		ServerCommand("%s", command);
	}
	else if (CommandExists("bot_add"))
	{
		command = "bot_add";
		for (int i = 0; i < wait.requested; i++)
		{
			ServerCommand("%s", command);
		}
	}
	else
	{
		return Fail("This game has neither tf_bot_add nor bot_add");
	}

	g_reply.String("command", command);
	g_reply.Int("requested", wait.requested);
	g_reply.Open("\"bots\":[");
	wait.earlier = Job_Own(ConnectedUserIds());
	wait.deadline = GetEngineTime() + BOT_JOIN_SECONDS;
	Job_Keep(wait, sizeof(wait));
	return Then(AwaitBot, Progress_Wait);
}

static Progress AwaitBot(BotWait wait)
{
	int client = wait.spawned < wait.requested ? FindNewBot(wait.earlier) : 0;
	if (client)
	{
		ClaimBot(client);
		wait.spawned++;
		return Progress_More;
	}
	if (wait.spawned < wait.requested && GetEngineTime() < wait.deadline)
	{
		return Progress_Wait;
	}

	g_reply.Close("]");
	g_reply.Int("spawned", wait.spawned);
	if (wait.spawned == wait.requested)
	{
		return Progress_Done;
	}
	return FailKeepingData("%d of %d bots joined within %.0f s. The server may be full or hibernating, or the map may lack a navigation mesh",
		wait.spawned, wait.requested, BOT_JOIN_SECONDS);
}

static ArrayList ConnectedUserIds()
{
	ArrayList userids = new ArrayList();
	for (int client = 1; client <= MaxClients; client++)
	{
		if (IsClientConnected(client))
		{
			userids.Push(GetClientUserId(client));
		}
	}
	return userids;
}

static int FindNewBot(ArrayList earlier)
{
	for (int client = 1; client <= MaxClients; client++)
	{
		if (IsClientInGame(client) && IsFakeClient(client) && !IsClientSourceTV(client) && !IsClientReplay(client))
		{
			int userid = GetClientUserId(client);
			if (s_claimed[client] != userid && earlier.FindValue(userid) < 0)
			{
				return client;
			}
		}
	}
	return 0;
}

static void ClaimBot(int client)
{
	char name[MAX_NAME_LENGTH];
	GetClientName(client, name, sizeof(name));
	s_claimed[client] = GetClientUserId(client);
	g_reply.Open("{");
	g_reply.Int("userid", s_claimed[client]);
	g_reply.String("name", name);
	g_reply.Close("}");
}
