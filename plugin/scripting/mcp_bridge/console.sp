// The console action, and capturing what a command prints.

#define MAX_COMMAND 510
#define MAX_OUTPUT 65536

// Room for one more character shows whether there was more.
static char s_output[MAX_OUTPUT + 5];

// What a command printed, and how much of that the reply has.
enum struct Capture
{
	DataPack text;
	bool truncated;
	bool interrupted;
	int written;
}

Progress Console_Run(JsonValue payload)
{
	char command[MAX_COMMAND + 1];
	if (!Console_CanCapture() || !ReadString(payload, "command", command, sizeof(command)))
	{
		return Progress_Done;
	}
	g_reply.String("command", command);
	Capture capture;
	Console_Capture(command, capture);
	Job_Keep(capture, sizeof(capture));
	return Then(WriteOutput);
}

static Progress WriteOutput(Capture capture)
{
	return Console_WriteOutput(capture) ? Progress_Done : Progress_More;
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

// Runs a command, and keeps its output in place of any earlier.
void Console_Capture(const char[] command, Capture capture)
{
	// SourceMod has one capture, so a ServerCommandEx inside the command ends ours. It then does not clear the buffer's last byte.
	s_output[sizeof(s_output) - 1] = 1;
	Budget_Pause();
	ServerCommandEx(s_output, sizeof(s_output), "%s", command);
	Budget_Resume();
	capture.interrupted = s_output[sizeof(s_output) - 1] != '\0';
	capture.truncated = Utf8_Cut(s_output, MAX_OUTPUT) || capture.interrupted;
	capture.text = Job_Own(new DataPack());
	capture.text.WriteString(s_output);
}

// Only for the step that captured it.
bool Console_OutputContains(const char[] text)
{
	return StrContains(s_output, text) >= 0;
}

// Writes as much of the output as time allows, and tells whether that was the rest.
bool Console_WriteOutput(Capture capture)
{
	capture.text.Reset();
	capture.text.ReadString(s_output, sizeof(s_output));
	if (capture.written == 0)
	{
		g_reply.Members("\"output\":\"");
	}
	do
	{
		capture.written = g_reply.Slice(s_output, capture.written);
	}
	while (s_output[capture.written] && Budget_Remains());
	if (s_output[capture.written])
	{
		return false;
	}

	g_reply.Raw("\"");
	g_reply.Bool("truncated", capture.truncated);
	if (capture.interrupted)
	{
		g_reply.Bool("interrupted", true);
	}
	return true;
}
