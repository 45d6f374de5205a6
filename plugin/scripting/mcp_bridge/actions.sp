// The table of actions, which both carriers share.

enum struct ActionEntry
{
	Function step;
}

static StringMap s_actions;

void Actions_Init()
{
	s_actions = new StringMap();
	Add("ping", Status_Ping);
	Add("runs", Runs_Describe);
	Add("withdraw", Inbox_Withdraw);
	Add("console", Console_Run);
	Add("plugins", Plugins_Change);
	Add("list_plugins", Plugins_List);
	Add("query_state", Players_Query);
	Add("sourcebans", SourceBans_List);
	Add("cvar_info", Cvars_Describe);
	Add("complete", Complete_Run);
	Add("hook_event", Hooks_Add);
	Add("reproduce", Scenarios_Run);
	Add("dump_plugin_state", State_Dump);
	Add("frame_times", Frames_Report);
	Add("handle_level", Handles_ReportLevel);
	Add("start_profile", Profile_Start);
	Add("stop_profile", Profile_Stop);
	Add("capture_errors", EchoCapturing);
	Add("record_events", EchoRecording);
}

bool Actions_Find(const char[] name, Function &step)
{
	ActionEntry entry;
	bool found = s_actions.GetArray(name, entry, sizeof(entry));
	step = entry.step;
	return found;
}

static void Add(const char[] name, FirstStep step)
{
	ActionEntry entry;
	entry.step = step;
	s_actions.SetArray(name, entry, sizeof(entry));
}

static Progress EchoCapturing(JsonValue payload)
{
	return EchoSwitch(payload, "capturing");
}

static Progress EchoRecording(JsonValue payload)
{
	return EchoSwitch(payload, "recording");
}

// The host holds both switches.
static Progress EchoSwitch(JsonValue payload, const char[] key)
{
	JsonValue enabled = payload.Get("enabled");
	if (enabled.Kind != Json_Bool)
	{
		return Fail("enabled: must be true or false");
	}
	g_reply.Bool(key, enabled.IsTrue);
	return Progress_Done;
}
