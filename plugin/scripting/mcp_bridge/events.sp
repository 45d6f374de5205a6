// The built-in events, taken from the game's own.

#define STEAMID_SIZE 32
#define TF_DEATH_FEIGNED 32

// The payload of the event that is being written.
JsonWriter g_event;

int g_roundsStarted;

static const char s_builtIn[][] =
{
	"player_connect", "player_disconnect", "player_death", "player_say", "player_chat", "server_down", "server_up",
	"round_start", "round_active", "round_end", "map_start", "sm_error", "plugin_print", "gap", "player_moderated"
};

static StringMap s_sources;
static bool s_mapLoading;

void Events_Init()
{
	s_sources = new StringMap();
	HookEventEx("player_connect", OnPlayerConnect);
	HookEventEx("player_disconnect", OnPlayerDisconnect);
	HookEventEx("player_death", OnPlayerDeath);
	HookEventEx("player_say", OnPlayerSay);
	HookEventEx("player_changename", OnPlayerRename);
	HookEventEx("teamplay_round_start", OnRoundStart);
	HookEventEx("round_start", OnRoundStart);
	HookEventEx("arena_round_start", OnRoundActive);
	HookEventEx("teamplay_round_win", OnRoundEnd);
	HookEventEx("round_end", OnRoundEnd);
}

bool Events_IsBuiltIn(const char[] name)
{
	for (int i = 0; i < sizeof(s_builtIn); i++)
	{
		if (StrEqual(name, s_builtIn[i], false))
		{
			return true;
		}
	}
	return false;
}

// Event, field and scenario names are held to this, so they need no escaping.
bool IsPlainName(const char[] name)
{
	int at;
	while (name[at] == '_' || '0' <= name[at] <= '9' || 'a' <= (name[at] | 0x20) <= 'z')
	{
		at++;
	}
	return 0 < at < MCP_NAME_SIZE && !name[at];
}

// Adds g_event to the backlog.
void Events_Emit(int source, const char[] action)
{
	Backlog_Add(source, action, g_event.overflowed ? "\"truncated\":true" : g_event.text);
}

// Starts g_event. The time until Events_EmitFromGame is the bridge's own.
void Events_BeginFromGame()
{
	Budget_Resume();
	g_event.Reset();
}

// Emits g_event with the fields that the host asked for. Each action is a source of its own.
void Events_EmitFromGame(const char[] action, Event event)
{
	int source;
	if (!s_sources.GetValue(action, source))
	{
		// Plugins are known by their handles, which are never this small.
		source = s_sources.Size + 1;
		s_sources.SetValue(action, source);
	}
	if (event)
	{
		Hooks_WriteFields(action, event);
	}
	Events_Emit(source, action);
	Budget_Pause();
}

// Writes the name and SteamID of a user id under keys that start with prefix.
void Events_WriteIdentity(const char[] prefix, int userid)
{
	char key[MCP_NAME_SIZE + 16], name[MAX_NAME_LENGTH], steamid[STEAMID_SIZE];
	int client = GetClientOfUserId(userid);
	if (client)
	{
		GetClientName(client, name, sizeof(name));
		Players_GetSteamID(client, steamid);
	}
	FormatEx(key, sizeof(key), "%sname", prefix);
	g_event.String(key, name);
	FormatEx(key, sizeof(key), "%ssteamid", prefix);
	g_event.String(key, steamid);
}

void Events_CopyString(const char[] key, Event event, const char[] field)
{
	char value[MCP_TEXT_SIZE];
	event.GetString(field, value, sizeof(value));
	g_event.String(key, value);
}

// SourceMod does not know the client at either end of a connection, so these come from the event.
static void BeginConnectionEvent(Event event)
{
	char steamid[STEAMID_SIZE];
	event.GetString("networkid", steamid, sizeof(steamid));
	Events_BeginFromGame();
	Events_CopyString("name", event, "name");
	g_event.Int("userid", event.GetInt("userid"));
	g_event.String("steamid", steamid);
	g_event.Bool("bot", event.GetBool("bot") || StrEqual(steamid, "BOT"));
}

static void OnPlayerConnect(Event event, const char[] name, bool dontBroadcast)
{
	BeginConnectionEvent(event);
	Events_EmitFromGame("player_connect", event);
}

static void OnPlayerDisconnect(Event event, const char[] name, bool dontBroadcast)
{
	BeginConnectionEvent(event);
	Events_CopyString("reason", event, "reason");
	Events_EmitFromGame("player_disconnect", event);
}

static void OnPlayerDeath(Event event, const char[] name, bool dontBroadcast)
{
	if (event.GetInt("death_flags") & TF_DEATH_FEIGNED)
	{
		return;
	}
	int victim = event.GetInt("userid"), attacker = event.GetInt("attacker");
	Events_BeginFromGame();
	g_event.Int("victim_userid", victim);
	Events_WriteIdentity("victim_", victim);
	g_event.Int("attacker_userid", attacker);
	Events_WriteIdentity("attacker_", attacker);
	Events_CopyString("weapon", event, "weapon");
	Events_EmitFromGame("player_death", event);
}

static void OnPlayerSay(Event event, const char[] name, bool dontBroadcast)
{
	int userid = event.GetInt("userid");
	Events_BeginFromGame();
	g_event.Int("userid", userid);
	Events_WriteIdentity("", userid);
	Events_CopyString("text", event, "text");
	Events_EmitFromGame("player_say", event);
}

// The game fires this before the client has its new name.
static void OnPlayerRename(Event event, const char[] name, bool dontBroadcast)
{
	char steamid[STEAMID_SIZE];
	int userid = event.GetInt("userid"), client = GetClientOfUserId(userid);
	if (client)
	{
		Players_GetSteamID(client, steamid);
	}
	Events_BeginFromGame();
	g_event.Int("userid", userid);
	Events_CopyString("name", event, "newname");
	g_event.String("steamid", steamid);
	Events_CopyString("previous", event, "oldname");
	Events_EmitFromGame("player_rename", null);
}

static void OnRoundStart(Event event, const char[] name, bool dontBroadcast)
{
	g_roundsStarted++;
	Events_BeginFromGame();
	Events_EmitFromGame("round_start", event);
}

static void OnRoundActive(Event event, const char[] name, bool dontBroadcast)
{
	Events_BeginFromGame();
	Events_EmitFromGame("round_active", event);
}

static void OnRoundEnd(Event event, const char[] name, bool dontBroadcast)
{
	Events_BeginFromGame();
	g_event.Int("winner", event.GetInt(StrEqual(name, "round_end") ? "winner" : "team"));
	Events_EmitFromGame("round_end", event);
}

public void OnMapInit(const char[] map)
{
	s_mapLoading = true;
	Frames_SkipMapChange();
}

// SourceMod also calls this when the plugin loads in the middle of a map.
public void OnMapStart()
{
	Runs_MapStarted();
	if (s_mapLoading)
	{
		s_mapLoading = false;
		char map[PLATFORM_MAX_PATH];
		GetCurrentMap(map, sizeof(map));
		Events_BeginFromGame();
		g_event.String("map", map);
		Events_EmitFromGame("map_start", null);
	}
}
