// Numbers events, and keeps them until the host acknowledges them.

#define MAX_BACKLOG 8192
#define MAX_BACKLOG_BYTES (8 << 20)

// Holds any event as a message.
#define EVENT_SIZE (WRITER_SIZE + 256)

enum struct BacklogEntry
{
	int seq;
	int source;
	int bytes;
	float at;
}

enum struct BacklogSource
{
	int id;
	int held;
}

char g_boot[17];
int g_acknowledged;
int g_lastSeq;

static ArrayList s_entries; // by rising seq
static ArrayList s_sources; // those that hold an event
static StringMap s_texts;   // by seq: the message, less its closing brace
static int s_bytes;
static int s_noisiest;

void Backlog_Init()
{
	FormatEx(g_boot, sizeof(g_boot), "%08x%08x", GetTime(), GetURandomInt());
	s_entries = new ArrayList(sizeof(BacklogEntry));
	s_sources = new ArrayList(sizeof(BacklogSource));
	s_texts = new StringMap();
}

// The action must need no escaping.
void Backlog_Add(int source, const char[] action, const char[] members)
{
	static char text[EVENT_SIZE];
	BacklogEntry entry;
	entry.seq = ++g_lastSeq;
	entry.source = source;
	entry.at = GetEngineTime();
	entry.bytes = FormatEx(text, sizeof(text),
		"{\"id\":\"\",\"type\":\"event\",\"action\":\"%s\",\"payload\":{%s},\"boot\":\"%s\",\"seq\":%d",
		action, members, g_boot, entry.seq);

	char key[12];
	IntToString(entry.seq, key, sizeof(key));
	s_texts.SetString(key, text);
	s_entries.PushArray(entry);
	s_bytes += entry.bytes;
	Tally(source, 1);

	while (s_entries.Length > MAX_BACKLOG || s_bytes > MAX_BACKLOG_BYTES)
	{
		int oldest = s_entries.FindValue(s_noisiest, BacklogEntry::source);
		Remove(oldest < 0 || Backlog_CanRelease() ? 0 : oldest);
	}
}

// Only notes the number, because freeing thousands of events takes more than one turn.
void Backlog_Acknowledge(const char[] boot, int seq)
{
	if (StrEqual(boot, g_boot) && g_acknowledged < seq <= g_lastSeq)
	{
		g_acknowledged = seq;
	}
}

bool Backlog_CanRelease()
{
	return s_entries.Length > 0 && s_entries.Get(0, BacklogEntry::seq) <= g_acknowledged;
}

// Frees acknowledged events with the time that is left.
void Backlog_Release()
{
	while (Backlog_CanRelease() && Budget_Remains())
	{
		Remove(0);
	}
}

bool Backlog_HasAfter(int seq)
{
	return s_entries.Length > 0 && s_entries.Get(s_entries.Length - 1, BacklogEntry::seq) > seq;
}

int Backlog_Unacknowledged()
{
	return s_entries.Length - Backlog_IndexAfter(g_acknowledged);
}

// Returns the place of the first event after seq. It holds until the backlog changes.
int Backlog_IndexAfter(int seq)
{
	int low, high = s_entries.Length;
	while (low < high)
	{
		int middle = (low + high) / 2;
		if (s_entries.Get(middle, BacklogEntry::seq) <= seq)
		{
			low = middle + 1;
		}
		else
		{
			high = middle;
		}
	}
	return low;
}

// Writes an event to a buffer of EVENT_SIZE and returns its length. seq goes from the previous event's to this one's.
int Backlog_Read(int index, int &seq, char[] message)
{
	int previous = seq, length;
	seq = s_entries.Get(index, BacklogEntry::seq);

	char key[12];
	IntToString(seq, key, sizeof(key));
	s_texts.GetString(key, message, EVENT_SIZE, length);
	int lost = seq - previous - 1;
	float age = GetEngineTime() - view_as<float>(s_entries.Get(index, BacklogEntry::at));
	return length + FormatEx(message[length], EVENT_SIZE - length,
		lost > 0 ? ",\"ageMs\":%.0f,\"lost\":%d}" : ",\"ageMs\":%.0f}", age * 1000.0, lost);
}

static void Remove(int index)
{
	BacklogEntry entry;
	s_entries.GetArray(index, entry);
	s_entries.Erase(index);
	s_bytes -= entry.bytes;
	Tally(entry.source, -1);

	char key[12];
	IntToString(entry.seq, key, sizeof(key));
	s_texts.Remove(key);
}

static int Held(int source)
{
	int index = s_sources.FindValue(source, BacklogSource::id);
	return index < 0 ? 0 : s_sources.Get(index, BacklogSource::held);
}

static void Tally(int id, int change)
{
	BacklogSource source;
	source.id = id;
	source.held = Held(id) + change;
	int index = s_sources.FindValue(id, BacklogSource::id);
	if (index < 0)
	{
		s_sources.PushArray(source);
	}
	else if (source.held == 0)
	{
		s_sources.Erase(index);
	}
	else
	{
		s_sources.SetArray(index, source);
	}
	if (change > 0 && source.held >= Held(s_noisiest))
	{
		s_noisiest = id;
	}
}
