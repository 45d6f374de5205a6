// Writes JSON that is valid UTF-8, whatever bytes it is given.

#define WRITER_SIZE 8192

// How much text is escaped in one go: a fraction of the budget, and at most six times as long afterwards.
#define ESCAPE_SLICE 256
#define ESCAPED_SIZE (6 * ESCAPE_SLICE + 8)

#define FLOAT_EXPONENT 0x7F800000

// Whether a byte stands for itself in a string.
static bool s_plain[256];

void JsonWriter_Init()
{
	for (int c = ' '; c < 0x80; c++)
	{
		s_plain[c] = c != '"' && c != '\\';
	}
}

enum struct JsonWriter
{
	char text[WRITER_SIZE];
	int length;
	bool needsComma;

	// Takes the text each time it fills the buffer. Without it, more text only sets overflowed.
	DataPack parts;
	int spilled;
	bool overflowed;

	void Reset(DataPack parts = null)
	{
		this.text[0] = '\0';
		this.length = this.spilled = 0;
		this.needsComma = this.overflowed = false;
		this.parts = parts;
	}

	void Spill()
	{
		if (this.length > 0)
		{
			this.parts.WriteString(this.text);
			this.spilled += this.length;
			this.length = 0;
		}
	}

	// Appends text that is JSON already, and shorter than the buffer.
	void Raw(const char[] json)
	{
		if (this.length + strlen(json) >= WRITER_SIZE)
		{
			if (!this.parts)
			{
				this.overflowed = true;
				return;
			}
			this.Spill();
		}
		this.length += strcopy(this.text[this.length], WRITER_SIZE, json);
	}

	// Appends whole members or elements. Only for numbers and for words of our own: nothing is escaped.
	void Members(const char[] format, any ...)
	{
		char json[512] = ",";
		VFormat(json[1], sizeof(json) - 1, format, 3);
		this.Raw(json[this.needsComma ? 0 : 1]);
		this.needsComma = true;
	}

	// Appends text that ends in an opening bracket.
	void Open(const char[] json)
	{
		this.Members("%s", json);
		this.needsComma = false;
	}

	void Close(const char[] brackets)
	{
		this.Raw(brackets);
		this.needsComma = true;
	}

	// Appends one slice of a string's contents, and returns where the next starts.
	int Slice(const char[] value, int at)
	{
		char escaped[ESCAPED_SIZE];
		at = JsonWriter_Escape(value, at, escaped);
		this.Raw(escaped);
		return at;
	}

	void Contents(const char[] value)
	{
		for (int at = 0; value[at]; )
		{
			at = this.Slice(value, at);
		}
	}

	void String(const char[] key, const char[] value)
	{
		this.Members("\"%s\":\"", key);
		this.Contents(value);
		this.Raw("\"");
	}

	void Int(const char[] key, int value)
	{
		this.Members("\"%s\":%d", key, value);
	}

	void Bool(const char[] key, bool value)
	{
		this.Members("\"%s\":%s", key, value ? "true" : "false");
	}

	// JSON has no infinity and no NaN, so those are null.
	void Float(const char[] key, float value)
	{
		bool finite = (view_as<int>(value) & FLOAT_EXPONENT) != FLOAT_EXPONENT;
		this.Members(finite ? "\"%s\":%f" : "\"%s\":null", key, value);
	}

	// Appends the string or cell that another plugin put in a map. Fails on an array, or on text that is too long.
	bool Entry(StringMap map, const char[] key)
	{
		char value[MCP_TEXT_SIZE + 4];
		int number, length;
		bool isString = map.GetString(key, value, sizeof(value), length);
		if (isString ? length >= MCP_TEXT_SIZE : !map.GetValue(key, number))
		{
			return false;
		}

		this.Members("\"");
		this.Contents(key);
		if (isString)
		{
			this.Raw("\":\"");
			this.Contents(value);
			this.Raw("\"");
		}
		else
		{
			FormatEx(value, sizeof(value), "\":%d", number);
			this.Raw(value);
		}
		return true;
	}
}

// Escapes about ESCAPE_SLICE bytes from text[at], and returns where it stopped.
int JsonWriter_Escape(const char[] text, int at, char escaped[ESCAPED_SIZE])
{
	int length;
	for (int stop = at + ESCAPE_SLICE; at < stop && text[at]; )
	{
		int start = at;
		while (s_plain[text[at]] && ++at < stop)
		{
		}
		if (at == start)
		{
			at += text[at] < 0x80 ? 0 : Utf8_Width(text, at);
		}
		if (at > start)
		{
			length += strcopy(escaped[length], at - start + 1, text[start]);
		}
		else
		{
			length += EscapeByte(text[at++], escaped[length]);
		}
	}
	return at;
}

static int EscapeByte(int c, char[] escaped)
{
	switch (c)
	{
		case '\n': return strcopy(escaped, 3, "\\n");
		case '"': return strcopy(escaped, 3, "\\\"");
		case '\\': return strcopy(escaped, 3, "\\\\");
	}
	return FormatEx(escaped, 7, "\\u%04x", c < ' ' ? c : REPLACEMENT_CHARACTER);
}
