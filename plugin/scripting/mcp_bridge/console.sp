// The console action, and capturing what a command prints.

#define MAX_COMMAND 510
#define MAX_OUTPUT 65536

// Room for one more character shows whether there was more.
static char s_output[MAX_OUTPUT + 5];

Progress Console_Run(JsonValue payload)
{
	char command[MAX_COMMAND + 1];
	if (!Console_CanCapture() || !ReadString(payload, "command", command, sizeof(command)))
	{
		return Progress_Done;
	}
	g_reply.String("command", command);
	Console_Capture(command);
	return Then(WriteOutput);
}

static Progress WriteOutput()
{
	return Console_WriteOutput() ? Progress_Done : Progress_More;
}

// Fails the job over RCON, where we are inside a command and SourceMod captures nothing.
bool Console_CanCapture()
{
	if (g_job.overRcon)
	{
		Fail("This action needs the socket; over RCON, send the command itself");
	}
	return !g_job.overRcon;
}

// Runs a command, and keeps its output in the job in place of any earlier.
void Console_Capture(const char[] command)
{
	Budget_Pause();
	ServerCommandEx(s_output, sizeof(s_output), "%s", command);
	Budget_Resume();

	if (!g_job.notes)
	{
		g_job.notes = new StringMap();
	}
	g_job.notes.SetValue("truncated", Utf8_Cut(s_output, MAX_OUTPUT));
	g_job.notes.SetString("output", s_output);
}

// Only for the step that captured it.
bool Console_OutputContains(const char[] text)
{
	return StrContains(s_output, text) >= 0;
}

// Writes as much of the job's output as time allows, and tells whether that was the rest.
bool Console_WriteOutput()
{
	g_job.notes.GetString("output", s_output, sizeof(s_output));
	if (g_job.cursor == 0)
	{
		g_reply.Members("\"output\":\"");
	}
	do
	{
		g_job.cursor = g_reply.Slice(s_output, g_job.cursor);
	}
	while (s_output[g_job.cursor] && Budget_Remains());
	if (s_output[g_job.cursor])
	{
		return false;
	}

	bool truncated;
	g_job.notes.GetValue("truncated", truncated);
	g_reply.Raw("\"");
	g_reply.Bool("truncated", truncated);
	return true;
}
