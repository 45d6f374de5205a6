// The socket's two secrets, which are kept in a file and never in a cvar.

#define TOKEN_SIZE 129
#define TOKENS_FILE "data/mcp_bridge.tokens"

char g_pluginToken[TOKEN_SIZE];
char g_serverToken[TOKEN_SIZE];

void Tokens_Read()
{
	g_pluginToken[0] = g_serverToken[0] = '\0';
	char path[PLATFORM_MAX_PATH];
	BuildPath(Path_SM, path, sizeof(path), TOKENS_FILE);
	File file = OpenFile(path, "r");

	char line[2 * TOKEN_SIZE], name[16];
	while (file && file.ReadLine(line, sizeof(line)))
	{
		ReplaceString(line, sizeof(line), "\xEF\xBB\xBF", "");
		TrimString(line);
		int token = BreakString(line, name, sizeof(name));
		if (token > 0 && StrEqual(name, "plugin"))
		{
			strcopy(g_pluginToken, TOKEN_SIZE, line[token]);
		}
		else if (token > 0 && StrEqual(name, "server"))
		{
			strcopy(g_serverToken, TOKEN_SIZE, line[token]);
		}
	}
	delete file;
}
