// The complete action: names of commands and cvars by prefix.

#define DEFAULT_COMPLETIONS 50
#define MAX_COMPLETIONS 500
#define NAMES_PER_STEP 128

static int s_unloads;

void Complete_NoteUnload()
{
	s_unloads++;
}

Progress Complete_Run(JsonValue payload)
{
	char prefix[CVAR_NAME_SIZE];
	g_job.count = DEFAULT_COMPLETIONS;
	if (!ReadString(payload, "prefix", prefix, sizeof(prefix)) || !ReadCount(payload, "limit", g_job.count, MAX_COMPLETIONS))
	{
		return Progress_Done;
	}
	g_job.notes = new StringMap();
	g_job.notes.SetString("prefix", prefix);
	g_job.items = new ArrayList(ByteCountToCells(CVAR_NAME_SIZE));
	return Then(FindNames);
}

// The engine's iterator does not survive the removal of entries. So a step ends only on a cvar, which outlives
// the plugin that made it, and the search starts over if that cvar or any plugin has gone since.
static Progress FindNames()
{
	char prefix[CVAR_NAME_SIZE], name[CVAR_NAME_SIZE];
	int length, flags, visited;
	bool isCommand, found;
	g_job.notes.GetString("prefix", prefix, sizeof(prefix), length);
	if (CanContinue())
	{
		found = FindNextConCommand(g_job.iterator, name, sizeof(name), isCommand, flags);
	}
	else
	{
		view_as<ArrayList>(g_job.items).Clear();
		delete g_job.iterator;
		g_job.iterator = FindFirstConCommand(name, sizeof(name), isCommand, flags);
		found = g_job.iterator != null;
	}

	for (; found; found = FindNextConCommand(g_job.iterator, name, sizeof(name), isCommand, flags))
	{
		if (strncmp(name, prefix, length, false) == 0 && !(flags & (FCVAR_HIDDEN | FCVAR_DEVELOPMENTONLY)))
		{
			view_as<ArrayList>(g_job.items).PushString(name);
		}
		if (++visited >= NAMES_PER_STEP && !isCommand)
		{
			g_job.notes.SetString("current", name);
			g_job.notes.SetValue("unloads", s_unloads);
			KeepFirstNames(2 * g_job.count);
			return Progress_More;
		}
	}
	return Then(SortNames);
}

static bool CanContinue()
{
	char current[CVAR_NAME_SIZE];
	int unloads;
	g_job.notes.GetValue("unloads", unloads);
	return g_job.notes.GetString("current", current, sizeof(current)) && unloads == s_unloads && CommandExists(current);
}

// Sorts a list that is longer than slack and cuts it to one past the limit, so that no sort is long.
static void KeepFirstNames(int slack)
{
	ArrayList names = view_as<ArrayList>(g_job.items);
	if (names.Length > slack)
	{
		names.Sort(Sort_Ascending, Sort_String);
		names.Resize(names.Length > g_job.count ? g_job.count + 1 : names.Length);
	}
}

static Progress SortNames()
{
	KeepFirstNames(0);
	g_reply.Bool("truncated", view_as<ArrayList>(g_job.items).Length > g_job.count);
	g_reply.Open("\"names\":[");
	return Then(WriteName);
}

static Progress WriteName()
{
	ArrayList names = view_as<ArrayList>(g_job.items);
	if (g_job.cursor == names.Length || g_job.cursor == g_job.count)
	{
		g_reply.Close("]");
		return Progress_Done;
	}
	char name[CVAR_NAME_SIZE];
	names.GetString(g_job.cursor++, name, sizeof(name));
	g_reply.Open("{");
	g_reply.String("name", name);
	g_reply.Bool("command", FindConVar(name) == null);
	g_reply.Close("}");
	return Progress_More;
}
