// A reply whose data is the entries of a StringMap.

enum struct EntryListing
{
	StringMap entries;
	StringMapSnapshot keys;
	int written;
}

// Only for a first step. The job must own the entries.
Progress ReplyWithEntries(StringMap entries)
{
	EntryListing listing;
	listing.entries = entries;
	listing.keys = Job_Own(entries.Snapshot());
	Job_Keep(listing, sizeof(listing));
	return Then(WriteEntry);
}

static Progress WriteEntry(EntryListing listing)
{
	if (listing.written == listing.keys.Length)
	{
		return Progress_Done;
	}
	char key[MCP_NAME_SIZE];
	listing.keys.GetKey(listing.written, key, sizeof(key));
	if (listing.keys.KeyBufferSize(listing.written++) > sizeof(key) || !g_reply.Entry(listing.entries, key))
	{
		return Fail("%s: must be an integer or a string of at most %d bytes, under a key of at most %d",
			key, MCP_TEXT_SIZE - 1, MCP_NAME_SIZE - 1);
	}
	return Progress_More;
}
