// Decodes base64url without padding, whose characters mean nothing to the engine's tokenizer.

// Each digit's value plus one, so that 0 marks every other byte.
static int s_digits[256];

void Base64_Init()
{
	static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	for (int i = 0; alphabet[i]; i++)
	{
		s_digits[alphabet[i]] = i + 1;
	}
}

// Writes the bytes and a terminator. Fails on a foreign character, or on a NUL among the bytes.
bool Base64_Decode(const char[] text, char[] bytes)
{
	int length, bits, held, at, digit;
	while ((digit = s_digits[text[at]]) != 0)
	{
		at++;
		held = held << 6 | digit - 1;
		bits += 6;
		if (bits >= 8)
		{
			bits -= 8;
			bytes[length++] = held >> bits & 0xFF;
		}
	}
	bytes[length] = '\0';
	return !text[at] && bits < 6 && strlen(bytes) == length;
}
