// The RCON carrier: server commands, which need no game frame and which no player can run.

#define MIN_NONCE 8
#define MAX_NONCE 32
#define MAX_ENCODED ((MAX_MESSAGE * 4 + 2) / 3)
#define MAX_RCON_JOBS 8

// PrintToServer cuts at 1,021 bytes, marker included.
#define LINE_BYTES 960

enum Stage
{
	Stage_Queued, // job.parts holds the message
	Stage_Running,
	Stage_Printing
}

enum struct Exchange
{
	char nonce[MAX_NONCE + 1];
	Stage stage;
	Job job;
}

static ArrayList s_unfinished;

// The nonce of the command that is running.
static char s_nonce[MAX_NONCE + 2];

// The intent whose chunks are arriving.
static char s_uploadNonce[sizeof(s_nonce)];
static char s_upload[MAX_MESSAGE + 4];
static int s_uploaded;

void Rcon_Init()
{
	Base64_Init();
	s_unfinished = new ArrayList(sizeof(Exchange));
	RegServerCmd("mcp_bridge_rpc", OnRpc, "Used by sourcemod-mcp: delivers a part of an intent");
	RegServerCmd("mcp_bridge_more", OnMore, "Used by sourcemod-mcp: continues a reply");
	RegServerCmd("mcp_bridge_poll", OnPoll, "Used by sourcemod-mcp: acknowledges and prints events");
}

static Action OnRpc(int args)
{
	if (BeginCommand(args == 4, "mcp_bridge_rpc NONCE OFFSET TOTAL CHUNK"))
	{
		if (TakeChunk())
		{
			TakeIntent();
		}
		Budget_Pause();
	}
	return Plugin_Handled;
}

static Action OnMore(int args)
{
	if (BeginCommand(args == 1, "mcp_bridge_more NONCE"))
	{
		ResumeExchange();
		Budget_Pause();
	}
	return Plugin_Handled;
}

static Action OnPoll(int args)
{
	if (BeginCommand(args == 3, "mcp_bridge_poll NONCE BOOT SEQ"))
	{
		char boot[sizeof(g_boot) + 1];
		GetCmdArg(2, boot, sizeof(boot));
		Backlog_Acknowledge(boot, GetCmdArgInt(3));
		Budget_Claim(Claimant_RconPolls);
		PrintEvents();
		Backlog_Release();
		Budget_Pause();
	}
	return Plugin_Handled;
}

static bool BeginCommand(bool hasArguments, const char[] usage)
{
	if (g_jobRunning)
	{
		PrintToServer("The bridge's own commands cannot be run through the bridge");
		return false;
	}
	int length = GetCmdArg(1, s_nonce, sizeof(s_nonce));
	if (!hasArguments || length < MIN_NONCE || length > MAX_NONCE)
	{
		PrintToServer("Usage: %s", usage);
		return false;
	}
	if (!Status_FramesRun())
	{
		Budget_EndTurn();
	}
	Budget_Resume();
	return true;
}

// Tells whether the intent is now whole.
static bool TakeChunk()
{
	char chunk[512];
	int offset = GetCmdArgInt(2), total = GetCmdArgInt(3);
	int end = offset + GetCmdArg(4, chunk, sizeof(chunk) - 4);
	if (offset == 0)
	{
		s_uploadNonce = s_nonce;
		s_uploaded = 0;
	}

	if (total > MAX_ENCODED)
	{
		PrintLine('!', "The message is over the limit of %d bytes", MAX_MESSAGE);
	}
	else if (offset < 0 || offset != s_uploaded || !StrEqual(s_nonce, s_uploadNonce))
	{
		PrintLine('!', "The chunk at %d is out of order", offset);
	}
	else if (offset % 4 != 0 || end > total || !Base64_Decode(chunk, s_upload[offset / 4 * 3]))
	{
		PrintLine('!', "The chunk at %d is not a part of the message in base64url", offset);
	}
	else
	{
		// A repeat of the last chunk must not run the intent again.
		s_uploaded = end == total ? -1 : end;
		return end == total;
	}
	return false;
}

