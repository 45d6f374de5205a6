// Times each game frame, from its start to the start of the next, and answers the frame_times action.

#define KEPT_MINUTES 5

// A new map's configs run in its first frames, which belong to the map change.
#define MAP_SETTLING_FRAMES 66

// No frame as long as this is plain.
#define LONGEST_PLAIN_SECONDS 0.05

// GetEngineTime is a 32-bit float, which moves in steps of 16 ms after two days of uptime.
static Profiler s_clock;

// How many frames from now on are not timed. The first has no known start.
static int s_untimed = 1;

// The latest minute that had a frame, counted from 1970, and its frames.
static int s_minute;
static FrameTally s_tally;

// A ring of the minutes before it.
static int s_minutes[KEPT_MINUTES];
static FrameTally s_tallies[KEPT_MINUTES];

// A plain frame needs only counting: it is no hitch, not the longest yet, and still in s_minute.
// It is shorter than s_plainBelow, and comes before s_tally has s_plainUntil frames.
static int s_plainBelow;
static int s_plainUntil;

void Frames_Init()
{
	s_clock = new Profiler();
	s_clock.Start();
}

// This runs in every frame, so a plain one takes as few instructions as it can.
void Frames_RunFrame()
{
	s_clock.Stop();
	int length = view_as<int>(s_clock.Time);
	s_clock.Start();

	if (s_tally.count < s_plainUntil && SHORTEST_LENGTH <= length < s_plainBelow)
	{
		s_tally.count++;
		s_tally.buckets[(length - SHORTEST_LENGTH) >> BUCKET_SHIFT]++;
		return;
	}
	Examine(view_as<float>(length));
}

static void Examine(float seconds)
{
	s_plainUntil = 0;
	Runs_NoteFrame(seconds);
	if (g_profileRunning)
	{
		Profile_RunFrame();
	}
	if (s_untimed > 0)
	{
		s_untimed--;
		return;
	}
	// The clock is the time of day, which can be set back.
	if (seconds < 0.0 || g_hibernating)
	{
		return;
	}

	int now = GetTime();
	bool hitch = g_hitchSeconds > 0.0 && seconds >= g_hitchSeconds;
	if (hitch)
	{
		Hitches_Add(seconds);
	}
	bool hitchesWait = !Hitches_EmitIfDue(now);
	if (now / 60 != s_minute)
	{
		StartMinute(now / 60);
	}
	s_tally.Add(view_as<int>(seconds), hitch);
	if (g_profileRunning)
	{
		Profile_AddFrame(seconds, hitch);
		return;
	}
	AllowPlainFrames(hitchesWait ? 1 : 60 - now % 60);
}

static void StartMinute(int minute)
{
	KeepMinute();
	FrameTally empty;
	s_tally = empty;
	s_minute = minute;
}

static void KeepMinute()
{
	s_minutes[s_minute % KEPT_MINUTES] = s_minute;
	s_tallies[s_minute % KEPT_MINUTES] = s_tally;
}

// Allows as many as are sure to end within the time.
static void AllowPlainFrames(int seconds)
{
	float below = view_as<float>(s_tally.longest);
	if (below > LONGEST_PLAIN_SECONDS)
	{
		below = LONGEST_PLAIN_SECONDS;
	}
	if (g_hitchSeconds > 0.0 && below > g_hitchSeconds)
	{
		below = g_hitchSeconds;
	}
	s_plainBelow = view_as<int>(below);
	if (s_plainBelow > SHORTEST_LENGTH)
	{
		s_plainUntil = s_tally.count + RoundToFloor(seconds / below);
	}
}

// For whoever changes what a plain frame is.
void Frames_ExamineNext()
{
	s_plainUntil = 0;
}

// Leaves out a pause that is no lag, and the given number of frames from its end.
void Frames_Skip(int frames = 1)
{
	if (s_untimed < frames)
	{
		s_untimed = frames;
	}
	Frames_ExamineNext();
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
	KeepMinute();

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
