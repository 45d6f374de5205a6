// Times each game frame, from its start to the start of the next, and answers the frame_times action.

#define KEPT_MINUTES 5

// A new map's configs run in its first frames, which belong to the map change.
#define MAP_SETTLING_FRAMES 66

#define CLOCK_INTERVAL_US 1000000

// Any longer would overflow as microseconds.
#define LONGEST_TIMED_SECONDS 2000.0

// GetEngineTime is a 32-bit float, which moves in steps of 16 ms after two days of uptime.
static Profiler s_clock;

// How many frames from now on are not timed. The first has no known start.
static int s_untimed = 1;

// A ring, indexed by the minute since 1970.
static FrameTally s_tallies[KEPT_MINUTES];
static int s_minutes[KEPT_MINUTES];
static int s_slot;
static int s_untilClockUs;

void Frames_Init()
{
	s_clock = new Profiler();
	s_clock.Start();
}

// This runs in every frame, so an ordinary one makes as few calls as it can.
void Frames_RunFrame()
{
	s_clock.Stop();
	float seconds = s_clock.Time;
	s_clock.Start();

	if (g_profileRunning)
	{
		Profile_RunFrame();
	}
	if (s_untimed > 0)
	{
		s_untimed--;
		s_untilClockUs = 0;
		return;
	}
	// The clock is the time of day, which can be set back.
	if (seconds < 0.0 || g_hibernating)
	{
		return;
	}

	int us = RoundToNearest((seconds < LONGEST_TIMED_SECONDS ? seconds : LONGEST_TIMED_SECONDS) * 1000000.0);
	bool hitch = 0 < g_hitchUs <= us;
	if (hitch)
	{
		Hitches_Add(us);
	}
	s_untilClockUs -= us;
	if (s_untilClockUs <= 0 || hitch)
	{
		FollowClock();
	}
	s_tallies[s_slot].Add(us, hitch);
	if (g_profileRunning)
	{
		Profile_AddFrame(us, hitch);
	}
}

// Moves on to the present minute, and emits the hitches that have waited long enough.
static void FollowClock()
{
	int now = GetTime(), minute = now / 60;
	s_slot = minute % KEPT_MINUTES;
	if (s_minutes[s_slot] != minute)
	{
		FrameTally empty;
		s_tallies[s_slot] = empty;
		s_minutes[s_slot] = minute;
	}
	Hitches_EmitIfDue(now);
	s_untilClockUs = CLOCK_INTERVAL_US;
}

// Leaves out a pause that is no lag, and the given number of frames from its end.
void Frames_Skip(int frames = 1)
{
	if (s_untimed < frames)
	{
		s_untimed = frames;
	}
	Profile_NotePause();
}

void Frames_SkipMapChange()
{
	Frames_Skip(MAP_SETTLING_FRAMES);
}

Progress Frames_Report(JsonValue payload)
{
	int now = GetTime();
	g_reply.Members("\"now\":%d,\"uptimeSeconds\":%.0f", now, GetEngineTime());
	Hitches_Report(now);

	FrameTally recent;
	g_reply.Open("\"minutes\":[");
	for (int minute = now / 60 - KEPT_MINUTES + 1; minute <= now / 60; minute++)
	{
		int slot = minute % KEPT_MINUTES;
		if (s_minutes[slot] == minute)
		{
			g_reply.Open("{");
			g_reply.Int("minute", minute);
			s_tallies[slot].Write();
			g_reply.Close("}");
			recent.Merge(s_tallies[slot]);
		}
	}
	g_reply.Close("]");
	g_reply.Open("\"recent\":{");
	recent.Write();
	g_reply.Close("}");
	return Progress_Done;
}
