// The hook_event action: any game event, for a while, with the fields that the host names.

#define MAX_HOOKS 64
#define MAX_EVENT_FIELDS 16
#define DEFAULT_HOOK_SECONDS 600
#define MAX_HOOK_SECONDS 86400

enum FieldType
{
	Field_String,
	Field_Int,
	Field_Float,
	Field_Bool,
	Field_Player
}

static const char s_typeNames[][] = {"string", "int", "float", "bool", "player"};

enum struct HookedField
{
	char name[MCP_NAME_SIZE];
	FieldType type;
}

enum struct HookedEvent
{
	char name[MCP_NAME_SIZE];
	int expires;
	ArrayList fields;
}

static ArrayList s_hooks;

void Hooks_Init()
{
	s_hooks = new ArrayList(sizeof(HookedEvent));
}

Progress Hooks_Add(JsonValue payload)
{
	char name[MCP_NAME_SIZE];
	int seconds = DEFAULT_HOOK_SECONDS;
	if (!ReadString(payload, "name", name, sizeof(name)) || !ReadCount(payload, "seconds", seconds, MAX_HOOK_SECONDS))
	{
		return Progress_Done;
	}
	// The engine ignores case in event names, and SourceMod does not.
	if (!IsPlainName(name) || HasUpperCase(name))
	{
		return Fail("name: must be lower-case letters, digits and underscores");
	}

	RemoveExpired();
	HookedEvent hook;
	bool known = Find(name, hook);
	ArrayList fields = known ? hook.fields.Clone() : new ArrayList(sizeof(HookedField));
	if (!ReadFields(payload.Get("fields"), fields) || !known && !Install(name))
	{
		delete fields;
		return Progress_Done;
	}

	delete hook.fields;
	hook.name = name;
	hook.fields = fields;
	if (hook.expires < GetTime() + seconds)
	{
		hook.expires = GetTime() + seconds;
	}
	s_hooks.SetArray(known ? s_hooks.FindString(name) : s_hooks.Push(0), hook);
	Describe(hook);
	return Progress_Done;
}

// Adds to g_event the wanted fields that it does not have yet.
void Hooks_WriteFields(const char[] name, Event event)
{
	HookedEvent hook;
	if (!Find(name, hook) || hook.expires < GetTime())
	{
		return;
	}
	HookedField field;
	char key[MCP_NAME_SIZE + 4];
	for (int i = 0; i < hook.fields.Length; i++)
	{
		hook.fields.GetArray(i, field);
		FormatEx(key, sizeof(key), "\"%s\":", field.name);
		if (StrContains(g_event.text, key) < 0)
		{
			WriteField(field, event);
		}
		if (field.type == Field_Player)
		{
			FormatEx(key, sizeof(key), "%s_", field.name);
			Events_WriteIdentity(key, event.GetInt(field.name));
		}
	}
}

static void WriteField(const HookedField field, Event event)
{
	switch (field.type)
	{
		case Field_String: Events_CopyString(field.name, event, field.name);
		case Field_Float: g_event.Float(field.name, event.GetFloat(field.name));
		case Field_Bool: g_event.Bool(field.name, event.GetBool(field.name));
		// Not a case with two values, on which the 64-bit JIT of SourceMod 1.13 jumps astray.
		default: g_event.Int(field.name, event.GetInt(field.name));
	}
}

static void OnHookedEvent(Event event, const char[] name, bool dontBroadcast)
{
	HookedEvent hook;
	if (Find(name, hook) && hook.expires >= GetTime())
	{
		Events_BeginFromGame();
		Events_EmitFromGame(name, event);
	}
}

static bool Find(const char[] name, HookedEvent hook)
{
	int index = s_hooks.FindString(name);
	return index >= 0 && s_hooks.GetArray(index, hook) > 0;
}

static bool HasUpperCase(const char[] name)
{
	int at;
	while (name[at] && !IsCharUpper(name[at]))
	{
		at++;
	}
	return name[at] != '\0';
}

static bool Install(const char[] name)
{
	if (s_hooks.Length == MAX_HOOKS)
	{
		Fail("At most %d game events can be hooked at a time", MAX_HOOKS);
		return false;
	}
	if (!Events_IsBuiltIn(name) && !HookEventEx(name, OnHookedEvent))
	{
		Fail("This game has no event named %s", name);
		return false;
	}
	return true;
}

static void RemoveExpired()
{
	HookedEvent hook;
	for (int i = s_hooks.Length - 1; i >= 0; i--)
	{
		s_hooks.GetArray(i, hook);
		if (hook.expires < GetTime())
		{
			if (!Events_IsBuiltIn(hook.name))
			{
				UnhookEvent(hook.name, OnHookedEvent);
			}
			delete hook.fields;
			s_hooks.Erase(i);
		}
	}
}

static bool ReadFields(JsonValue wanted, ArrayList fields)
{
	if (wanted.Present && wanted.Kind != Json_Object)
	{
		Fail("fields: must be an object that maps each field to its type");
		return false;
	}
	HookedField field;
	for (JsonValue key = wanted.FirstKey; key.Present; key = key.NextKey)
	{
		if (!ReadField(key, field))
		{
			return false;
		}
		int index = fields.FindString(field.name);
		fields.SetArray(index < 0 ? fields.Push(0) : index, field);
		if (fields.Length > MAX_EVENT_FIELDS)
		{
			Fail("fields: at most %d can be read from one event", MAX_EVENT_FIELDS);
			return false;
		}
	}
	return true;
}

static bool ReadField(JsonValue key, HookedField field)
{
	if (!key.ToString(field.name, sizeof(field.name)) || !IsPlainName(field.name))
	{
		Fail("fields: a name must be up to %d letters, digits and underscores", MCP_NAME_SIZE - 1);
		return false;
	}
	if (StrEqual(field.name, "address", false) || StrEqual(field.name, "ip", false))
	{
		Fail("fields.%s: events never hold a player's address", field.name);
		return false;
	}

	char type[16];
	bool named = key.Value.ToString(type, sizeof(type));
	for (int i = 0; named && i < sizeof(s_typeNames); i++)
	{
		if (StrEqual(type, s_typeNames[i]))
		{
			field.type = view_as<FieldType>(i);
			return true;
		}
	}
	Fail("fields.%s: must be string, int, float, bool or player", field.name);
	return false;
}

static void Describe(const HookedEvent hook)
{
	g_reply.String("name", hook.name);
	g_reply.Open("\"fields\":{");
	HookedField field;
	for (int i = 0; i < hook.fields.Length; i++)
	{
		hook.fields.GetArray(i, field);
		g_reply.String(field.name, s_typeNames[field.type]);
	}
	g_reply.Close("}");
}
