// Decodes base64url without padding, whose characters mean nothing to the engine's tokenizer.

// Each digit's value, and -1 for every other byte.
static int s_digits[256] = {-1, ...};

void Base64_Init()
{
	static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	for (int i = 0; alphabet[i]; i++)
	{
		s_digits[alphabet[i]] = i;
	}
}

// Writes the bytes and a terminator. Fails on a foreign character, or on a NUL among the bytes.
// Both buffers need room for a whole last group.
bool Base64_Decode(char[] text, char[] bytes)
{
	int digits = strlen(text), length, seen;
	strcopy(text[digits], (-digits & 3) + 1, "AAA");
	for (int at = 0; at < digits; at += 4)
	{
		int group = s_digits[text[at]] << 18 | s_digits[text[at + 1]] << 12 | s_digits[text[at + 2]] << 6 | s_digits[text[at + 3]];
		seen |= group;
		bytes[length] = group >> 16;
		bytes[length + 1] = group >> 8;
		bytes[length + 2] = group;
		length += 3;
	}
	length = digits * 3 / 4;
	bytes[length] = '\0';
	return seen >= 0 && digits % 4 != 1 && strlen(bytes) == length;
}
