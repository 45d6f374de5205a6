// The start_profile and stop_profile actions: SourceMod's profiler, and the frames that pass while it runs.
// Its commands are queued and never run at once, because starting it inside a callback has crashed servers.

#define MAX_PROFILE_SECONDS 600

// The engine obeys each profiler command at the start of a later frame. So the old figures are
// cleared once it is on, and frames are counted once they are cleared.
#define CLEAR_AT_FRAME 3
#define COUNT_FROM_FRAME 6

bool g_profileRunning;
static int s_endsAt;
static bool s_overdue;
static int s_age; // in frames

// The profiler has run since we asked for it. Only then may we clear or stop it.
static bool s_ours;

static FrameTally s_tally;
static float s_lateMs;
static bool s_paused;

Progress Profile_Start(JsonValue payload)
{
	int seconds = MAX_PROFILE_SECONDS;
	if (!ReadCount(payload, "seconds", seconds, MAX_PROFILE_SECONDS))
	{
		return Progress_Done;
	}
	// A profile that a dead host left behind is taken over.
	bool active = IsProfilingActive();
	s_ours = active ? g_profileRunning && s_ours : !payload.Get("framesOnly").IsTrue;
	if (s_ours && !active)
	{
		ServerCommand("sm prof start");
	}

	FrameTally empty;
	s_tally = empty;
	s_lateMs = 0.0;
	s_age = 0;
	s_paused = s_overdue = false;
	g_profileRunning = true;
	Frames_ExamineNext();
	s_endsAt = GetTime() + seconds;
	g_reply.Bool("profiling", s_ours);
	return Progress_Done;
}

Progress Profile_Stop(JsonValue payload)
{
	if (!s_endsAt)
	{
		return Fail("No profile has been started since the bridge plugin loaded");
	}
	g_reply.Bool("profiling", s_ours);
	Profile_End();
	g_reply.Members("\"tickMs\":%.2f,\"lateMs\":%.0f", GetTickInterval() * 1000.0, s_lateMs);
	g_reply.Bool("paused", s_paused);
	s_tally.Write();
	return Progress_Done;
}

void Profile_End()
{
	if (g_profileRunning && s_ours)
	{
		ServerCommand("sm prof stop");
	}
	g_profileRunning = false;
}

void Profile_RunFrame()
{
	if (++s_age >= CLEAR_AT_FRAME && !IsProfilingActive())
	{
		s_ours = false;
	}
	if (s_age == CLEAR_AT_FRAME && s_ours)
	{
		ServerCommand("vprof_reset");
	}
	// One frame late, so that a freeze which outlasts the profile is counted.
	if (s_overdue)
	{
		Profile_End();
	}
	s_overdue = GetTime() > s_endsAt;
}

void Profile_AddFrame(float seconds, bool hitch)
{
	if (s_age >= COUNT_FROM_FRAME)
	{
		s_tally.Add(view_as<int>(seconds), hitch);
		float ms = seconds * 1000.0, tickMs = GetTickInterval() * 1000.0;
		if (ms >= 2.0 * tickMs)
		{
			s_lateMs += ms - tickMs;
		}
	}
}

void Profile_NotePause()
{
	s_paused = s_paused || g_profileRunning;
}
