// Counts frames by their length, so that percentiles cost no sorting.

// Buckets are 0.25 ms wide up to 32 ms, 4 ms wide up to 288 ms, and then 64 ms wide.
#define FINE_BUCKETS 128
#define FINE_US 250
#define FINE_END_US (FINE_BUCKETS * FINE_US)
#define MEDIUM_BUCKETS 64
#define MEDIUM_US 4000
#define MEDIUM_END_US (FINE_END_US + MEDIUM_BUCKETS * MEDIUM_US)
#define COARSE_US 64000
#define FRAME_BUCKETS 256

static int BucketOf(int us)
{
	if (us < FINE_END_US)
	{
		return us / FINE_US;
	}
	if (us < MEDIUM_END_US)
	{
		return FINE_BUCKETS + (us - FINE_END_US) / MEDIUM_US;
	}
	int bucket = FINE_BUCKETS + MEDIUM_BUCKETS + (us - MEDIUM_END_US) / COARSE_US;
	return bucket < FRAME_BUCKETS ? bucket : FRAME_BUCKETS - 1;
}

static int UpperEdgeOf(int bucket)
{
	if (bucket < FINE_BUCKETS)
	{
		return (bucket + 1) * FINE_US;
	}
	bucket -= FINE_BUCKETS;
	return bucket < MEDIUM_BUCKETS ? FINE_END_US + (bucket + 1) * MEDIUM_US : MEDIUM_END_US + (bucket - MEDIUM_BUCKETS + 1) * COARSE_US;
}

enum struct FrameTally
{
	int buckets[FRAME_BUCKETS];
	int count;
	int maxUs;
	int hitches;

	void Add(int us, bool hitch)
	{
		this.buckets[us < FINE_END_US ? us / FINE_US : BucketOf(us)]++;
		this.count++;
		this.hitches += view_as<int>(hitch);
		if (us > this.maxUs)
		{
			this.maxUs = us;
		}
	}

	void Merge(const FrameTally other)
	{
		for (int i = BucketOf(other.maxUs); i >= 0; i--)
		{
			this.buckets[i] += other.buckets[i];
		}
		this.count += other.count;
		this.hitches += other.hitches;
		if (other.maxUs > this.maxUs)
		{
			this.maxUs = other.maxUs;
		}
	}

	// Returns the length in ms, rounded up to its bucket's edge, of the frame that has so many longer ones.
	float LengthBelow(int longer)
	{
		int top = BucketOf(this.maxUs), bucket = top;
		while (bucket > 0 && longer >= this.buckets[bucket])
		{
			longer -= this.buckets[bucket--];
		}
		return (bucket == top ? this.maxUs : UpperEdgeOf(bucket)) / 1000.0;
	}

	// Adds the figures to the reply.
	void Write()
	{
		g_reply.Members("\"count\":%d,\"p50Ms\":%.2f,\"p99Ms\":%.2f,\"maxMs\":%.2f,\"hitches\":%d",
			this.count, this.LengthBelow(this.count / 2), this.LengthBelow(this.count / 100), this.maxUs / 1000.0, this.hitches);
	}
}
