// Package spelling finds the name that a caller most likely meant.
package spelling

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the first of the known names that takes the fewest edits to
// become name, or else the shortest that holds it. Case does not count. It
// reports false if none is near enough to suggest.
func Nearest(name string, known []string) (near string, ok bool) {
	name = strings.ToLower(name)
	fewest := max(2, len(name)/3) + 1
	var holder string
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		if edits := levenshtein.ComputeDistance(name, lower); edits < fewest && 2*edits <= len(lower) {
			near, fewest = candidate, edits
		}
		if len(name) > 2 && strings.Contains(lower, name) && (holder == "" || len(candidate) < len(holder)) {
			holder = candidate
		}
	}
	if near == "" {
		near = holder
	}
	return near, near != ""
}
