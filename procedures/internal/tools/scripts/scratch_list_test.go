package scripts

import (
	"slices"
	"testing"
)

func TestLastLines(t *testing.T) {
	for room, want := range map[int][]string{0: {}, 3: {"ccc"}, 5: {"bb", "ccc"}, 6: {"a", "bb", "ccc"}} {
		if got := lastLines([]string{"a", "bb", "ccc"}, room); !slices.Equal(got, want) {
			t.Errorf("in %d bytes: %q, want %q", room, got, want)
		}
	}
}
