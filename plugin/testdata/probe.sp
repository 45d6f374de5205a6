// Uses the bridge's API on command, for the bridge's tests.

#include <sourcemod>
#include <mcp_bridge>

#pragma semicolon 1
#pragma newdecls required

public Plugin myinfo = {name = "Probe \"é\"", author = "tests", version = "2.5"};

int g_dumps;
int g_deathsPerFrame;
int g_victim;

public void OnPluginStart()
{
	CreateConVar("probe_speed", "1.5", "How \"fast\"", FCVAR_NOTIFY, true, -0.5, true, 10.0);
	RegServerCmd("probe_repeat", OnRepeat, "COUNT BYTE...: prints COUNT lines of those bytes");
	RegServerCmd("probe_later", OnLater, "Prints from a timer");
	RegServerCmd("probe_long", OnLong, "Prints and exposes more text than fits");
	RegServerCmd("probe_error", OnError, "Reports an error");
	RegServerCmd("probe_emit", OnEmit, "NAME FIELDS: emits an event with that many extra fields");
	RegServerCmd("probe_flood", OnFlood, "COUNT [FIELDS]: emits that many events, with fields of 1,000 bytes");
	RegServerCmd("probe_state", OnState, "COUNT: exposes that many keys, and removes the first");
	RegServerCmd("probe_register", OnRegister, "NAME: registers a scenario");
	RegServerCmd("probe_cvars", OnCvars, "COUNT: makes that many cvars");
	RegServerCmd("probe_deaths", OnDeaths, "COUNT USERID: fires that many player_death events in each frame");
	PrintToServer("probe started");
}

public void OnLibraryAdded(const char[] name)
{
	if (StrEqual(name, MCP_LIBRARY))
	{
		MCP_RegisterScenario("echo", Echo);
	}
}

public void MCP_OnDumpState()
{
	MCP_SetState("dumps", "%d", ++g_dumps);
}

bool Echo(StringMap params, StringMap result, char[] error, int maxlength)
{
	char key[MCP_NAME_SIZE], value[MCP_TEXT_SIZE];
	if (params.ContainsKey("throw"))
	{
		ThrowError("as asked");
	}
	if (params.GetString("fail", error, maxlength))
	{
		return false;
	}
	StringMapSnapshot keys = params.Snapshot();
	for (int i = 0; i < keys.Length; i++)
	{
		keys.GetKey(i, key, sizeof(key));
		params.GetString(key, value, sizeof(value));
		result.SetString(key, value);
	}
	delete keys;
	return true;
}

Action OnRepeat(int args)
{
	char bytes[64], line[1000];
	for (int i = 2; i <= args; i++)
	{
		bytes[i - 2] = GetCmdArgInt(i);
	}
	for (int i = 0; i < 100; i++)
	{
		StrCat(line, sizeof(line), bytes);
	}
	for (int i = GetCmdArgInt(1); i > 0; i--)
	{
		PrintToServer("%s", line);
	}
	return Plugin_Handled;
}

Action OnLater(int args)
{
	CreateTimer(0.1, OnTimer);
	return Plugin_Handled;
}

Action OnTimer(Handle timer)
{
	MCP_Print("%d%% from a timer: %s", 100, "%s");
	PrintToServer("probe timer ran");
	return Plugin_Stop;
}

Action OnLong(int args)
{
	char text[3000];
	for (int i = 0; i < 1400; i++)
	{
		StrCat(text, sizeof(text), "é");
	}
	MCP_Print("%s", text);
	MCP_SetState("long", "%s", text);
	return Plugin_Handled;
}

Action OnError(int args)
{
	MCP_ReportError("no %s", "database");
	return Plugin_Handled;
}

Action OnEmit(int args)
{
	char name[128], key[8];
	GetCmdArg(1, name, sizeof(name));
	StringMap fields = new StringMap();
	fields.SetString("plugin", "basebans.smx");
	fields.SetString("a \"key\"", "x\",\"userid\":1");
	for (int i = GetCmdArgInt(2); i > 0; i--)
	{
		FormatEx(key, sizeof(key), "n%d", i);
		fields.SetValue(key, -i);
	}
	MCP_EmitEvent(name, fields);
	delete fields;
	return Plugin_Handled;
}

Action OnFlood(int args)
{
	char key[8], text[1001];
	FormatEx(text, sizeof(text), "%01000d", 0);
	StringMap fields = new StringMap();
	for (int i = GetCmdArgInt(2); i > 0; i--)
	{
		IntToString(i, key, sizeof(key));
		fields.SetString(key, text);
	}
	for (int i = GetCmdArgInt(1); i > 0; i--)
	{
		MCP_EmitEvent("noise", fields);
	}
	delete fields;
	return Plugin_Handled;
}

Action OnState(int args)
{
	char key[16];
	for (int i = 0; i < GetCmdArgInt(1); i++)
	{
		FormatEx(key, sizeof(key), "key%d", i);
		MCP_SetState(key, "value é %d", i);
	}
	MCP_RemoveState("key0");
	return Plugin_Handled;
}

Action OnRegister(int args)
{
	char name[MCP_NAME_SIZE];
	GetCmdArg(1, name, sizeof(name));
	MCP_RegisterScenario(name, Echo);
	return Plugin_Handled;
}

Action OnCvars(int args)
{
	char name[32];
	for (int i = 0; i < GetCmdArgInt(1); i++)
	{
		FormatEx(name, sizeof(name), "many_%04d", i);
		CreateConVar(name, "0");
	}
	return Plugin_Handled;
}

Action OnDeaths(int args)
{
	g_deathsPerFrame = GetCmdArgInt(1);
	g_victim = GetCmdArgInt(2);
	return Plugin_Handled;
}

public void OnGameFrame()
{
	for (int i = 0; i < g_deathsPerFrame; i++)
	{
		Event death = CreateEvent("player_death", true);
		death.SetInt("userid", g_victim);
		death.SetInt("attacker", g_victim);
		death.Fire();
	}
}
