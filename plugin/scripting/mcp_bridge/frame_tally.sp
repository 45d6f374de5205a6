// Counts frames by their length, so that percentiles cost no sorting.

// A length is the bits of a positive float of seconds. As integers they sort as the floats do, and
// their top bits, the exponent and 5 of the fraction, number a bucket that is at most 1/32 of its length wide.
#define BUCKET_SHIFT 18
#define SHORTEST_LENGTH 0x3B800000 // 1/256 s, where the first bucket starts
#define FRAME_BUCKETS 320          // up to 4 s

static int BucketOf(int length)
{
	int bucket = (length - SHORTEST_LENGTH) >> BUCKET_SHIFT;
	return bucket < 0 ? 0 : bucket < FRAME_BUCKETS ? bucket : FRAME_BUCKETS - 1;
}

enum struct FrameTally
{
	int buckets[FRAME_BUCKETS];
	int count;
	int longest;
	int hitches;

	void Add(int length, bool hitch)
	{
		this.buckets[BucketOf(length)]++;
		this.count++;
		this.hitches += view_as<int>(hitch);
		if (length > this.longest)
		{
			this.longest = length;
		}
	}

	void Merge(const FrameTally other)
	{
		for (int i = BucketOf(other.longest); i >= 0; i--)
		{
			this.buckets[i] += other.buckets[i];
		}
		this.count += other.count;
		this.hitches += other.hitches;
		if (other.longest > this.longest)
		{
			this.longest = other.longest;
		}
	}

	// Returns the length in ms, rounded up to its bucket's edge, of the frame that has so many longer ones.
	float MsBelow(int longer)
	{
		int top = BucketOf(this.longest), bucket = top;
		while (bucket > 0 && longer >= this.buckets[bucket])
		{
			longer -= this.buckets[bucket--];
		}
		return view_as<float>(bucket == top ? this.longest : SHORTEST_LENGTH + ((bucket + 1) << BUCKET_SHIFT)) * 1000.0;
	}

	// Adds the figures to the reply.
	void Write()
	{
		g_reply.Members("\"count\":%d,\"p50Ms\":%.2f,\"p99Ms\":%.2f,\"maxMs\":%.2f,\"hitches\":%d",
			this.count, this.MsBelow(this.count / 2), this.MsBelow(this.count / 100), this.MsBelow(0), this.hitches);
	}
}
