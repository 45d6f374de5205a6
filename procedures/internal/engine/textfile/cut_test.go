package textfile_test

import (
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

func TestCut(t *testing.T) {
	for _, c := range []struct {
		text       string
		limit      int
		mark, want string
	}{
		{"abcdef", 6, "…", "abcdef"},
		{"abcdefg", 6, "…", "abc…"},
		{"aéb", 2, "", "a"},
		{"a😀b", 4, "", "a"},
		{"a😀b", 5, "", "a😀"},
		{"Caf\xE9 au lait", 6, "", "Caf\xE9 a"},
		{"\x80\x80\x80\x80\x80\x80\x80", 6, "", "\x80\x80\x80"},
	} {
		if got := textfile.Cut(c.text, c.limit, c.mark); got != c.want {
			t.Errorf("Cut(%q, %d, %q) = %q, want %q", c.text, c.limit, c.mark, got, c.want)
		}
	}
}
