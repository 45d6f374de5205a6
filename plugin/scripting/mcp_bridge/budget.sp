// Measures the bridge's own time in a turn: one game frame with the RCON commands and game events before it, or one command where no frames run.

// No step begins after this, which leaves room within 2 ms for the last one and for the write to the socket.
#define BUDGET_SECONDS 0.001

// What each claimant gets even when the others have spent the budget, so that none starves.
#define LEAST_SHARE_SECONDS 0.0002

enum Claimant
{
	Claimant_RconIntents = 1 << 0,
	Claimant_RconPolls = 1 << 1,
	Claimant_Socket = 1 << 2
}

#define COST_BUCKET_US 50
#define COST_BUCKETS 100

// GetEngineTime is a 32-bit float, too coarse for this after an hour of uptime.
static Profiler s_clock;
static float s_spent;
static float s_limit = BUDGET_SECONDS;
static Claimant s_claimants;

static int s_histogram[COST_BUCKETS];
static int s_turns;
static int s_maxUs;

void Budget_Init()
{
	s_clock = new Profiler();
}

void Budget_Resume()
{
	s_clock.Start();
}

// Stops the clock, between callbacks or while other people's code runs.
void Budget_Pause()
{
	s_clock.Stop();
	s_spent += s_clock.Time;
}

bool Budget_Remains()
{
	s_clock.Stop();
	s_spent += s_clock.Time;
	s_clock.Start();
	return s_spent < s_limit;
}

// Tells whether there is time for work, which there always is at a claimant's first claim in a turn.
bool Budget_Claim(Claimant claimant)
{
	bool remains = Budget_Remains();
	if (s_claimants & claimant)
	{
		return remains;
	}
	s_claimants |= claimant;
	if (s_limit < s_spent + LEAST_SHARE_SECONDS)
	{
		s_limit = s_spent + LEAST_SHARE_SECONDS;
	}
	return true;
}

void Budget_EndTurn()
{
	s_limit = BUDGET_SECONDS;
	s_claimants = view_as<Claimant>(0);
	if (s_spent == 0.0)
	{
		return;
	}
	int us = RoundToCeil(FloatAbs(s_spent) * 1000000.0);
	s_spent = 0.0;

	int bucket = us / COST_BUCKET_US;
	s_histogram[0 <= bucket < COST_BUCKETS ? bucket : COST_BUCKETS - 1]++;
	s_turns++;
	if (us > s_maxUs)
	{
		s_maxUs = us;
	}
}

// Adds the figures to the reply, and starts them afresh.
void Budget_ReportCost()
{
	g_reply.Members("\"cost\":{\"frames\":%u,\"p50Us\":%d,\"p99Us\":%d,\"maxUs\":%d}",
		s_turns, Percentile(s_turns - s_turns / 2), Percentile(s_turns - s_turns / 100), s_maxUs);

	int empty[COST_BUCKETS];
	s_histogram = empty;
	s_turns = 0;
	s_maxUs = 0;
}

// Returns the upper edge of the bucket that holds the turn of the given rank.
static int Percentile(int rank)
{
	int bucket;
	while (rank > 0)
	{
		rank -= s_histogram[bucket++];
	}
	int edge = bucket * COST_BUCKET_US;
	return bucket == COST_BUCKETS || edge > s_maxUs ? s_maxUs : edge;
}
