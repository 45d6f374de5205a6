// The runner, which is compiled ahead of each test file. s_tests, the names to run with "" last, comes before this text.
//
// It runs the tests from game frames and keeps a journal of what happens, which journal.go reads through a server command.
// A test's verdict therefore does not depend on capturing the console. Functions that can be on a test's stack start with
// MCPTest_, by which the errors of tests are told from others in SourceMod's log.

// Keeps mcp_bridge.inc from declaring what is defined here.
#define _mcp_test_runner_included

#define MCPTEST_MAX_WAITS 32
#define MCPTEST_MAX_OUTPUT 49152

// A record must fit PrintToServer, and a page the 4 KB that the oldest bridge plugin captures.
#define MCPTEST_RECORD_SIZE 900
#define MCPTEST_PAGE_SIZE 3000

// How long tests may hold up one frame, and how long a game without frames is given to run one, in seconds.
#define MCPTEST_SLICE 0.02
#define MCPTEST_FRAME_PATIENCE 0.25

// After this many frames without a read of the journal, sourcemod-mcp is taken to have died.
#define MCPTEST_ORPHAN_FRAMES 1000

typedef MCPStep = function void (any data);
typedef MCPEventCheck = function bool (Event event);

enum struct MCPTest_Wait
{
	int id; // 0 for a free slot
	float timeout;
	float deadline;
	Function callback;
	any data;
	char event[64];
	char place[PLATFORM_MAX_PATH + 16];
}

static char s_file[PLATFORM_MAX_PATH];
static char s_command[64];
static ArrayList s_journal;
static StringMap s_hooked;
static MCPTest_Wait s_waits[MCPTEST_MAX_WAITS];
static int s_lastWait;

static int s_next;
static int s_frames;
static int s_frameOfRead;
static float s_lastFrameAt;

// The first test starts only once the journal is read. So does the one after a test that waited, so that errors of callbacks go to the right test.
static bool s_held = true;

static int s_current = -1;
static bool s_returned;
static bool s_failed;
static bool s_waited;
static int s_printed;
static int s_firstFrame;
static float s_startedAt;

public void OnPluginStart()
{
	s_journal = new ArrayList(ByteCountToCells(MCPTEST_RECORD_SIZE));
	s_hooked = new StringMap();
	s_lastFrameAt = GetEngineTime();

	GetPluginFilename(null, s_file, sizeof(s_file));
	strcopy(s_command, sizeof(s_command), s_file[StrContains(s_file, "mcp_scratch_")]);
	ReplaceString(s_command, sizeof(s_command), ".smx", "");
	RegServerCmd(s_command, MCPTest_OnRead);
	RequestFrame(MCPTest_OnFrame);

	Function start = GetFunctionByName(null, "OnPluginStart_");
	if (start != INVALID_FUNCTION)
	{
		Call_StartFunction(null, start);
		if (Call_Finish() != SP_ERROR_NONE)
		{
			SetFailState("OnPluginStart failed");
		}
	}
}

static void MCPTest_OnFrame(any unused)
{
	if (++s_frames - s_frameOfRead > MCPTEST_ORPHAN_FRAMES)
	{
		char path[PLATFORM_MAX_PATH];
		BuildPath(Path_SM, path, sizeof(path), "plugins/%s", s_file);
		DeleteFile(path);
		ServerCommand("sm plugins unload \"%s\"", s_file);
		return;
	}
	RequestFrame(MCPTest_OnFrame);
	MCPTest_Advance();
	s_lastFrameAt = GetEngineTime();
}

