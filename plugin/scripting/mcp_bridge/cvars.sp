// The cvar_info action.

#define CVAR_NAME_SIZE 128
#define CVAR_TEXT_SIZE 2048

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
