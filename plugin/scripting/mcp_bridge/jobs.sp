// Runs an intent as a job: a chain of short steps that can be put aside between any two.

#define MAX_ID 64
#define ERROR_SIZE 1024

// Room for the largest state of any action.
#define JOB_STATE_CELLS 96

enum Progress
{
	Progress_Done,
	Progress_More, // wants its next step as soon as there is time
	Progress_Wait  // waits on the game
}

// A job starts with its action's first step, the only one that may read the payload. An action with more steps declares
// an enum struct of its own and hands one to Job_Keep. Each later step is then a Progress (ThatStruct state), and may change it.
typedef FirstStep = function Progress (JsonValue payload);

enum struct Job
{
	char id[MAX_ID + 1];
	bool overRcon;
	Function step;

	// The reply so far.
	DataPack parts;
	int length;
	bool needsComma;

	// Only the action's own steps look inside.
	any state[JOB_STATE_CELLS];
	ArrayList handles;

	void Close()
	{
		for (int i = 0; this.handles && i < this.handles.Length; i++)
		{
			CloseHandle(this.handles.Get(i));
		}
		delete this.handles;
		delete this.parts;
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
	Function firstStep;
	JsonValue payload = JSON_ROOT.Get("payload");
	if (parseError[0])
	{
		Fail("%s", parseError);
	}
	else if (payload.Present && payload.Kind != Json_Object)
	{
		Fail("payload: must be an object");
	}
	else if (ReadString(JSON_ROOT, "action", action, sizeof(action)) && !Actions_Find(action, firstStep))
	{
		Fail("Unknown action: %s", action);
	}
	g_jobRunning = true;
	return RunSteps(s_ended ? Progress_Done : Job_CallFirstStep(firstStep, payload));
}

// Continues the job that the carrier has put back into g_job.
Progress Job_Resume()
{
	g_reply.Reset(g_job.parts);
	g_reply.spilled = g_job.length;
	g_reply.needsComma = g_job.needsComma;
	s_ended = false;
	g_jobRunning = true;
	return RunSteps(CallNextStep());
}

// Follows one step with more while time remains. Once the job is done, g_job.parts is the whole reply, ready to read.
static Progress RunSteps(Progress progress)
{
	while (!s_ended && progress == Progress_More && Budget_Remains())
	{
		progress = CallNextStep();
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

Progress Job_CallFirstStep(Function step, JsonValue payload)
{
	Call_StartFunction(null, step);
	Call_PushCell(payload);
	return FinishStep();
}

static Progress CallNextStep()
{
	Call_StartFunction(null, g_job.step);
	Call_PushArrayEx(g_job.state, JOB_STATE_CELLS, SM_PARAM_COPYBACK);
	return FinishStep();
}

// An indirect call also keeps an exception in a step from unwinding the carrier.
static Progress FinishStep()
{
	Progress progress;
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

// Sets the state that the job's later steps get. Only for the first step.
void Job_Keep(const any[] state, int cells)
{
	for (int i = 0; i < cells; i++)
	{
		g_job.state[i] = state[i];
	}
}

// Returns a handle that is now closed with the job, however that ends.
any Job_Own(Handle handle)
{
	if (!g_job.handles)
	{
		g_job.handles = new ArrayList();
	}
	g_job.handles.Push(handle);
	return handle;
}

// Names the job's next step.
Progress Then(Function step, Progress when = Progress_More)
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