// The arguments are the first record to print, and the test to stop because it has thrown, or -1.
static Action MCPTest_OnRead(int args)
{
	char text[MCPTEST_RECORD_SIZE];
	GetCmdArg(1, text, sizeof(text));
	int from = StringToInt(text);
	GetCmdArg(2, text, sizeof(text));
	s_failed = s_failed || StringToInt(text) == s_current;
	s_held = s_held && from < s_journal.Length;

	for (int i = from, size = 0; i < s_journal.Length && size < MCPTEST_PAGE_SIZE; i++)
	{
		size += s_journal.GetString(i, text, sizeof(text)) + strlen(s_command) + 10;
		PrintToServer("%s: %d %s", s_command, i, text);
	}
	PrintToServer("%s: has %d", s_command, s_journal.Length);

	bool hibernating = s_frames == s_frameOfRead && GetEngineTime() - s_lastFrameAt > MCPTEST_FRAME_PATIENCE;
	s_frameOfRead = s_frames;
	if (hibernating)
	{
		MCPTest_Advance();
	}
	return Plugin_Handled;
}

static void MCPTest_Advance()
{
	float until = GetEngineTime() + MCPTEST_SLICE;
	while (EndIfOver() && !s_held && s_tests[s_next][0] && GetEngineTime() <= until)
	{
		s_current = s_next++;
		s_returned = s_failed = s_waited = false;
		s_printed = 0;
		s_firstFrame = s_frames;
		s_startedAt = GetEngineTime();
		Record("start %d", s_current);

		Call_StartFunction(null, GetFunctionByName(null, s_tests[s_current]));
		s_returned = Call_Finish() == SP_ERROR_NONE;
	}
}

// Returns false while a test is still waiting.
static bool EndIfOver()
{
	if (s_current < 0)
	{
		return true;
	}
	if (!s_failed && s_returned && IsWaiting())
	{
		return false;
	}
	for (int i = 0; i < MCPTEST_MAX_WAITS; i++)
	{
		s_waits[i].id = 0;
	}
	Record("%s %d", s_returned && !s_failed ? "pass" : "fail", RoundToFloor((GetEngineTime() - s_startedAt) * 1000.0));
	s_held = s_waited;
	s_current = -1;
	return true;
}

// Fails the test if a wait has run out.
static bool IsWaiting()
{
	bool waiting;
	for (int i = 0; i < MCPTEST_MAX_WAITS; i++)
	{
		if (s_waits[i].id && GetEngineTime() > s_waits[i].deadline)
		{
			Record("at %s", s_waits[i].place);
			Record("why timed out after %.1f s waiting for %s%s%s", s_waits[i].timeout,
				s_waits[i].event[0] ? "the event " : s_waits[i].callback == INVALID_FUNCTION ? "MCP_Done" : "a timer", s_waits[i].event,
				s_frames == s_firstFrame ? "; the game ran no frames, as when it hibernates, so no timer can fire" : "");
			s_failed = true;
			return false;
		}
		waiting = waiting || s_waits[i].id != 0;
	}
	return waiting;
}

static void Record(const char[] format, any ...)
{
	static char text[MCPTEST_RECORD_SIZE];
	VFormat(text, sizeof(text), format, 2);
	ReplaceString(text, sizeof(text), "\n", "\x1E");
	s_journal.PushString(text);
}

// Stands in for PrintToServer. The assertions of testing.inc are known by their formats.
stock void MCPTest_Print(const char[] format, any ...)
{
	static char text[1022];
	int length = VFormat(text, sizeof(text), format, 2);
	if (StrContains(format, "[%d] %s: ") == 0 && StrEqual(format[strlen(format) - 3], " OK"))
	{
		return;
	}
	PrintToServer("%s", text);
	if (s_current < 0)
	{
		return;
	}
	if (StrContains(format, "[%d] %s FAIL: ") == 0)
	{
		s_failed = true;
		Record("why %s", text[StrContains(text, "] ") + 2]);
	}
	else if (s_printed <= MCPTEST_MAX_OUTPUT)
	{
		RecordOutput(text, length);
	}
}

static stock void RecordOutput(char[] text, int length)
{
	s_printed += length + 1;
	if (s_printed > MCPTEST_MAX_OUTPUT)
	{
		s_failed = true;
		Record("why it printed more than %d KB, so its output is cut", MCPTEST_MAX_OUTPUT / 1024);
		return;
	}
	// A long line takes two records, parted between characters.
	int rest;
	if (length > MCPTEST_RECORD_SIZE - 10)
	{
		for (rest = length / 2; rest < length / 2 + 3 && (text[rest] & 0xC0) == 0x80; rest++) {}
		char first = text[rest];
		text[rest] = '\0';
		Record("out %s", text);
		text[rest] = first;
	}
	Record("out %s\n", text[rest]);
}

