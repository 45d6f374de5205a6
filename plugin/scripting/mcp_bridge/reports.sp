// The natives through which other plugins send events. The bridge alone says which plugin it was.

void Reports_Init()
{
	CreateNative("MCPBridge_Print", Native_Print);
	CreateNative("MCPBridge_ReportError", Native_ReportError);
	CreateNative("MCPBridge_EmitEvent", Native_EmitEvent);
}

// Reads a native's argument that must be a plain name, or throws.
bool GetNativeName(int param, char[] name, int maxlength)
{
	GetNativeString(param, name, maxlength);
	if (!IsPlainName(name))
	{
		ThrowNativeError(SP_ERROR_NATIVE, "The name \"%s\" must be 1 to %d letters, digits and underscores", name, MCP_NAME_SIZE - 1);
		return false;
	}
	return true;
}

static any Native_Print(Handle plugin, int params)
{
	EmitText(plugin, "plugin_print", "text");
	return 0;
}

static any Native_ReportError(Handle plugin, int params)
{
	EmitText(plugin, "sm_error", "message");
	return 0;
}

static any Native_EmitEvent(Handle plugin, int params)
{
	char name[2 * MCP_NAME_SIZE];
	if (!GetNativeName(1, name, sizeof(name)))
	{
		return 0;
	}
	if (Events_IsBuiltIn(name))
	{
		return ThrowNativeError(SP_ERROR_NATIVE, "The event name %s belongs to the bridge", name);
	}
	StringMap fields = GetNativeCell(2);
	if (fields && fields.Size > MAX_EVENT_FIELDS)
	{
		return ThrowNativeError(SP_ERROR_NATIVE, "An event can have at most %d fields", MAX_EVENT_FIELDS);
	}

	BeginEvent(plugin);
	if (fields && !WriteFields(fields))
	{
		return ThrowNativeError(SP_ERROR_NATIVE, "A field must be an integer or a string of at most %d bytes, under a key of at most %d",
			MCP_TEXT_SIZE - 1, MCP_NAME_SIZE - 1);
	}
	if (g_event.overflowed)
	{
		return ThrowNativeError(SP_ERROR_NATIVE, "An event's fields must be under %d bytes of JSON", WRITER_SIZE);
	}
	Events_Emit(view_as<int>(plugin), name);
	return 0;
}

static void BeginEvent(Handle plugin)
{
	char file[PLATFORM_MAX_PATH];
	Plugins_GetFile(plugin, file);
	g_event.Reset();
	g_event.String("plugin", file);
}

static void EmitText(Handle plugin, const char[] action, const char[] key)
{
	char text[2 * MCP_TEXT_SIZE];
	GetNativeString(1, text, sizeof(text));
	BeginEvent(plugin);
	if (Utf8_Cut(text, MCP_TEXT_SIZE - 1))
	{
		g_event.Bool("truncated", true);
	}
	g_event.String(key, text);
	Events_Emit(view_as<int>(plugin), action);
}

static bool WriteFields(StringMap fields)
{
	char key[MCP_NAME_SIZE];
	bool written = true;
	StringMapSnapshot keys = fields.Snapshot();
	for (int i = 0; written && i < keys.Length; i++)
	{
		keys.GetKey(i, key, sizeof(key));
		// Go matches keys in any case.
		written = keys.KeyBufferSize(i) <= sizeof(key) && (StrEqual(key, "plugin", false) || g_event.Entry(fields, key));
	}
	delete keys;
	return written;
}
