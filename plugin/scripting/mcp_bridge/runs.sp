// A run is one life of the game's process. A file holds what the last few were doing, so
// one that it still shows at work, when the next has begun, ended without shutting down.

#define KEPT_RUNS 10
#define RUN_LINE_SIZE (PLATFORM_MAX_PATH + 64)
#define STALL_SECONDS 5.0

static char s_path[PLATFORM_MAX_PATH];
static ArrayList s_lines; // oldest first; the last is this run's
static char s_run[32];    // the id, and the size of console.log at the start
static char s_map[PLATFORM_MAX_PATH];
static bool s_inMap, s_asleep;

static bool s_frameDue;
static int s_stalledFor, s_stalledUntil;

void Runs_Init()
{
	// A cvar outlives the plugin that made it, so a reload finds the same run.
	ConVar run = CreateConVar("mcp_bridge_run", "", "Names this run of the game. Do not set it.", FCVAR_DONTRECORD);
	run.GetString(s_run, sizeof(s_run));
	if (!s_run[0])
	{
		FormatEx(s_run, sizeof(s_run), "%s %d", g_boot, FileSize("console.log"));
		run.SetString(s_run);
	}

	// Several servers can share one folder.
	ConVar port = FindConVar("hostport");
	BuildPath(Path_SM, s_path, sizeof(s_path), "data/mcp_bridge.%d.runs", port ? port.IntValue : 0);
	ReadEarlierRuns();
	s_lines.PushString("");
	NotePhase();
}

static void ReadEarlierRuns()
{
	s_lines = new ArrayList(ByteCountToCells(RUN_LINE_SIZE));
	File file = OpenFile(s_path, "r");
	char line[RUN_LINE_SIZE];
	while (file && file.ReadLine(line, sizeof(line)))
	{
		TrimString(line);
		if (StrContains(line, s_run) != 0)
		{
			s_lines.PushString(line);
		}
		if (s_lines.Length == KEPT_RUNS)
		{
			s_lines.Erase(0);
		}
	}
	delete file;
}

void Runs_MapStarted()
{
	GetCurrentMap(s_map, sizeof(s_map));
	s_inMap = true;
	NotePhase();
}

void Runs_MapEnded()
{
	s_inMap = false;
	NotePhase();
}

void Runs_Hibernate(bool asleep)
{
	s_asleep = asleep;
	NotePhase();
}

// The game ends its map before it shuts down, and not before it unloads one plugin.
void Runs_End()
{
	Save(s_inMap ? "unloaded" : "quit");
}

// Is told of each long frame, and of the first in each phase.
void Runs_NoteFrame(float seconds)
{
	NoteStall(seconds);
	s_frameDue = s_inMap && !s_asleep;
}

static void NoteStall(float seconds)
{
	if (s_frameDue && seconds >= STALL_SECONDS)
	{
		s_stalledFor = RoundToNearest(seconds);
		s_stalledUntil = GetTime();
	}
}

static void NotePhase()
{
	s_frameDue = false;
	Frames_ExamineNext();
	Save(!s_inMap ? "loading" : s_asleep ? "hibernating" : "playing");
}

static void Save(const char[] phase)
{
	char line[RUN_LINE_SIZE];
	FormatEx(line, sizeof(line), "%s %s %s", s_run, phase, s_map);
	s_lines.SetString(s_lines.Length - 1, line);

	File file = OpenFile(s_path, "w");
	for (int i = 0; file && i < s_lines.Length; i++)
	{
		s_lines.GetString(i, line, sizeof(line));
		file.WriteLine("%s", line);
	}
	delete file;
}

Progress Runs_Describe(JsonValue payload)
{
	NoteStall(Status_SecondsSinceFrame()); // RCON is served before the frame that ends a freeze
	g_reply.Int("now", GetTime());
	g_reply.Int("stalledFor", s_stalledFor);
	g_reply.Int("stalledUntil", s_stalledUntil);

	char text[KEPT_RUNS * RUN_LINE_SIZE], line[RUN_LINE_SIZE];
	for (int i = 0; i < s_lines.Length; i++)
	{
		s_lines.GetString(i, line, sizeof(line));
		StrCat(text, sizeof(text), line);
		StrCat(text, sizeof(text), "\n");
	}
	g_reply.String("runs", text);
	return Progress_Done;
}
