#include <sourcemod>

#pragma semicolon 1
#pragma newdecls required

public Plugin myinfo =
{
	name = "Welcome",
	description = "Greets each player who joins",
	version = "1.0.0"
};

ConVar g_Greeting;

public void OnPluginStart()
{
	g_Greeting = CreateConVar("welcome_greeting", "Welcome", "What joining players are told.");
}

public void OnClientPutInServer(int client)
{
	if (IsFakeClient(client))
	{
		return;
	}

	char greeting[128];
	g_Greeting.GetString(greeting, sizeof(greeting));
	PrintToChat(client, "%s, %N!", greeting, client);
	PrintToServer("[Welcome] Greeted %N.", client);
}
