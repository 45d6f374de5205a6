// The complete action: names of commands and cvars by prefix.

#define DEFAULT_COMPLETIONS 50
#define MAX_COMPLETIONS 500
#define NAMES_PER_STEP 128

enum struct NameSearch
{
	char prefix[CVAR_NAME_SIZE];
	int limit;
	ArrayList names;
	int written;

	// Where the last step left the engine's list, and s_unloads at that time.
	Handle iterator;
	char pausedAt[CVAR_NAME_SIZE];
	int unloads;
}

static int s_unloads;

void Complete_NoteUnload()
{
	s_unloads++;
}

Progress Complete_Run(JsonValue payload)
{
	NameSearch search;
	search.limit = DEFAULT_COMPLETIONS;
	if (!ReadString(payload, "prefix", search.prefix, sizeof(search.prefix)) || !ReadCount(payload, "limit", search.limit, MAX_COMPLETIONS))
	{
		return Progress_Done;
	}
	search.names = Job_Own(new ArrayList(ByteCountToCells(CVAR_NAME_SIZE)));
	Job_Keep(search, sizeof(search));
	return Then(FindNames);
}

// The engine's iterator does not survive the removal of entries. So a step ends only on a cvar, which outlives
// the plugin that made it, and the search starts over if that cvar or any plugin has gone since.
static Progress FindNames(NameSearch search)
{
	char name[CVAR_NAME_SIZE];
	int flags, visited, length = strlen(search.prefix);
	bool isCommand, found;
	if (search.iterator && search.unloads == s_unloads && CommandExists(search.pausedAt))
	{
		found = FindNextConCommand(search.iterator, name, sizeof(name), isCommand, flags);
	}
	else
	{
		search.names.Clear();
		search.iterator = Job_Own(FindFirstConCommand(name, sizeof(name), isCommand, flags));
		found = search.iterator != null;
	}

	for (; found; found = FindNextConCommand(search.iterator, name, sizeof(name), isCommand, flags))
	{
		if (strncmp(name, search.prefix, length, false) == 0 && !(flags & (FCVAR_HIDDEN | FCVAR_DEVELOPMENTONLY)))
		{
			search.names.PushString(name);
		}
		if (++visited >= NAMES_PER_STEP && !isCommand)
		{
			search.pausedAt = name;
			search.unloads = s_unloads;
			KeepFirstNames(search, 2 * search.limit);
			return Progress_More;
		}
	}
	return Then(SortNames);
}

// Sorts a list that is longer than slack and cuts it to one past the limit, so that no sort is long.
static void KeepFirstNames(NameSearch search, int slack)
{
	if (search.names.Length > slack)
	{
		search.names.Sort(Sort_Ascending, Sort_String);
		search.names.Resize(search.names.Length > search.limit ? search.limit + 1 : search.names.Length);
	}
}

static Progress SortNames(NameSearch search)
{
	KeepFirstNames(search, 0);
	g_reply.Bool("truncated", search.names.Length > search.limit);
	g_reply.Open("\"names\":[");
	return Then(WriteName);
}

static Progress WriteName(NameSearch search)
{
	if (search.written == search.names.Length || search.written == search.limit)
	{
		g_reply.Close("]");
		return Progress_Done;
	}
	char name[CVAR_NAME_SIZE];
	search.names.GetString(search.written++, name, sizeof(name));
	g_reply.Open("{");
	g_reply.String("name", name);
	g_reply.Bool("command", FindConVar(name) == null);
	g_reply.Close("}");
	return Progress_More;
}
