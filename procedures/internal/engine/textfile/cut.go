package textfile

import (
	"strings"
	"unicode/utf8"
)

// Cut returns at most limit bytes: all of text if it fits, else its start and
// then mark. It splits no character. The result is a copy, so keeping it does
// not keep a large text in memory.
func Cut(text string, limit int, mark string) string {
	if len(text) <= limit {
		return strings.Clone(text)
	}
	end := max(0, limit-len(mark))
	for earliest := max(0, end-utf8.UTFMax+1); end > earliest && !utf8.RuneStart(text[end]); {
		end--
	}
	return strings.Clone(text[:end]) + mark
}
