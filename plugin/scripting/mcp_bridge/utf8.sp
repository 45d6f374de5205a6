// UTF-8, as strict as Go's.

#define REPLACEMENT_CHARACTER 0xFFFD

// Returns the length of the multi-byte character at text[at], or 0 if there is no valid one.
int Utf8_Width(const char[] text, int at)
{
	int lead = text[at];
	if (lead < 0xC2 || lead > 0xF4 || !IsContinuation(text[at + 1]))
	{
		return 0;
	}
	if (lead < 0xE0)
	{
		return 2;
	}

	// The first two bytes rule out overlong forms, surrogates and what lies past U+10FFFF.
	int pair = lead << 8 | text[at + 1];
	if (!IsContinuation(text[at + 2]) || pair < 0xE0A0 || 0xEDA0 <= pair <= 0xEDBF)
	{
		return 0;
	}
	if (lead < 0xF0)
	{
		return 3;
	}
	return 0xF090 <= pair <= 0xF48F && IsContinuation(text[at + 3]) ? 4 : 0;
}

// Writes a character and a terminator, and returns the character's length.
int Utf8_Encode(int code, char bytes[5])
{
	static const int leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
	int width = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
	bytes[width] = '\0';
	for (int i = width - 1; i > 0; i--)
	{
		bytes[i] = 0x80 | code & 0x3F;
		code >>= 6;
	}
	bytes[0] = leads[width] | code;
	return width;
}

// Returns the last place at or before text[at] where a cut splits no character.
int Utf8_Boundary(const char[] text, int at)
{
	for (int back = 0; back < 4 && back <= at; back++)
	{
		if (!IsContinuation(text[at - back]))
		{
			return at - back;
		}
	}
	return at;
}

// Shortens text to at most limit bytes, and tells whether it had to.
bool Utf8_Cut(char[] text, int limit)
{
	if (strlen(text) <= limit)
	{
		return false;
	}
	text[Utf8_Boundary(text, limit)] = '\0';
	return true;
}

static bool IsContinuation(int byte)
{
	return (byte & 0xC0) == 0x80;
}
