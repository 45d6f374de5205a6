package apiindex

import (
	"context"
	"slices"
	"strings"
)

const maxSuggestions = 3

// Suggest returns, for each name that the compiler did not know, the nearest ones
// in the includes and in source, the plugin's own text. Each says which include
// it needs, unless the plugin has it.
func (x *Index) Suggest(ctx context.Context, source string, unknown ...string) map[string][]string {
	if len(unknown) == 0 {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	known := slices.Concat(wordsIn(source, unknown), x.serverAPI(ctx))
	suggestions := map[string][]string{}
	for _, name := range unknown {
		suggestions[name] = nearest(known, name)
	}
	return suggestions
}

// wordsIn takes every word of source for a name, so that local variables count too.
func wordsIn(source string, except []string) (entries []entry) {
	seen := map[string]bool{}
	for _, t := range lex(source, nil) {
		if t.isWord() && !seen[t.text] && !slices.Contains(except, t.text) {
			seen[t.text] = true
			entries = append(entries, newEntry(&Symbol{Name: t.text, Include: coreInclude}))
		}
	}
	return entries
}

func nearest(known []entry, unknown string) (suggestions []string) {
	lower, allowed := strings.ToLower(unknown), len(unknown)*2/5
	ranked := rank(known, func(e *entry) int {
		return 100 * max(0, 1+allowed-editDistance(e.name, lower, allowed))
	})
	seen := map[string]bool{}
	for _, e := range ranked {
		if seen[e.Name] {
			continue
		}
		seen[e.Name] = true
		suggestion := e.Name
		if e.Include != coreInclude {
			suggestion += " (#include <" + e.Include + ">)"
		}
		// A name that is spelled right lacks only its include.
		if suggestions = append(suggestions, suggestion); e.Name == unknown || len(suggestions) == maxSuggestions {
			break
		}
	}
	return suggestions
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
