// Cuts the socket's stream into messages, which wait here for their turn.

#define FRAME_HEADER 4
#define MAX_WAITING_MESSAGES 4096

// Keyed by their place on the connection, the welcome's being 0. An ArrayList would give each message the room of the largest.
static StringMap s_waiting;
static int s_first;
static int s_next;

// The places of messages to skip, which may not have been read yet.
static StringMap s_withdrawn;

static int s_headerRead;
static int s_bodyLength;
static int s_bodyRead;
static char s_body[MAX_MESSAGE + 1];

void Inbox_Init()
{
	s_waiting = new StringMap();
	s_withdrawn = new StringMap();
}

void Inbox_Clear()
{
	s_waiting.Clear();
	s_withdrawn.Clear();
	s_first = s_next = 0;
	s_headerRead = s_bodyLength = s_bodyRead = 0;
}

bool Inbox_IsEmpty()
{
	return s_first == s_next;
}

// Moves the oldest message to g_json, and tells whether it is still wanted.
bool Inbox_Take()
{
	char key[12];
	IntToString(s_first++, key, sizeof(key));
	s_waiting.GetString(key, g_json, sizeof(g_json));
	s_waiting.Remove(key);
	return !s_withdrawn.Remove(key);
}

// The withdraw action. Success is a promise that the host may safely ask for the same over RCON.
Progress Inbox_Withdraw(JsonValue payload)
{
	char connection[sizeof(g_connection)], key[12];
	int first, last;
	if (!ReadString(payload, "connection", connection, sizeof(connection)))
	{
		return Progress_Done;
	}
	if (!payload.Get("first").ToInt(first) || !payload.Get("last").ToInt(last) || last < first || last - first >= MAX_WAITING_MESSAGES)
	{
		return Fail("first, last: must span 1 to %d messages", MAX_WAITING_MESSAGES);
	}
	if (g_socketState != Socket_Connected || !StrEqual(connection, g_connection) || first < s_first)
	{
		return Fail("The messages may have been begun");
	}
	for (int i = 0; i <= last - first; i++)
	{
		IntToString(first + i, key, sizeof(key));
		s_withdrawn.SetValue(key, true);
	}
	return Progress_Done;
}

void Inbox_Receive(const char[] data, int size)
{
	for (int at = 0; at < size && g_socketState >= Socket_Connecting; )
	{
		if (s_headerRead < FRAME_HEADER)
		{
			ReadHeaderByte(data[at++]);
		}
		else
		{
			at += ReadBody(data[at], size - at);
		}
	}
}

static void ReadHeaderByte(int byte)
{
	s_bodyLength = s_bodyLength << 8 | byte;
	if (++s_headerRead == FRAME_HEADER && (s_bodyLength < 1 || s_bodyLength > MAX_MESSAGE))
	{
		Socket_Drop("The host sent a frame of %u bytes; the limit is %d", s_bodyLength, MAX_MESSAGE);
	}
}

// Returns how many bytes it took.
static int ReadBody(const char[] data, int size)
{
	int missing = s_bodyLength - s_bodyRead;
	int count = size < missing ? size : missing;
	if (strcopy(s_body[s_bodyRead], count + 1, data) < count)
	{
		Socket_Drop("The host sent a frame that holds a NUL");
	}
	else if (count < missing)
	{
		s_bodyRead += count;
	}
	else if (s_next - s_first == MAX_WAITING_MESSAGES)
	{
		Socket_Drop("More than %d messages were waiting", MAX_WAITING_MESSAGES);
	}
	else
	{
		char key[12];
		IntToString(s_next++, key, sizeof(key));
		s_waiting.SetString(key, s_body);
		s_headerRead = s_bodyLength = s_bodyRead = 0;
	}
	return count;
}
