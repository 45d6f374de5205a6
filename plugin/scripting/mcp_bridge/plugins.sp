// Finding a plugin by its file, and the plugins action.

#define UNLOAD_SECONDS 2.0

// Long enough for our reply to leave first.
#define SELF_UNLOAD_SECONDS 0.1

enum struct PluginChange
{
	char file[PLATFORM_MAX_PATH];
	bool reload;
	float deadline;
	Capture capture;
	char fault[32]; // empty if the change happened
}

// Gives the same text on Windows as elsewhere.
void Plugins_GetFile(Handle plugin, char file[PLATFORM_MAX_PATH])
{
	GetPluginFilename(plugin, file, sizeof(file));
	ReplaceString(file, sizeof(file), "\\", "/");
}

// Reads an argument that names a plugin as a file that is safe to quote in a command, or fails the job.
bool Plugins_ReadFile(JsonValue payload, const char[] key, char file[PLATFORM_MAX_PATH])
{
	if (!ReadString(payload, key, file, sizeof(file) - strlen(".smx")))
	{
		return false;
	}
	int length;
	while (file[length] >= ' ' && file[length] != '"' && file[length] != ';')
	{
		length++;
	}
	if (length == 0 || file[length])
	{
		Fail("%s: must be a plugin's file, without quotes, semicolons or control characters", key);
		return false;
	}
	if (length < 4 || !StrEqual(file[length - 4], ".smx"))
	{
		StrCat(file, sizeof(file), ".smx");
	}
	ReplaceString(file, sizeof(file), "\\", "/");
	return true;
}

// FindPluginByFile would miss backslashes, and take a plugin that never started for this one.
Handle Plugins_Find(const char[] wanted)
{
	char file[PLATFORM_MAX_PATH];
	Handle found, iterator = GetPluginIterator();
	while (!found && MorePlugins(iterator))
	{
		Handle plugin = ReadPlugin(iterator);
		if (plugin)
		{
			Plugins_GetFile(plugin, file);
			found = StrEqual(file, wanted) ? plugin : null;
		}
	}
	delete iterator;
	return found;
}

bool Plugins_IsRunning(Handle plugin)
{
	return plugin && GetPluginStatus(plugin) == Plugin_Running;
}

Progress Plugins_Change(JsonValue payload)
{
	PluginChange change;
	char op[16], name[PLATFORM_MAX_PATH];
	if (!Console_CanCapture() || !ReadString(payload, "op", op, sizeof(op)) || !Plugins_ReadFile(payload, "name", change.file))
	{
		return Progress_Done;
	}
	change.reload = StrEqual(op, "reload");
	if (!StrEqual(op, "load") && !StrEqual(op, "unload") && !change.reload)
	{
		return Fail("op: must be load, unload or reload");
	}
	payload.Get("name").ToString(name, sizeof(name));
	g_reply.String("op", op);
	g_reply.String("name", name);

	Progress progress = StrEqual(op, "load") ? Load(change) : Unload(change);
	Job_Keep(change, sizeof(change));
	return progress;
}

static Progress Load(PluginChange change)
{
	RunPluginsCommand("load", change);
	return Conclude(change, Plugins_IsRunning(Plugins_Find(change.file)) ? "" : "is not running");
}

// SourceMod unloads no plugin while another is executing, so it answers with a promise.
static Progress Unload(PluginChange change)
{
	if (Plugins_Find(change.file) == GetMyHandle())
	{
		return ChangeSelf(change.reload);
	}
	RunPluginsCommand("unload", change);
	if (!Console_OutputContains("on the next frame"))
	{
		return Conclude(change, "is not loaded");
	}
	change.deadline = GetEngineTime() + UNLOAD_SECONDS;
	return Then(AwaitUnload, Progress_Wait);
}

static Progress AwaitUnload(PluginChange change)
{
	if (Plugins_Find(change.file))
	{
		return GetEngineTime() < change.deadline ? Progress_Wait : Conclude(change, "is still loaded");
	}
	return change.reload ? Load(change) : Conclude(change, "");
}

static Progress ChangeSelf(bool reload)
{
	CreateTimer(SELF_UNLOAD_SECONDS, OnChangeSelf, reload);
	g_reply.String("output", "");
	g_reply.Bool("truncated", false);
	return Progress_Done;
}

static Action OnChangeSelf(Handle timer, bool reload)
{
	char file[PLATFORM_MAX_PATH];
	Plugins_GetFile(null, file);
	ServerCommand("sm plugins %s \"%s\"", reload ? "reload" : "unload", file);
	return Plugin_Stop;
}

static void RunPluginsCommand(const char[] op, PluginChange change)
{
	char command[MAX_COMMAND + 1];
	FormatEx(command, sizeof(command), "sm plugins %s \"%s\"", op, change.file);
	Console_Capture(command, change.capture);
}

static Progress Conclude(PluginChange change, const char[] fault)
{
	g_reply.Bool("running", Plugins_IsRunning(Plugins_Find(change.file)));
	strcopy(change.fault, sizeof(change.fault), fault);
	return Then(WriteOutcome);
}

static Progress WriteOutcome(PluginChange change)
{
	if (!Console_WriteOutput(change.capture))
	{
		return Progress_More;
	}
	return change.fault[0] ? FailKeepingData("Plugin %s %s", change.file, change.fault) : Progress_Done;
}
