// The hitch event, for a frame so long that players feel it.

// Hitches that follow an event within this time are counted, and share the next one.
#define HITCH_EVENT_SECONDS 10

// The shortest hitch, or 0 for none.
float g_hitchSeconds;
static ConVar s_threshold;

static int s_lastHitchAt;
static int s_lastEventAt;
static int s_waiting;
static float s_longestSeconds;

void Hitches_Init()
{
	s_threshold = CreateConVar("mcp_bridge_hitch_ms", "100", "A frame of this many milliseconds or more is a hitch; 0 reports none",
		FCVAR_DONTRECORD, true, 0.0, true, 60000.0);
	s_threshold.AddChangeHook(OnThresholdChanged);
	g_hitchSeconds = s_threshold.IntValue / 1000.0;
}

static void OnThresholdChanged(ConVar cvar, const char[] oldValue, const char[] newValue)
{
	g_hitchSeconds = cvar.IntValue / 1000.0;
	Frames_ExamineNext();
}

void Hitches_Add(float seconds)
{
	s_lastHitchAt = GetTime();
	s_waiting++;
	if (seconds > s_longestSeconds)
	{
		s_longestSeconds = seconds;
	}
}

// Returns false if hitches still wait.
bool Hitches_EmitIfDue(int now)
{
	if (!(0 <= now - s_lastEventAt < HITCH_EVENT_SECONDS))
	{
		Hitches_Emit();
	}
	return s_waiting == 0;
}

// Emits one event for the hitches that wait, if any do.
void Hitches_Emit()
{
	if (s_waiting == 0)
	{
		return;
	}
	char map[PLATFORM_MAX_PATH];
	GetCurrentMap(map, sizeof(map));
	int players;
	for (int client = 1; client <= MaxClients; client++)
	{
		players += view_as<int>(IsClientConnected(client) && !IsFakeClient(client));
	}

	Events_BeginFromGame();
	g_event.Members("\"ms\":%.0f", s_longestSeconds * 1000.0);
	g_event.Int("count", s_waiting);
	g_event.String("map", map);
	g_event.Int("players", players);
	Events_EmitFromGame("hitch", null);
	s_waiting = 0;
	s_longestSeconds = 0.0;
	s_lastEventAt = GetTime();
}

// Adds to the reply what a hitch is, and when the last was.
void Hitches_Report(int now)
{
	g_reply.Int("hitchMs", s_threshold.IntValue);
	if (s_lastHitchAt)
	{
		g_reply.Int("sinceHitchSeconds", now - s_lastHitchAt);
	}
}
