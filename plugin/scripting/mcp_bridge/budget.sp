// Measures the bridge's own time in a turn: one game frame, or one RCON command.

// No step begins after this, which leaves the last one room to end within 2 ms.
#define BUDGET_SECONDS 0.0012

#define COST_BUCKET_US 25
#define COST_BUCKETS 200

// GetEngineTime is a 32-bit float, too coarse for this after an hour of uptime.
static Profiler s_clock;
static float s_spent;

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

// Tells whether less than the given share of this turn's budget is spent.
bool Budget_Remains(float share = 1.0)
{
	Budget_Pause();
	Budget_Resume();
	return s_spent < BUDGET_SECONDS * share;
}

void Budget_EndTurn()
{
	Budget_Pause();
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

void Budget_ReadCost(int &turns, int &medianUs, int &p99Us, int &maxUs)
{
	turns = s_turns;
	medianUs = Percentile(s_turns - s_turns / 2);
	p99Us = Percentile(s_turns - s_turns / 100);
	maxUs = s_maxUs;
}

void Budget_ResetCost()
{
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
