package apiindex

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// entry is a symbol with the lower-case forms that a search compares.
type entry struct {
	Symbol
	name   string
	member string // name without its type
	words  []string
	doc    string
}

func newEntry(s Symbol) entry {
	name := strings.ToLower(s.Name)
	return entry{s, name, name[strings.LastIndex(name, ".")+1:], wordsOf(s.Name), strings.ToLower(s.Doc)}
}

var fillers = []string{"a", "an", "the", "of", "to", "s", "how", "do", "i"}

// wordsOf splits prose, CamelCase and snake_case alike.
func wordsOf(text string) []string {
	var spaced []rune
	letters := []rune(text + " ")
	for i, c := range letters {
		// A capital starts a word, except within a run of them such as SQL.
		if i > 0 && unicode.IsUpper(c) && (!unicode.IsUpper(letters[i-1]) || unicode.IsLower(letters[i+1])) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, unicode.ToLower(c))
	}
	words := strings.FieldsFunc(string(spaced), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	return slices.DeleteFunc(words, func(w string) bool { return slices.Contains(fillers, w) })
}

// Results are the best matches of a search.
type Results struct {
	Symbols []Symbol
	More    bool
	Indexed int // how many symbols were searched
}

// Search ranks the symbols against a name, a part or misspelling of one, or a
// few words. A kind, if given, narrows them.
func (x *Index) Search(query, kind string, limit int) Results {
	entries := x.current()
	whole, words := strings.ToLower(strings.Join(strings.Fields(query), "")), wordsOf(query)
	isName := len(strings.Fields(query)) == 1
	ranked := rank(entries, func(e *entry) int {
		if kind != "" && e.Kind != kind {
			return 0
		}
		score := e.nameScore(whole)
		if score == 0 && isName && withinEdits(e.name, whole, min(2, len(whole)/4)) {
			score = 600
		}
		return score + e.wordScore(words)
	})
	results := Results{More: len(ranked) > limit, Indexed: len(entries)}
	for _, e := range ranked[:min(limit, len(ranked))] {
		results.Symbols = append(results.Symbols, e.Symbol)
	}
	return results
}

func (e *entry) nameScore(query string) int {
	switch {
	case query == "":
		return 0
	case e.name == query:
		return 2000
	case e.member == query:
		return 1000
	case strings.HasPrefix(e.name, query):
		return 400
	case strings.Contains(e.name, query):
		return 300
	}
	return 0
}

// wordScore is zero unless more than half of the words are found.
func (e *entry) wordScore(words []string) int {
	score, found := 0, 0
	for _, w := range words {
		switch {
		case slices.Contains(e.words, w):
			score += 60
		case len(w) > 2 && strings.Contains(e.name, w):
			score += 45
		case len(w) > 2 && strings.Contains(e.doc, w):
			score += 25
		default:
			continue
		}
		found++
	}
	if found*2 <= len(words) {
		return 0
	}
	return score
}

// rank returns the entries that score above zero, best first. Among equals,
// what is current goes before what is deprecated, and a short name before a long one.
func rank(entries []entry, score func(*entry) int) []*entry {
	type match struct {
		*entry
		score int
	}
	var matches []match
	for i := range entries {
		if s := score(&entries[i]); s > 0 {
			matches = append(matches, match{&entries[i], s - entries[i].handicap()})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(b.score-a.score, len(a.name)-len(b.name))
	})
	ranked := make([]*entry, len(matches))
	for i, m := range matches {
		ranked[i] = m.entry
	}
	return ranked
}

func (e *entry) handicap() int {
	switch {
	case e.Deprecated != "":
		return 30
	case e.Kind == "constant", e.Kind == "define":
		return 10
	}
	return 0
}
