// The socket's work in one game frame: unfinished jobs and new messages, then one write.

#define MAX_SOCKET_JOBS 64

static ArrayList s_unfinished;

// Jobs and messages go first by turns. Were a ping to wait for long jobs, the host would think that frames had stopped.
static bool s_messagesFirst;

void Session_Init()
{
	s_unfinished = new ArrayList(sizeof(Job));
}

void Session_Clear()
{
	Job job;
	for (int i = 0; i < s_unfinished.Length; i++)
	{
		s_unfinished.GetArray(i, job);
		job.Close();
	}
	s_unfinished.Clear();
}

void Session_RunFrame()
{
	if (Inbox_IsEmpty() && s_unfinished.Length == 0 && !Outbox_HasWork() && !Backlog_CanRelease())
	{
		return;
	}
	Budget_Resume();
	Budget_Claim(Claimant_Socket);
	Outbox_BeginFrame();
	s_messagesFirst = !s_messagesFirst;
	if (s_messagesFirst)
	{
		TakeMessages();
	}
	ResumeJobs();
	TakeMessages();
	Outbox_Flush();
	Backlog_Release();
	Budget_Pause();
}

// Each job goes to the back after its turn, so a long one holds up no other.
static void ResumeJobs()
{
	for (int left = s_unfinished.Length; left > 0 && Budget_Remains(); left--)
	{
		s_unfinished.GetArray(0, g_job);
		s_unfinished.Erase(0);
		Settle(Job_Resume());
	}
}

static void TakeMessages()
{
	while (CanTakeMessage())
	{
		if (Inbox_Take())
		{
			HandleMessage();
		}
	}
}

static bool CanTakeMessage()
{
	return !Inbox_IsEmpty() && g_socketState >= Socket_Connecting
		&& s_unfinished.Length + Outbox_Replies() < MAX_SOCKET_JOBS && Budget_Remains();
}

static void HandleMessage()
{
	char error[128], type[16], id[MAX_ID + 1];
	bool parsed = Json_Parse(error, sizeof(error));
	JSON_ROOT.Get("type").ToString(type, sizeof(type));
	if (g_socketState == Socket_Connecting)
	{
		Socket_HandleGreeting(parsed ? type : "");
	}
	else if (parsed && StrEqual(type, "ack"))
	{
		Acknowledge(JSON_ROOT.Get("payload"));
	}
	else if (!parsed || StrEqual(type, "intent"))
	{
		if (JSON_ROOT.Get("id").ToString(id, sizeof(id)))
		{
			Settle(Job_Start(id, false, error));
		}
		else
		{
			Socket_Drop("The host sent a message without a readable id");
		}
	}
}

static void Acknowledge(JsonValue payload)
{
	char boot[sizeof(g_boot)];
	int seq;
	if (payload.Get("boot").ToString(boot, sizeof(boot)) && payload.Get("seq").ToInt(seq))
	{
		Backlog_Acknowledge(boot, seq);
	}
}

static void Settle(Progress progress)
{
	if (progress != Progress_Done)
	{
		s_unfinished.PushArray(g_job);
		return;
	}
	Outbox_Add(g_job.parts, g_job.length);
	g_job.parts = null;
	g_job.Close();
}
