// The list_plugins action, and the mcp_bridge_plugins command.

enum struct PluginFacts
{
	char file[PLATFORM_MAX_PATH];
	char name[256];
	char version[64];
	char author[256];
	PluginStatus status;
}

enum struct PluginListing
{
	ArrayList facts;
	int written;
}

void PluginsList_Init()
{
	RegServerCmd("mcp_bridge_plugins", OnPlugins, "Used by sourcemod-mcp: describes each running plugin");
}

// Prints what `sm plugins info` would, which takes a command for each plugin.
static Action OnPlugins(int args)
{
	int number;
	Handle iterator = GetPluginIterator();
	while (MorePlugins(iterator))
	{
		number++;
		Handle plugin = ReadPlugin(iterator);
		if (plugin && GetPluginStatus(plugin) == Plugin_Running)
		{
			PluginFacts facts;
			ReadFacts(plugin, facts);
			PrintToServer("[MCP] Plugin %d\n  Filename: %s\n  Title: %s\n  Author: %s\n  Version: %s\n  Status: running",
				number, facts.file, facts.name, facts.author, facts.version);
		}
	}
	delete iterator;
	return Plugin_Handled;
}

static void ReadFacts(Handle plugin, PluginFacts facts)
{
	Plugins_GetFile(plugin, facts.file);
	GetPluginInfo(plugin, PlInfo_Name, facts.name, sizeof(facts.name));
	GetPluginInfo(plugin, PlInfo_Version, facts.version, sizeof(facts.version));
	GetPluginInfo(plugin, PlInfo_Author, facts.author, sizeof(facts.author));
	facts.status = GetPluginStatus(plugin);
}

// Copies the facts at once, because a plugin's handle may not last until a later step.
Progress Plugins_List(JsonValue payload)
{
	PluginListing listing;
	listing.facts = Job_Own(new ArrayList(sizeof(PluginFacts)));
	Job_Keep(listing, sizeof(listing));
	Handle iterator = GetPluginIterator();
	while (MorePlugins(iterator))
	{
		Handle plugin = ReadPlugin(iterator);
		if (plugin)
		{
			PluginFacts facts;
			ReadFacts(plugin, facts);
			listing.facts.PushArray(facts);
		}
	}
	delete iterator;
	g_reply.Open("\"plugins\":[");
	return Then(WritePlugin);
}

static Progress WritePlugin(PluginListing listing)
{
	static const char statuses[][] = {"running", "paused", "error"};
	if (listing.written == listing.facts.Length)
	{
		g_reply.Close("]");
		return Progress_Done;
	}
	PluginFacts facts;
	listing.facts.GetArray(listing.written++, facts);
	g_reply.Open("{");
	g_reply.String("file", facts.file);
	g_reply.String("name", facts.name);
	g_reply.String("version", facts.version);
	g_reply.String("author", facts.author);
	g_reply.String("status", facts.status <= Plugin_Error ? statuses[facts.status] : "failed");
	g_reply.Close("}");
	return Progress_More;
}
