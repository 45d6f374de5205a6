package apiindex

import (
	"slices"
	"strings"
)

const maxSuggestions = 3

// Suggest returns the known names nearest to one that the compiler did not
// know. Each says which include it needs, unless every plugin has that one.
func (x *Index) Suggest(unknown string) []string {
	unknown = strings.ToLower(unknown)
	allowed := len(unknown) * 2 / 5
	ranked := rank(x.current(), func(e *entry) int {
		if edits := editDistance(e.name, unknown, allowed); edits <= allowed {
			return 100 * (1 + allowed - edits)
		}
		return 0
	})
	var names []string
	for _, e := range ranked {
		name := e.Name
		if e.Include != "sourcemod" {
			name += " (#include <" + e.Include + ">)"
		}
		if len(names) < maxSuggestions && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func withinEdits(a, b string, limit int) bool { return editDistance(a, b, limit) <= limit }

// editDistance is Levenshtein's, or any number above limit once it must pass that.
func editDistance(a, b string, limit int) int {
	if max(len(a)-len(b), len(b)-len(a)) > limit {
		return limit + 1
	}
	row := make([]int, 0, 64)
	for j := range len(b) + 1 {
		row = append(row, j)
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal = 1 + min(diagonal, row[j], row[j+1])
			}
			diagonal, row[j+1] = row[j+1], diagonal
		}
		if slices.Min(row) > limit {
			return limit + 1
		}
	}
	return row[len(b)]
}
