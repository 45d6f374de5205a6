// The player_moderated event: what admins and plugins do to players through SourceMod.

// The verbs that SourceMod's stock plugins log, and the kind of each.
static const char s_verbs[][][] =
{
	{"kicked", "kick"}, {"muted", "mute"}, {"unmuted", "unmute"}, {"gagged", "gag"}, {"ungagged", "ungag"},
	{"silenced", "silence"}, {"unsilenced", "unsilence"}
};

public Action OnBanClient(int client, int minutes, int flags, const char[] reason, const char[] kickMessage, const char[] command, any admin)
{
	// SourceBans++ has told of its ban already. This one only covers the minutes until its database has it.
	if (StrEqual(command, "sm_ban") && LibraryExists(SOURCEBANS_LIBRARY))
	{
		return Plugin_Continue;
	}
	BeginSanction("ban", admin);
	Events_WriteIdentity("", GetClientUserId(client));
	if (flags & BANFLAG_IP)
	{
		char address[64];
		GetClientIP(client, address, sizeof(address));
		g_event.String("address", address);
	}
	EmitBan("engine", minutes, reason);
	return Plugin_Continue;
}

public Action OnBanIdentity(const char[] identity, int minutes, int flags, const char[] reason, const char[] command, any admin)
{
	BeginSanction("ban", admin);
	g_event.String(flags & BANFLAG_IP ? "address" : "steamid", identity);
	EmitBan("engine", minutes, reason);
	return Plugin_Continue;
}

public Action OnRemoveBan(const char[] identity, int flags, const char[] command, any admin)
{
	BeginSanction("unban", admin);
	g_event.String(flags & BANFLAG_IP ? "address" : "steamid", identity);
	EmitSanction();
	return Plugin_Continue;
}

// SourceBans++ calls this. Without a reason it has only opened its menu of reasons, and calls again.
public void SBPP_OnBanPlayer(int admin, int client, int minutes, const char[] reason)
{
	if (reason[0] && IsPlayer(client))
	{
		BeginSanction("ban", admin);
		Events_WriteIdentity("", GetClientUserId(client));
		EmitBan("sourcebans", minutes, reason);
	}
}

// A kick or a gag has no forward that names the admin, but each is logged as `"ADMIN" VERB "PLAYER" (reason "...")`.
public Action OnLogAction(Handle source, Identity identity, int admin, int client, const char[] message)
{
	if (!IsPlayer(client) || admin != 0 && !IsPlayer(admin))
	{
		return Plugin_Continue;
	}
	char start[2 * MAX_NAME_LENGTH + 128];
	for (int i = 0; i < sizeof(s_verbs); i++)
	{
		int length = FormatEx(start, sizeof(start), "\"%L\" %s \"%L\"", admin, s_verbs[i][0], client);
		if (strncmp(message, start, length) == 0)
		{
			BeginSanction(s_verbs[i][1], admin);
			Events_WriteIdentity("", GetClientUserId(client));
			WriteLoggedReason(message[length]);
			EmitSanction();
			break;
		}
	}
	return Plugin_Continue;
}

static void WriteLoggedReason(const char[] rest)
{
	static const char opening[] = " (reason \"";
	char reason[MCP_TEXT_SIZE];
	if (strncmp(rest, opening, sizeof(opening) - 1) != 0)
	{
		return;
	}
	strcopy(reason, sizeof(reason), rest[sizeof(opening) - 1]);
	int end = FindCharInString(reason, '"', true);
	if (end >= 0)
	{
		reason[end] = '\0';
	}
	g_event.String("reason", reason);
}

static bool IsPlayer(int client)
{
	return 0 < client <= MaxClients && IsClientConnected(client);
}

// Anything but a player is the console, or a plugin acting by itself.
static void BeginSanction(const char[] kind, int admin)
{
	Events_BeginFromGame();
	g_event.String("kind", kind);
	if (IsPlayer(admin))
	{
		Events_WriteIdentity("admin_", GetClientUserId(admin));
	}
}

static void EmitBan(const char[] keeper, int minutes, const char[] reason)
{
	char cut[2 * MCP_TEXT_SIZE];
	strcopy(cut, sizeof(cut), reason);
	Utf8_Cut(cut, MCP_TEXT_SIZE - 1);
	g_event.String("keeper", keeper);
	g_event.Int("minutes", minutes);
	g_event.String("reason", cut);
	EmitSanction();
}

static void EmitSanction()
{
	Events_EmitFromGame("player_moderated", null);
}
