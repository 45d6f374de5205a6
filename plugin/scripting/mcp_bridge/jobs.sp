// Runs an intent as a job: a chain of short steps that can be put aside between any two.

#define MAX_ID 64
#define ERROR_SIZE 1024

enum Progress
{
	Progress_Done,
	Progress_More, // wants its next step as soon as there is time
	Progress_Wait  // waits on the game
}

// Only the first step of a job may read the payload. It keeps what later steps need in g_job.
typedef FirstStep = function Progress (JsonValue payload);
typedef Step = function Progress ();

enum struct Job
{
	char id[MAX_ID + 1];
	bool overRcon;
	Function step;

	// The reply so far.
	DataPack parts;
	int length;
	bool needsComma;

	// For the steps' own use. The handles are closed with the job.
	int cursor;
	int count;
	float deadline;
	StringMap notes;
	Handle items;
	Handle iterator;

	void Close()
	{
		delete this.parts;
		delete this.notes;
		delete this.items;
		delete this.iterator;
	}
}

// The job that is running, and its reply, which is open inside "data".
Job g_job;
JsonWriter g_reply;

// A console command run by a job could be one of our own.
bool g_jobRunning;

static bool s_ended;

// Starts g_job from the parsed message. With a parse error, the job only reports that.
Progress Job_Start(const char[] id, bool overRcon, const char[] parseError)
{
	Job fresh;
	g_job = fresh;
	strcopy(g_job.id, sizeof(g_job.id), id);
	g_job.overRcon = overRcon;
	g_job.parts = new DataPack();
	BeginReply();
	g_reply.Open("\"data\":{");

	char action[MCP_NAME_SIZE];
	JsonValue payload = JSON_ROOT.Get("payload");
	if (parseError[0])
	{
		Fail("%s", parseError);
	}
	else if (payload.Present && payload.Kind != Json_Object)
	{
		Fail("payload: must be an object");
	}
	else if (ReadString(JSON_ROOT, "action", action, sizeof(action)) && !Actions_Find(action, g_job.step))
	{
		Fail("Unknown action: %s", action);
	}
	return RunSteps(payload);
}

// Continues the job that the carrier has put back into g_job.
Progress Job_Resume()
{
	g_reply.Reset(g_job.parts);
	g_reply.spilled = g_job.length;
	g_reply.needsComma = g_job.needsComma;
	s_ended = false;
	return RunSteps(view_as<JsonValue>(0));
}

// Runs steps while time remains. Once the job is done, g_job.parts is the whole reply, ready to read.
static Progress RunSteps(JsonValue payload)
{
	Progress progress = Progress_More;
	g_jobRunning = true;
	while (!s_ended)
	{
		progress = Job_CallStep(payload);
		if (progress != Progress_More || !Budget_Remains())
		{
			break;
		}
	}
	g_jobRunning = false;

	if (progress == Progress_Done && !s_ended)
	{
		g_reply.Raw("},\"ok\":true}}");
		s_ended = true;
	}
	g_reply.Spill();
	g_job.length = g_reply.spilled;
	g_job.needsComma = g_reply.needsComma;
	if (!s_ended)
	{
		return progress;
	}
	g_job.parts.Reset();
	return Progress_Done;
}

// An indirect call also keeps an exception in a step from unwinding the carrier.
Progress Job_CallStep(JsonValue payload)
{
	Progress progress;
	Call_StartFunction(null, g_job.step);
	Call_PushCell(payload);
	if (Call_Finish(progress) != SP_ERROR_NONE)
	{
		Budget_Resume();
		return Fail("The bridge threw an exception; SourceMod's error log has the details");
	}
	return progress;
}

static void BeginReply()
{
	s_ended = false;
	g_reply.Reset(g_job.parts);
	g_reply.Raw("{\"id\":\"");
	g_reply.Contents(g_job.id);
	g_reply.Raw("\",\"type\":\"result\",\"action\":\"\",\"payload\":{");
}

// Names the job's next step.
Progress Then(Step step, Progress when = Progress_More)
{
	g_job.step = step;
	return when;
}

// Ends the job with an error in place of its data.
Progress Fail(const char[] format, any ...)
{
	char error[ERROR_SIZE];
	VFormat(error, sizeof(error), format, 2);
	g_job.parts.Reset(true);
	BeginReply();
	return EndWithError(error);
}

// Ends the job with an error beside its data.
Progress FailKeepingData(const char[] format, any ...)
{
	char error[ERROR_SIZE];
	VFormat(error, sizeof(error), format, 2);
	g_reply.Close("}");
	return EndWithError(error);
}

static Progress EndWithError(const char[] error)
{
	g_reply.Bool("ok", false);
	g_reply.String("error", error);
	g_reply.Raw("}}");
	s_ended = true;
	return Progress_Done;
}

// Reads a required string argument, or fails the job.
bool ReadString(JsonValue payload, const char[] key, char[] buffer, int maxlength)
{
	if (payload.Get(key).ToString(buffer, maxlength))
	{
		return true;
	}
	Fail("%s: must be a string of at most %d bytes, without NUL", key, maxlength - 1);
	return false;
}

// Reads an optional count, leaving value as it is if there is none, or fails the job.
bool ReadCount(JsonValue payload, const char[] key, int &value, int most)
{
	JsonValue argument = payload.Get(key);
	if (!argument.Present || argument.ToInt(value) && 1 <= value <= most)
	{
		return true;
	}
	Fail("%s: must be a whole number from 1 to %d", key, most);
	return false;
}

// Ends the job with the entries of g_job.notes as its data.
Progress ReplyWithNotes()
{
	g_job.items = g_job.notes.Snapshot();
	return Then(WriteNote);
}

static Progress WriteNote()
{
	StringMapSnapshot keys = view_as<StringMapSnapshot>(g_job.items);
	if (g_job.cursor == keys.Length)
	{
		return Progress_Done;
	}
	char key[MCP_NAME_SIZE];
	keys.GetKey(g_job.cursor, key, sizeof(key));
	if (keys.KeyBufferSize(g_job.cursor++) > sizeof(key) || !g_reply.Entry(g_job.notes, key))
	{
		return Fail("%s: must be an integer or a string of at most %d bytes, under a key of at most %d",
			key, MCP_TEXT_SIZE - 1, MCP_NAME_SIZE - 1);
	}
	return Progress_More;
}
