// Frames replies and events, and sends them as one write in each game frame.

#define BATCH_BYTES 32768
#define MAX_EVENTS_IN_FLIGHT 2048

// These go ahead of a frame's intents, so that neither can hold the other back for ever.
#define EVENTS_BEFORE_INTENTS 16

enum struct Outgoing
{
	DataPack parts;
	int length;
}

static ArrayList s_replies;
static bool s_midReply;
static int s_sentSeq;

static char s_batch[BATCH_BYTES + FRAME_HEADER + EVENT_SIZE];
static int s_length;

void Outbox_Init()
{
	s_replies = new ArrayList(sizeof(Outgoing));
}

void Outbox_Clear()
{
	while (s_replies.Length > 0)
	{
		RemoveFirstReply();
	}
	s_sentSeq = s_length = 0;
}

// Takes over the parts of a message. Copying them at once keeps that work inside the budget.
void Outbox_Add(DataPack parts, int length)
{
	Outgoing reply;
	reply.parts = parts;
	reply.length = length;
	s_replies.PushArray(reply);
	BatchReplies();
}

int Outbox_Replies()
{
	return s_replies.Length;
}

bool Outbox_HasWork()
{
	return s_length > 0 || s_replies.Length > 0 || SendableEvents() > 0;
}

void Outbox_BeginFrame()
{
	BatchEvents(EVENTS_BEFORE_INTENTS);
	BatchReplies();
}

void Outbox_Flush()
{
	BatchEvents(MAX_EVENTS_IN_FLIGHT);
	if (s_length > 0)
	{
		Socket_Send(s_batch, s_length);
		s_length = 0;
	}
}

static void BatchReplies()
{
	while (s_replies.Length > 0 && s_length < BATCH_BYTES)
	{
		BatchReplyPart();
	}
}

static void BatchReplyPart()
{
	DataPack parts = s_replies.Get(0, Outgoing::parts);
	if (!s_midReply)
	{
		BatchHeader(s_replies.Get(0, Outgoing::length));
		s_midReply = true;
	}
	parts.ReadString(s_batch[s_length], WRITER_SIZE);
	s_length += strlen(s_batch[s_length]);
	if (!parts.IsReadable())
	{
		RemoveFirstReply();
	}
}

static void RemoveFirstReply()
{
	CloseHandle(s_replies.Get(0, Outgoing::parts));
	s_replies.Erase(0);
	s_midReply = false;
}

static int SendableEvents()
{
	// The host may have read further over RCON, or on an earlier connection.
	if (s_sentSeq < g_acknowledged)
	{
		s_sentSeq = g_acknowledged;
	}
	if (g_socketState != Socket_Connected || !Backlog_HasAfter(s_sentSeq))
	{
		return 0;
	}
	int held = Backlog_Unacknowledged();
	int inFlight = Backlog_IndexAfter(s_sentSeq) - Backlog_IndexAfter(g_acknowledged);
	return (held < MAX_EVENTS_IN_FLIGHT ? held : MAX_EVENTS_IN_FLIGHT) - inFlight;
}

static void BatchEvents(int most)
{
	int count = s_midReply ? 0 : SendableEvents();
	int first = count > 0 ? Backlog_IndexAfter(s_sentSeq) : 0;
	for (int i = 0; i < count && i < most && s_length < BATCH_BYTES && Budget_Remains(); i++)
	{
		int length = Backlog_Read(first + i, s_sentSeq, s_batch[s_length + FRAME_HEADER]);
		BatchHeader(length);
		s_length += length;
	}
}

static void BatchHeader(int length)
{
	for (int shift = 24; shift >= 0; shift -= 8)
	{
		s_batch[s_length++] = length >> shift & 0xFF;
	}
}
