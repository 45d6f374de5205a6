// Stands in for SourceBans++, on SQLite. It has that plugin's title, library, commands, forward, columns,
// replies and order of events: a command returns at once, and takes effect when the database has answered.

#include <sourcemod>

#pragma semicolon 1
#pragma newdecls required

#define TAG "\x04[SourceBans++]\x01 "
#define IN_FORCE "RemoveType IS NULL AND (length = 0 OR ends > CAST(strftime('%%s') AS INTEGER))"

public Plugin myinfo = {name = "SourceBans++: Main Plugin", version = "1.8.0"};

Database g_db;
GlobalForward g_onBan;
ConVar g_refuses;

public void OnPluginStart()
{
	char error[256];
	g_db = SQLite_UseDatabase("stand-in", error, sizeof(error));
	SQL_FastQuery(g_db, "CREATE TABLE my_admins (aid INTEGER PRIMARY KEY, user TEXT)");
	SQL_FastQuery(g_db, "INSERT INTO my_admins VALUES (0, 'CONSOLE'), (1, 'webadmin')");
	SQL_FastQuery(g_db, "CREATE TABLE my_bans (bid INTEGER PRIMARY KEY, type DEFAULT 0, ip, authid DEFAULT '', name DEFAULT '',"
		... " created DEFAULT 0, ends DEFAULT 0, length DEFAULT 0, reason DEFAULT '', aid DEFAULT 0, RemoveType)");

	LoadTranslations("common.phrases");
	RegPluginLibrary("sourcebans++");
	CreateConVar("sb_version", "1.8.0");
	g_onBan = new GlobalForward("SBPP_OnBanPlayer", ET_Ignore, Param_Cell, Param_Cell, Param_Cell, Param_String);
	RegServerCmd("sm_ban", Ban);
	RegServerCmd("sm_addban", AddBan);
	RegServerCmd("sm_unban", Unban);

	// For the tests alone: the settings that forbid commands, and what the website does to the database.
	g_refuses = CreateConVar("stand_in_refuses", "0");
	RegServerCmd("stand_in_sql", RunSql);
}

Action RunSql(int args)
{
	char query[512];
	GetCmdArg(1, query, sizeof(query));
	SQL_LockDatabase(g_db);
	PrintToServer(SQL_FastQuery(g_db, query) ? "done" : "failed");
	SQL_UnlockDatabase(g_db);
	return Plugin_Handled;
}

bool Refused(const char[] reply)
{
	if (g_refuses.BoolValue)
	{
		PrintToServer(TAG ... "%s", reply);
	}
	return g_refuses.BoolValue;
}

DataPack Remember(const char[] id, int minutes = 0, int userid = 0)
{
	DataPack pack = new DataPack();
	pack.WriteString(id);
	pack.WriteCell(minutes);
	pack.WriteCell(userid);
	pack.Reset();
	return pack;
}

void Insert(const char[] id, const char[] name, int minutes, const char[] reason, int userid)
{
	char query[1024];
	g_db.Format(query, sizeof(query), "INSERT INTO my_bans (authid, name, created, ends, length, reason) SELECT '%s', '%s', %d, %d, %d, '%s'"
		... " WHERE %d OR NOT EXISTS (SELECT 1 FROM my_bans WHERE authid = '%s' AND " ... IN_FORCE ... ")",
		id, name, GetTime(), GetTime() + minutes * 60, minutes * 60, reason, userid, id);
	g_db.Query(userid ? Banned : Added, query, Remember(id, minutes, userid));
}

Action Ban(int args)
{
	char target[32], reason[128], id[32], name[64];
	GetCmdArg(1, target, sizeof(target));
	GetCmdArg(3, reason, sizeof(reason));
	int client = FindTarget(0, target, true), minutes = GetCmdArgInt(2);
	if (client < 0 || Refused("This player has not been verified. Please wait thirty seconds before retrying."))
	{
		return Plugin_Handled;
	}
	GetClientAuthId(client, AuthId_Steam2, id, sizeof(id));
	GetClientName(client, name, sizeof(name));
	Insert(id, name, minutes, reason, GetClientUserId(client));
	Call_StartForward(g_onBan);
	Call_PushCell(0);
	Call_PushCell(client);
	Call_PushCell(minutes);
	Call_PushString(reason);
	Call_Finish();
	return Plugin_Handled;
}

void Banned(Database db, DBResultSet result, const char[] error, DataPack pack)
{
	char id[32];
	pack.ReadString(id, sizeof(id));
	int minutes = pack.ReadCell();
	int client = GetClientOfUserId(pack.ReadCell());
	delete pack;
	if (result)
	{
		LogAction(0, client, "\"%L\" banned \"%L\" (minutes: %d)", 0, client, minutes);
	}
	else
	{
		ServerCommand("banid 5 %s", id);
	}
	KickClient(client, "You have been banned by this server");
}

// The reason is the rest of the line, with any quotes.
Action AddBan(int args)
{
	char line[256], minutes[16], id[32];
	GetCmdArgString(line, sizeof(line));
	int at = BreakString(line, minutes, sizeof(minutes));
	at += BreakString(line[at], id, sizeof(id));
	if (!Refused("You can not add a ban from in the server, access the website to add a ban."))
	{
		Insert(id, "", StringToInt(minutes), line[at], 0);
	}
	return Plugin_Handled;
}

void Added(Database db, DBResultSet result, const char[] error, DataPack pack)
{
	Report(result, pack, "added ban");
}

// It lifts one ban, of an id that is spelt exactly so.
Action Unban(int args)
{
	char line[256], id[32], query[512];
	GetCmdArgString(line, sizeof(line));
	BreakString(line, id, sizeof(id));
	if (!Refused("You can not unban from in the server, access the website to unban."))
	{
		g_db.Format(query, sizeof(query), "UPDATE my_bans SET RemoveType = 'U' WHERE bid = (SELECT bid FROM my_bans WHERE authid = '%s' AND " ... IN_FORCE ... ")", id);
		g_db.Query(Lifted, query, Remember(id));
	}
	return Plugin_Handled;
}

void Lifted(Database db, DBResultSet result, const char[] error, DataPack pack)
{
	Report(result, pack, "removed ban");
}

void Report(DBResultSet result, DataPack pack, const char[] deed)
{
	char id[32];
	pack.ReadString(id, sizeof(id));
	delete pack;
	if (result && result.AffectedRows > 0)
	{
		LogAction(0, -1, "\"%L\" %s (ID/IP: %s)", 0, deed, id);
	}
}
