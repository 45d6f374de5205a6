// Finding a plugin by its file, and the plugins action.

#define UNLOAD_SECONDS 2.0

// Long enough for our reply to leave first.
#define SELF_UNLOAD_SECONDS 0.1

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
	char op[16], name[PLATFORM_MAX_PATH], file[PLATFORM_MAX_PATH];
	if (!Console_CanCapture() || !ReadString(payload, "op", op, sizeof(op)) || !Plugins_ReadFile(payload, "name", file))
	{
		return Progress_Done;
	}
	if (!StrEqual(op, "load") && !StrEqual(op, "unload") && !StrEqual(op, "reload"))
	{
		return Fail("op: must be load, unload or reload");
	}
	payload.Get("name").ToString(name, sizeof(name));
	g_reply.String("op", op);
	g_reply.String("name", name);

	g_job.notes = new StringMap();
	g_job.notes.SetString("file", file);
	g_job.notes.SetValue("reload", StrEqual(op, "reload"));
	if (StrEqual(op, "load"))
	{
		return Load();
	}
	return Plugins_Find(file) == GetMyHandle() ? ChangeSelf(StrEqual(op, "reload")) : Unload();
}

static Progress Load()
{
	RunPluginsCommand("load");
	return Conclude(Plugins_IsRunning(FindSubject()), "is not running");
}

// SourceMod unloads no plugin while another is executing, so it answers with a promise.
static Progress Unload()
{
	RunPluginsCommand("unload");
	if (!Console_OutputContains("on the next frame"))
	{
		return Conclude(false, "is not loaded");
	}
	g_job.deadline = GetEngineTime() + UNLOAD_SECONDS;
	return Then(AwaitUnload, Progress_Wait);
}

static Progress AwaitUnload()
{
	if (FindSubject())
	{
		return GetEngineTime() < g_job.deadline ? Progress_Wait : Conclude(false, "is still loaded");
	}
	bool reload;
	g_job.notes.GetValue("reload", reload);
	return reload ? Load() : Conclude(true, "");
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

static void RunPluginsCommand(const char[] op)
{
	char command[MAX_COMMAND + 1];
	g_job.notes.GetString("file", command, sizeof(command));
	Format(command, sizeof(command), "sm plugins %s \"%s\"", op, command);
	Console_Capture(command);
}

static Handle FindSubject()
{
	char file[PLATFORM_MAX_PATH];
	g_job.notes.GetString("file", file, sizeof(file));
	return Plugins_Find(file);
}

static Progress Conclude(bool happened, const char[] otherwise)
{
	g_reply.Bool("running", Plugins_IsRunning(FindSubject()));
	g_job.notes.SetString("fault", happened ? "" : otherwise);
	return Then(WriteOutcome);
}

static Progress WriteOutcome()
{
	if (!Console_WriteOutput())
	{
		return Progress_More;
	}
	char file[PLATFORM_MAX_PATH], fault[32];
	g_job.notes.GetString("file", file, sizeof(file));
	g_job.notes.GetString("fault", fault, sizeof(fault));
	return fault[0] ? FailKeepingData("Plugin %s %s", file, fault) : Progress_Done;
}
