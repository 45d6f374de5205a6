// State that other plugins expose, and the dump_plugin_state action.

#define MAX_STATE_KEYS 1024
#define ELLIPSIS "..."

enum struct PluginState
{
	Handle plugin;
	StringMap values;
}

static ArrayList s_states;

void State_Init()
{
	s_states = new ArrayList(sizeof(PluginState));
	CreateNative("MCPBridge_SetState", Native_SetState);
	CreateNative("MCPBridge_RemoveState", Native_RemoveState);
}

void State_Forget(Handle plugin)
{
	int index = s_states.FindValue(plugin, PluginState::plugin);
	if (index >= 0)
	{
		CloseHandle(s_states.Get(index, PluginState::values));
		s_states.Erase(index);
	}
}

Progress State_Dump(JsonValue payload)
{
	char file[PLATFORM_MAX_PATH], key[MCP_NAME_SIZE], value[MCP_TEXT_SIZE];
	if (!Plugins_ReadFile(payload, "plugin", file) || payload.Get("key").Present && !ReadString(payload, "key", key, sizeof(key)))
	{
		return Progress_Done;
	}
	Handle plugin = Plugins_Find(file);
	if (!Plugins_IsRunning(plugin))
	{
		return Fail("Plugin %s is not running", file);
	}
	if (!Refresh(plugin))
	{
		return Fail("Plugin %s threw an exception in MCP_OnDumpState", file);
	}
	StringMap values = ValuesOf(plugin);
	if (!values)
	{
		return Fail("Plugin %s exposes no state; it would have to include <mcp_bridge> and call MCP_SetState", file);
	}

	if (!key[0])
	{
		return ReplyWithEntries(Job_Own(values.Clone()));
	}
	if (!values.GetString(key, value, sizeof(value)))
	{
		return Fail("Plugin %s exposes no key %s", file, key);
	}
	g_reply.Entry(values, key);
	return Progress_Done;
}

static bool Refresh(Handle plugin)
{
	Function callback = GetFunctionByName(plugin, "MCP_OnDumpState");
	if (callback == INVALID_FUNCTION)
	{
		return true;
	}
	Budget_Pause();
	Call_StartFunction(plugin, callback);
	int error = Call_Finish();
	Budget_Resume();
	return error == SP_ERROR_NONE;
}

static StringMap ValuesOf(Handle plugin)
{
	int index = s_states.FindValue(plugin, PluginState::plugin);
	return index < 0 ? null : view_as<StringMap>(s_states.Get(index, PluginState::values));
}

static any Native_SetState(Handle plugin, int params)
{
	char key[2 * MCP_NAME_SIZE], value[2 * MCP_TEXT_SIZE];
	GetNativeString(1, key, sizeof(key));
	GetNativeString(2, value, sizeof(value));
	if (!key[0] || strlen(key) >= MCP_NAME_SIZE)
	{
		return ThrowNativeError(SP_ERROR_NATIVE, "A key must be 1 to %d bytes long", MCP_NAME_SIZE - 1);
	}
	if (strlen(value) >= MCP_TEXT_SIZE)
	{
		Utf8_Cut(value, MCP_TEXT_SIZE - 1 - strlen(ELLIPSIS));
		StrCat(value, sizeof(value), ELLIPSIS);
	}

	PluginState exposed;
	exposed.plugin = plugin;
	exposed.values = ValuesOf(plugin);
	if (!exposed.values)
	{
		exposed.values = new StringMap();
		s_states.PushArray(exposed);
	}
	if (exposed.values.Size == MAX_STATE_KEYS && !exposed.values.ContainsKey(key))
	{
		return ThrowNativeError(SP_ERROR_NATIVE, "A plugin can expose at most %d keys", MAX_STATE_KEYS);
	}
	exposed.values.SetString(key, value);
	return 0;
}

static any Native_RemoveState(Handle plugin, int params)
{
	char key[2 * MCP_NAME_SIZE];
	GetNativeString(1, key, sizeof(key));
	StringMap values = ValuesOf(plugin);
	if (values)
	{
		values.Remove(key);
	}
	return 0;
}
