// The handle_level action: about how many handles are open, without the stall of a dump.
//
// A handle's low bits are its slot in SourceMod's one table. A new handle gets the slot that was freed
// last, or else the first that was never used. A leak uses up the free slots, so new handles get ever higher ones.

#define PROBES 128

Progress Handles_ReportLevel(JsonValue payload)
{
	int mask = SlotMask(), slots[PROBES];
	Handle probes[PROBES];
	for (int i = 0; i < PROBES; i++)
	{
		probes[i] = new DataPack();
		slots[i] = view_as<int>(probes[i]) & mask;
	}
	// Backwards, which leaves the free slots in the order that they had.
	for (int i = PROBES - 1; i >= 0; i--)
	{
		delete probes[i];
	}
	SortIntegers(slots, PROBES);
	g_reply.Members("\"median\":%d,\"highest\":%d", slots[PROBES / 2], slots[PROBES - 1]);
	return Progress_Done;
}

// How many bits a slot has depends on SourceMod's version. The bits above count up with
// each new handle, so the lowest bit in which the uses of one slot differ is the first of them.
static int SlotMask()
{
	int first = Touch(), changed = (first ^ Touch()) | (first ^ Touch());
	return (changed & -changed) - 1;
}

static int Touch()
{
	Handle probe = new DataPack();
	CloseHandle(probe);
	return view_as<int>(probe);
}
