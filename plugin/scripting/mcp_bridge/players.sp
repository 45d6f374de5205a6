// The query_state action.

native bool BaseComm_IsClientGagged(int client);
native bool BaseComm_IsClientMuted(int client);

enum struct PlayerListing
{
	int lastClient;
	int humans;
	int bots;
}

static bool s_isTF2;

void Players_Init()
{
	MarkNativeAsOptional("BaseComm_IsClientGagged");
	MarkNativeAsOptional("BaseComm_IsClientMuted");

	char game[32];
	GetGameFolderName(game, sizeof(game));
	s_isTF2 = StrEqual(game, "tf");
}

// Gives an empty string until Steam has confirmed the id.
void Players_GetSteamID(int client, char steamid[STEAMID_SIZE])
{
	if (IsFakeClient(client))
	{
		steamid = "BOT";
	}
	else if (!GetClientAuthId(client, AuthId_Steam3, steamid, sizeof(steamid)))
	{
		steamid[0] = '\0';
	}
}

Progress Players_Query(JsonValue payload)
{
	char map[PLATFORM_MAX_PATH];
	GetCurrentMap(map, sizeof(map));
	g_reply.String("map", map);
	g_reply.Int("maxplayers", MaxClients);
	g_reply.Open("\"players\":[");

	PlayerListing listing;
	Job_Keep(listing, sizeof(listing));
	return Then(WriteNextPlayer);
}

// Counts as it goes, so that the totals match the list even if someone leaves between two steps.
static Progress WriteNextPlayer(PlayerListing listing)
{
	int client = listing.lastClient + 1;
	while (client <= MaxClients && !IsClientConnected(client))
	{
		client++;
	}
	if (client > MaxClients)
	{
		g_reply.Close("]");
		g_reply.Int("humans", listing.humans);
		g_reply.Int("bots", listing.bots);
		return Progress_Done;
	}

	listing.lastClient = client;
	if (IsFakeClient(client))
	{
		listing.bots++;
	}
	else
	{
		listing.humans++;
	}
	g_reply.Open("{");
	WriteIdentity(client);
	WriteStanding(client);
	WriteConnection(client);
	WriteSilencing(client);
	g_reply.Close("}");
	return Progress_More;
}

static void WriteIdentity(int client)
{
	char name[MAX_NAME_LENGTH], steamid[STEAMID_SIZE];
	GetClientName(client, name, sizeof(name));
	Players_GetSteamID(client, steamid);
	g_reply.Members("\"userid\":%d,\"client\":%d", GetClientUserId(client), client);
	g_reply.String("name", name);
	g_reply.String("steamid", steamid);
	g_reply.Bool("bot", IsFakeClient(client));
}

static void WriteStanding(int client)
{
	bool inGame = IsClientInGame(client);
	int team = inGame ? GetClientTeam(client) : 0;
	char teamName[16];
	GetTeamLabel(team, teamName, sizeof(teamName));
	g_reply.Members("\"team\":%d,\"teamName\":\"%s\",\"score\":%d", team, teamName, inGame ? GetClientFrags(client) : 0);
	g_reply.Bool("inGame", inGame);
	g_reply.Bool("alive", inGame && IsPlayerAlive(client));
}

static void WriteConnection(int client)
{
	char address[64];
	float ping, seconds;
	if (!IsFakeClient(client))
	{
		GetClientIP(client, address, sizeof(address));
		ping = GetClientAvgLatency(client, NetFlow_Outgoing) * 1000.0;
		seconds = GetClientTime(client);
	}
	g_reply.Members("\"ping\":%d,\"connectedSeconds\":%d", ping > 0.0 ? RoundToNearest(ping) : 0, RoundToFloor(seconds));
	g_reply.String("address", address);
}

static void WriteSilencing(int client)
{
	if (IsClientInGame(client) && LibraryExists("basecomm"))
	{
		g_reply.Bool("gagged", BaseComm_IsClientGagged(client));
		g_reply.Bool("muted", BaseComm_IsClientMuted(client));
	}
}

// The game's own names for its teams would take SDKTools.
static void GetTeamLabel(int team, char[] name, int maxlength)
{
	static const char names[][] = {"Unassigned", "Spectator", "RED", "BLU"};
	if (0 <= team < (s_isTF2 ? sizeof(names) : 2))
	{
		strcopy(name, maxlength, names[team]);
	}
	else
	{
		FormatEx(name, maxlength, "Team %d", team);
	}
}
