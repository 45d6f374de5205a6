// The cvar_info and complete actions.

#define CVAR_NAME_SIZE 128
#define CVAR_TEXT_SIZE 2048
#define DEFAULT_COMPLETIONS 50
#define MAX_COMPLETIONS 500

// By bit, for the bits that mean the same in every engine.
static const char s_flagNames[][] =
{
	"unregistered", "developmentonly", "gamedll", "clientdll", "hidden", "protected", "sponly", "archive", "notify",
	"userinfo", "printableonly", "unlogged", "never_as_string", "replicated", "cheat", "", "demo", "dontrecord"
};

Progress Cvars_Describe(JsonValue payload)
{
	char name[CVAR_NAME_SIZE], text[CVAR_TEXT_SIZE];
	if (!ReadString(payload, "name", name, sizeof(name)))
	{
		return Progress_Done;
	}
	ConVar cvar = FindConVar(name);
	if (!cvar)
	{
		return Fail(CommandExists(name) ? "%s is a command, not a cvar" : "There is no cvar named %s", name);
	}

	cvar.GetName(name, sizeof(name));
	g_reply.String("name", name);
	GetValue(cvar, text, sizeof(text));
	g_reply.String("value", text);
	cvar.GetDefault(text, sizeof(text));
	g_reply.String("default", text);
	WriteBound("min", cvar, ConVarBound_Lower);
	WriteBound("max", cvar, ConVarBound_Upper);
	WriteFlags(cvar.Flags);
	cvar.GetDescription(text, sizeof(text));
	g_reply.String("description", text);
	if (cvar.Plugin)
	{
		char file[PLATFORM_MAX_PATH];
		Plugins_GetFile(cvar.Plugin, file);
		g_reply.String("plugin", file);
	}
	return Progress_Done;
}

static void GetValue(ConVar cvar, char[] value, int maxlength)
{
	// The engine gives the flag's name as the text of such a cvar.
	if (!(cvar.Flags & FCVAR_NEVER_AS_STRING))
	{
		cvar.GetString(value, maxlength);
	}
	else if (float(cvar.IntValue) == cvar.FloatValue)
	{
		IntToString(cvar.IntValue, value, maxlength);
	}
	else
	{
		FloatToString(cvar.FloatValue, value, maxlength);
	}
}

static void WriteBound(const char[] key, ConVar cvar, ConVarBounds side)
{
	float bound;
	if (cvar.GetBounds(side, bound))
	{
		g_reply.Float(key, bound);
	}
}

static void WriteFlags(int flags)
{
	g_reply.Open("\"flags\":[");
	for (int bit = 0; bit < sizeof(s_flagNames); bit++)
	{
		if (flags & 1 << bit && s_flagNames[bit][0])
		{
			g_reply.Members("\"%s\"", s_flagNames[bit]);
		}
	}
	g_reply.Close("]");
}

Progress Cvars_Complete(JsonValue payload)
{
	char prefix[CVAR_NAME_SIZE];
	g_job.count = DEFAULT_COMPLETIONS;
	if (!ReadString(payload, "prefix", prefix, sizeof(prefix)) || !ReadCount(payload, "limit", g_job.count, MAX_COMPLETIONS))
	{
		return Progress_Done;
	}
	g_job.notes = new StringMap();
	g_job.notes.SetString("prefix", prefix);

	// The search is one long step, so on a busy socket it waits for a new frame.
	return Then(FindNames, g_job.overRcon || Budget_Remains(0.25) ? Progress_More : Progress_Wait);
}

// The engine's iterator would dangle if a command went away, so it is never kept between steps.
static Progress FindNames()
{
	char prefix[CVAR_NAME_SIZE], name[CVAR_NAME_SIZE];
	int length, flags;
	bool isCommand;
	g_job.notes.GetString("prefix", prefix, sizeof(prefix), length);
	ArrayList names = new ArrayList(ByteCountToCells(sizeof(name)));
	g_job.items = names;

	Handle iterator = FindFirstConCommand(name, sizeof(name), isCommand, flags);
	for (bool found = iterator != null; found; found = FindNextConCommand(iterator, name, sizeof(name), isCommand, flags))
	{
		if (strncmp(name, prefix, length, false) == 0 && !(flags & (FCVAR_HIDDEN | FCVAR_DEVELOPMENTONLY)))
		{
			names.PushString(name);
		}
	}
	delete iterator;
	return Then(SortNames);
}

static Progress SortNames()
{
	ArrayList names = view_as<ArrayList>(g_job.items);
	names.Sort(Sort_Ascending, Sort_String);
	g_reply.Bool("truncated", names.Length > g_job.count);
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
