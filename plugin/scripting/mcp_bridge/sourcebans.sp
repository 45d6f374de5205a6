// The sourcebans action, which reads the bans in force from the database of SourceBans++.
// That plugin has no command or native that lists them. Nothing here writes.

#define SOURCEBANS_LIBRARY "sourcebans++"

#define SOURCEBANS_DATABASE "sourcebans"
#define SOURCEBANS_SECONDS 5.0
#define MAX_BAN_ROWS 201
#define DATABASE_ERROR_SIZE 256

enum struct BanListing
{
	int ticket;
	float deadline;
	DBResultSet rows;
}

// The answer to one query, until its job takes it.
enum struct BanAnswer
{
	int ticket;
	DBResultSet rows;
	char error[DATABASE_ERROR_SIZE];
}

// A job may be dropped while its query runs, so answers wait in a ring, where a later one closes the unclaimed.
static BanAnswer s_answers[16];
static int s_tickets;

// As long as SourceBans++ lets it be.
static char s_prefix[10];

Progress SourceBans_List(JsonValue payload)
{
	char name[256], steamid[STEAMID_SIZE];
	int limit = 50, from = 1;
	if (!ReadCount(payload, "limit", limit, MAX_BAN_ROWS) || !ReadCount(payload, "from", from, 100000000)
		|| payload.Get("name").Present && !ReadString(payload, "name", name, sizeof(name))
		|| payload.Get("steamid").Present && !ReadString(payload, "steamid", steamid, sizeof(steamid)))
	{
		return Progress_Done;
	}
	if (!SQL_CheckConfig(SOURCEBANS_DATABASE))
	{
		return Fail("databases.cfg has no entry \"%s\"", SOURCEBANS_DATABASE);
	}

	BanListing listing;
	listing.ticket = ++s_tickets;
	listing.deadline = GetEngineTime() + SOURCEBANS_SECONDS;
	Job_Keep(listing, sizeof(listing));

	DataPack request = new DataPack();
	request.WriteCell(listing.ticket);
	request.WriteCell(limit);
	request.WriteCell(from);
	request.WriteString(name);
	request.WriteString(steamid);
	Database.Connect(OnDatabaseConnected, SOURCEBANS_DATABASE, request);
	return Then(AwaitRows, Progress_Wait);
}

static void OnDatabaseConnected(Database db, const char[] error, DataPack request)
{
	char name[256], steamid[STEAMID_SIZE], query[2048];
	request.Reset();
	int ticket = request.ReadCell();
	int limit = request.ReadCell();
	int from = request.ReadCell();
	request.ReadString(name, sizeof(name));
	request.ReadString(steamid, sizeof(steamid));
	delete request;
	if (!db)
	{
		OnRows(null, null, error, ticket);
		return;
	}

	// A query of its own, because SetCharset would hold up the frame. SQLite refuses it, and needs none.
	db.Query(IgnoreAnswer, "SET NAMES utf8mb4");
	ReadTablePrefix();
	// Format escapes each %s. Ids are stored as STEAM_0 and as STEAM_1, so they are compared from the ninth character.
	db.Format(query, sizeof(query),
		"SELECT b.type, b.created, b.length, b.ends, b.authid, b.ip, b.name, b.reason, a.user FROM %!s_bans b LEFT JOIN %!s_admins a ON a.aid = b.aid"
		... " WHERE b.RemoveType IS NULL AND (b.length = 0 OR b.ends > %d) AND ('%s' = '' OR INSTR(LOWER(b.name), LOWER('%s')) > 0)"
		... " AND ('%s' = '' OR b.type = 0 AND SUBSTR(b.authid, 9) = SUBSTR('%s', 9)) ORDER BY b.bid DESC LIMIT %d OFFSET %d",
		s_prefix, s_prefix, GetTime(), name, name, steamid, steamid, limit, from - 1);
	db.Query(OnRows, query, ticket);
	delete db;
}

static void IgnoreAnswer(Database db, DBResultSet rows, const char[] error, any data)
{
}

static void ReadTablePrefix()
{
	char path[PLATFORM_MAX_PATH];
	BuildPath(Path_SM, path, sizeof(path), "configs/sourcebans/sourcebans.cfg");
	s_prefix[0] = '\0';
	SMCParser parser = new SMCParser();
	parser.OnKeyValue = OnSetting;
	parser.ParseFile(path);
	delete parser;
	if (!IsPlainName(s_prefix))
	{
		s_prefix = "sb";
	}
}

static SMCResult OnSetting(SMCParser parser, const char[] key, const char[] value, bool keyQuoted, bool valueQuoted)
{
	if (!StrEqual(key, "DatabasePrefix", false))
	{
		return SMCParse_Continue;
	}
	strcopy(s_prefix, sizeof(s_prefix), value);
	return SMCParse_Halt;
}

static void OnRows(Database db, DBResultSet rows, const char[] error, int ticket)
{
	int slot = ticket % sizeof(s_answers);
	if (ticket < s_answers[slot].ticket)
	{
		return;
	}
	delete s_answers[slot].rows;
	s_answers[slot].ticket = ticket;
	s_answers[slot].rows = rows ? view_as<DBResultSet>(CloneHandle(rows)) : null;
	strcopy(s_answers[slot].error, DATABASE_ERROR_SIZE, error);
}

static Progress AwaitRows(BanListing listing)
{
	int slot = listing.ticket % sizeof(s_answers);
	if (s_answers[slot].ticket != listing.ticket)
	{
		return GetEngineTime() < listing.deadline ? Progress_Wait
			: Fail("No answer within %.0f s. The database is slow, or the server hibernates and so takes no answers", SOURCEBANS_SECONDS);
	}
	if (!s_answers[slot].rows)
	{
		return Fail("%s", s_answers[slot].error);
	}
	listing.rows = Job_Own(s_answers[slot].rows);
	s_answers[slot].rows = null;
	g_reply.Open("\"bans\":[");
	return Then(WriteNextBan);
}

static Progress WriteNextBan(BanListing listing)
{
	static const char numbers[][] = {"type", "created", "length", "ends"};
	static const char texts[][] = {"authid", "ip", "name", "reason", "admin"};
	if (!listing.rows.FetchRow())
	{
		g_reply.Close("]");
		return Progress_Done;
	}
	g_reply.Open("{");
	for (int i = 0; i < sizeof(numbers); i++)
	{
		g_reply.Int(numbers[i], listing.rows.FetchInt(i));
	}
	char text[2 * MCP_TEXT_SIZE];
	for (int i = 0; i < sizeof(texts); i++)
	{
		listing.rows.FetchString(sizeof(numbers) + i, text, sizeof(text));
		Utf8_Cut(text, MCP_TEXT_SIZE - 1);
		g_reply.String(texts[i], text);
	}
	g_reply.Close("}");
	return Progress_More;
}
