// Reads the parsed message. A JsonValue is valid until the next message is parsed.

#define JSON_ROOT view_as<JsonValue>(1)

// A property would cost a call at each use.
#define THIS_NODE g_nodes[view_as<int>(this)]

methodmap JsonValue
{
	property JsonKind Kind
	{
		public get() { return THIS_NODE.kind; }
	}

	// Null counts as absent, because Go writes it for what is not set.
	property bool Present
	{
		public get() { return THIS_NODE.kind > Json_Null; }
	}

	property bool IsTrue
	{
		public get() { return THIS_NODE.kind == Json_Bool && g_json[THIS_NODE.start] == 't'; }
	}

	// An object's first key.
	property JsonValue FirstKey
	{
		public get() { return view_as<JsonValue>(THIS_NODE.kind == Json_Object ? THIS_NODE.child : 0); }
	}

	property JsonValue NextKey
	{
		public get() { return view_as<JsonValue>(THIS_NODE.sibling); }
	}

	// A key's value.
	property JsonValue Value
	{
		public get() { return view_as<JsonValue>(view_as<int>(this) + 1); }
	}

	// Returns an object's member. The protocol's keys are plain ASCII, and are compared as they are written.
	public JsonValue Get(const char[] key)
	{
		int length = strlen(key);
		for (int node = view_as<int>(this.FirstKey); node; node = g_nodes[node].sibling)
		{
			int start = g_nodes[node].start;
			if (g_nodes[node].end - start == length && strncmp(g_json[start], key, length) == 0)
			{
				return view_as<JsonValue>(node + 1);
			}
		}
		return view_as<JsonValue>(0);
	}

	// Copies the value as it is written. Fails if it does not fit.
	public bool ToSource(char[] buffer, int maxlength)
	{
		int length = THIS_NODE.end - THIS_NODE.start;
		if (length >= maxlength)
		{
			return false;
		}
		strcopy(buffer, length + 1, g_json[THIS_NODE.start]);
		return true;
	}

	// Fails on another kind, a bad escape, a NUL, or text that does not fit.
	public bool ToString(char[] buffer, int maxlength)
	{
		if (THIS_NODE.kind != Json_String)
		{
			return false;
		}
		if (this.ToSource(buffer, maxlength) && StrContains(buffer, "\\") < 0)
		{
			return true;
		}
		return Unescape(THIS_NODE.start, THIS_NODE.end, buffer, maxlength);
	}

	// Fails on anything but a whole number that fits a cell.
	public bool ToInt(int &value)
	{
		char source[12], again[12];
		if (THIS_NODE.kind != Json_Number || !this.ToSource(source, sizeof(source)))
		{
			return false;
		}
		value = StringToInt(source);
		IntToString(value, again, sizeof(again));
		return StrEqual(source, again);
	}
}

static bool Unescape(int at, int end, char[] buffer, int maxlength)
{
	int length;
	char bytes[5];
	buffer[0] = '\0';
	while (at < end)
	{
		int run = StrContains(g_json[at], "\\");
		if (run < 0 || at + run > end)
		{
			run = end - at;
		}
		if (run > 0)
		{
			if (length + run >= maxlength)
			{
				return false;
			}
			length += strcopy(buffer[length], run + 1, g_json[at]);
			at += run;
			continue;
		}

		int code = ReadEscape(at);
		if (code <= 0 || length + Utf8_Encode(code, bytes) >= maxlength)
		{
			return false;
		}
		length += strcopy(buffer[length], sizeof(bytes), bytes);
	}
	return true;
}

// Moves past the escape at g_json[at] and returns its character, or -1.
static int ReadEscape(int &at)
{
	int letter = g_json[at + 1];
	at += 2;
	switch (letter)
	{
		case '"', '\\', '/': return letter;
		case 'b': return '\b';
		case 'f': return '\f';
		case 'n': return '\n';
		case 'r': return '\r';
		case 't': return '\t';
		case 'u': return ReadUnicodeEscape(at);
	}
	return -1;
}

static int ReadUnicodeEscape(int &at)
{
	int code = ReadHex(at);
	at += 4;
	if (code < 0xD800 || code > 0xDFFF)
	{
		return code;
	}

	int low = code < 0xDC00 && strncmp(g_json[at], "\\u", 2) == 0 ? ReadHex(at + 2) : -1;
	if (low < 0xDC00 || low > 0xDFFF)
	{
		return REPLACEMENT_CHARACTER;
	}
	at += 6;
	return 0x10000 + ((code - 0xD800) << 10) + low - 0xDC00;
}

// Returns the value of four hex digits, or -1.
static int ReadHex(int at)
{
	int code;
	for (int i = at; i < at + 4; i++)
	{
		int c = g_json[i];
		if ('0' <= c <= '9')
		{
			code = code << 4 | c - '0';
		}
		else if ('a' <= (c | 0x20) <= 'f')
		{
			code = code << 4 | (c | 0x20) - 'a' + 10;
		}
		else
		{
			return -1;
		}
	}
	return code;
}