static stock int MCPTest_AddWait(float timeout, Function callback, any data, const char[] event)
{
	if (s_current < 0)
	{
		ThrowError("No test is running, so there is none to wait");
	}
	int slot = FindWait(0);
	if (slot < 0)
	{
		ThrowError("A test can wait for at most %d things at once", MCPTEST_MAX_WAITS);
	}
	s_waits[slot].id = ++s_lastWait;
	s_waits[slot].timeout = timeout;
	s_waits[slot].deadline = GetEngineTime() + timeout;
	s_waits[slot].callback = callback;
	s_waits[slot].data = data;
	strcopy(s_waits[slot].event, sizeof(s_waits[].event), event);

	char file[PLATFORM_MAX_PATH];
	FrameIterator frames = new FrameIterator();
	while (frames.Next())
	{
		frames.GetFilePath(file, sizeof(file));
		if (frames.LineNumber > 0 && StrContains(file, "mcp_prelude") < 0)
		{
			FormatEx(s_waits[slot].place, sizeof(s_waits[].place), "%d %s", frames.LineNumber, file);
			break;
		}
	}
	delete frames;

	if (!s_waited)
	{
		s_waited = true;
		Record("wait %d", s_current);
	}
	return s_lastWait;
}

static stock int FindWait(int id)
{
	for (int i = 0; i < MCPTEST_MAX_WAITS; i++)
	{
		if (s_waits[i].id == id)
		{
			return i;
		}
	}
	return -1;
}

// mcp_bridge.inc documents the next four.

stock int MCP_Wait(float timeout = 5.0)
{
	return MCPTest_AddWait(timeout, INVALID_FUNCTION, 0, "");
}

stock void MCP_Done(int wait)
{
	int slot = FindWait(wait);
	if (slot >= 0)
	{
		s_waits[slot].id = 0;
	}
}

stock void MCP_After(float seconds, MCPStep step, any data = 0)
{
	CreateTimer(seconds, MCPTest_OnTimer, MCPTest_AddWait(seconds + 5.0, step, data, ""));
}

stock void MCP_WaitForEvent(const char[] name, MCPEventCheck check = INVALID_FUNCTION, float timeout = 5.0)
{
	bool hooked;
	if (!s_hooked.GetValue(name, hooked) && !HookEventEx(name, MCPTest_OnEvent))
	{
		ThrowError("This game has no event \"%s\"", name);
	}
	s_hooked.SetValue(name, true);
	MCPTest_AddWait(timeout, check, 0, name);
}

static stock Action MCPTest_OnTimer(Handle timer, int wait)
{
	int slot = FindWait(wait);
	if (slot >= 0)
	{
		MCPTest_Resume(slot, s_waits[slot].data);
		MCP_Done(wait);
	}
	return Plugin_Stop;
}

static stock void MCPTest_OnEvent(Event event, const char[] name, bool dontBroadcast)
{
	// A check may wait for the next event of the same name.
	for (int i = 0, newest = s_lastWait; i < MCPTEST_MAX_WAITS; i++)
	{
		int wait = s_waits[i].id;
		if (0 < wait <= newest && StrEqual(s_waits[i].event, name, false) && (s_waits[i].callback == INVALID_FUNCTION || MCPTest_Resume(i, event)))
		{
			MCP_Done(wait);
		}
	}
}

static stock bool MCPTest_Resume(int slot, any argument)
{
	bool result;
	Call_StartFunction(null, s_waits[slot].callback);
	Call_PushCell(argument);
	if (Call_Finish(result) != SP_ERROR_NONE)
	{
		s_failed = true;
	}
	return result;
}

// The test file, or a plugin that it includes, may have an OnPluginStart too. A real SetFailState would end every test.
#define OnPluginStart OnPluginStart_
#define PrintToServer MCPTest_Print
#define SetFailState ThrowError