static void TakeIntent()
{
	if (Budget_Claim(Claimant_RconIntents))
	{
		strcopy(g_json, sizeof(g_json), s_upload);
		StartJob();
		return;
	}
	Job queued;
	queued.parts = new DataPack();
	queued.parts.WriteString(s_upload);
	g_job = queued;
	PutAside(Stage_Queued, "more");
}

// Runs the message in g_json.
static void StartJob()
{
	char error[128], id[MAX_ID + 1];
	Json_Parse(error, sizeof(error));
	if (JSON_ROOT.Get("id").ToString(id, sizeof(id)))
	{
		Settle(Job_Start(id, true, error));
	}
	else
	{
		PrintLine('!', "The message has no readable id");
	}
}

static void ResumeExchange()
{
	int index = s_unfinished.FindString(s_nonce);
	if (index < 0)
	{
		PrintLine('!', "No reply is waiting under this nonce");
		return;
	}
	if (!Budget_Claim(Claimant_RconIntents))
	{
		PrintLine('.', "more");
		return;
	}
	Exchange exchange;
	s_unfinished.GetArray(index, exchange);
	s_unfinished.Erase(index);
	g_job = exchange.job;
	if (exchange.stage != Stage_Queued)
	{
		Settle(exchange.stage == Stage_Printing ? Progress_Done : Job_Resume());
		return;
	}
	g_job.parts.Reset();
	g_job.parts.ReadString(g_json, sizeof(g_json));
	g_job.Close();
	StartJob();
}

static void Settle(Progress progress)
{
	if (progress != Progress_Done)
	{
		PutAside(Stage_Running, progress == Progress_Wait ? "wait" : "more");
	}
	else if (!PrintReply())
	{
		PutAside(Stage_Printing, "more");
	}
	else
	{
		g_job.Close();
		PrintLine('.', "done");
	}
}

// Keeps g_job for a later command, and tells the host when to send that.
static void PutAside(Stage stage, const char[] next)
{
	Exchange exchange;
	if (s_unfinished.Length == MAX_RCON_JOBS)
	{
		s_unfinished.GetArray(0, exchange);
		s_unfinished.Erase(0);
		exchange.job.Close();
	}
	strcopy(exchange.nonce, sizeof(exchange.nonce), s_nonce);
	exchange.stage = stage;
	exchange.job = g_job;
	s_unfinished.PushArray(exchange);
	PrintLine('.', "%s", next);
}

// Tells whether all of it was printed.
static bool PrintReply()
{
	char part[WRITER_SIZE];
	do
	{
		g_job.parts.ReadString(part, sizeof(part));
		PrintText(part, !g_job.parts.IsReadable());
	}
	while (g_job.parts.IsReadable() && Budget_Remains());
	return !g_job.parts.IsReadable();
}

static void PrintEvents()
{
	int seq = g_acknowledged;
	if (!Backlog_HasAfter(seq))
	{
		return;
	}
	char message[EVENT_SIZE];
	int index = Backlog_IndexAfter(seq);
	do
	{
		Backlog_Read(index++, seq, message);
		PrintText(message, true);
	}
	while (Backlog_HasAfter(seq) && Budget_Remains());
	PrintLine('.', Backlog_HasAfter(seq) ? "more" : "done");
}

static void PrintText(const char[] text, bool endsMessage)
{
	char line[LINE_BYTES + 1];
	int at, length = strlen(text);
	while (length - at > LINE_BYTES)
	{
		at += strcopy(line, Utf8_Boundary(text, at + LINE_BYTES) - at + 1, text[at]);
		PrintLine('+', "%s", line);
	}
	PrintLine(endsMessage ? '=' : '+', "%s", text[at]);
}

static void PrintLine(int kind, const char[] format, any ...)
{
	char text[LINE_BYTES + 1];
	VFormat(text, sizeof(text), format, 3);
	PrintToServer("<%s>%c%s$", s_nonce, kind, text);
}
