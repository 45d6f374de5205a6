// Parses the one message that is being read into a table of nodes. Strings are decoded only when asked for.

#define MAX_MESSAGE 8192
#define MAX_JSON_DEPTH 16
#define MAX_JSON_VALUES 256

enum JsonKind
{
	Json_Missing,
	Json_Null,
	Json_Bool,
	Json_Number,
	Json_String,
	Json_Array,
	Json_Object
}

// Node 0 stands for a missing value. An object's children are its keys, each followed in the table by its value.
enum struct JsonNode
{
	JsonKind kind;
	int start;
	int end;
	int child;
	int sibling;
}

char g_json[MAX_MESSAGE + 1];
JsonNode g_nodes[2 * MAX_JSON_VALUES + 2];

static int s_at;
static int s_nodes;
static int s_values;
static char s_error[96];

// Parses g_json into node 1. After a failure, the members that came before the fault can still be read.
bool Json_Parse(char[] error, int maxlength)
{
	s_at = s_nodes = s_values = 0;
	s_error[0] = '\0';
	g_nodes[1].kind = Json_Missing;
	if (ParseValue(1) && Peek() == '\0')
	{
		return true;
	}
	if (s_error[0])
	{
		strcopy(error, maxlength, s_error);
	}
	else
	{
		FormatEx(error, maxlength, "The message is not valid JSON at byte %d", s_at);
	}
	return false;
}

// Skips white space and returns the next byte.
static int Peek()
{
	int c = g_json[s_at];
	while (c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t'))
	{
		c = g_json[++s_at];
	}
	return c;
}

// Returns the value's node, or 0.
static int ParseValue(int depth)
{
	if (++s_values > MAX_JSON_VALUES)
	{
		FormatEx(s_error, sizeof(s_error), "The message holds more than %d values", MAX_JSON_VALUES);
		return 0;
	}
	switch (Peek())
	{
		case '"': return ParseString();
		case '{': return ParseContainer(Json_Object, '}', depth);
		case '[': return ParseContainer(Json_Array, ']', depth);
		case 't': return ParseWord(Json_Bool, "true");
		case 'f': return ParseWord(Json_Bool, "false");
		case 'n': return ParseWord(Json_Null, "null");
	}
	return ParseNumber();
}

static int AddNode(JsonKind kind, int start)
{
	g_nodes[++s_nodes].kind = kind;
	g_nodes[s_nodes].start = start;
	g_nodes[s_nodes].end = s_at;
	g_nodes[s_nodes].sibling = 0;
	return s_nodes;
}

static int ParseContainer(JsonKind kind, int closer, int depth)
{
	if (depth > MAX_JSON_DEPTH)
	{
		FormatEx(s_error, sizeof(s_error), "The message is nested more than %d levels deep", MAX_JSON_DEPTH);
		return 0;
	}
	int node = AddNode(kind, s_at++);
	g_nodes[node].child = 0;

	for (int last = 0; Peek() != closer; )
	{
		if (last && g_json[s_at++] != ',')
		{
			s_at--;
			return 0;
		}
		int child = kind == Json_Object ? ParseMember(depth + 1) : ParseValue(depth + 1);
		if (!child)
		{
			return 0;
		}
		if (last)
		{
			g_nodes[last].sibling = child;
		}
		else
		{
			g_nodes[node].child = child;
		}
		last = child;
	}
	g_nodes[node].end = ++s_at;
	return node;
}

static int ParseMember(int depth)
{
	int key = Peek() == '"' ? ParseString() : 0;
	if (!key || Peek() != ':')
	{
		return 0;
	}
	s_at++;
	return ParseValue(depth) ? key : 0;
}

// The node spans the text between the quotes.
static int ParseString()
{
	int start = ++s_at;
	int distance;
	while ((distance = StrContains(g_json[s_at], "\"")) >= 0)
	{
		s_at += distance;
		int before = s_at - 1;
		while (g_json[before] == '\\')
		{
			before--;
		}
		// An even number of backslashes leaves the quote unescaped.
		if ((s_at - before) & 1)
		{
			int node = AddNode(Json_String, start);
			s_at++;
			return node;
		}
		s_at++;
	}
	return 0;
}

static int ParseWord(JsonKind kind, const char[] word)
{
	int length = strlen(word);
	if (strncmp(g_json[s_at], word, length) != 0)
	{
		return 0;
	}
	s_at += length;
	return AddNode(kind, s_at - length);
}

static int ParseNumber()
{
	int start = s_at;
	Skip('-');
	if (!Skip('0') && !SkipDigits() || Skip('.') && !SkipDigits())
	{
		return 0;
	}
	if (Skip('e') || Skip('E'))
	{
		if (!Skip('+'))
		{
			Skip('-');
		}
		if (!SkipDigits())
		{
			return 0;
		}
	}
	return AddNode(Json_Number, start);
}

static bool Skip(int c)
{
	if (g_json[s_at] != c)
	{
		return false;
	}
	s_at++;
	return true;
}

static bool SkipDigits()
{
	int start = s_at;
	while ('0' <= g_json[s_at] <= '9')
	{
		s_at++;
	}
	return s_at > start;
}
