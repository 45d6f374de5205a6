package apiindex

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
)

// entry is a symbol with the lower-case forms that a search compares.
type entry struct {
	*Symbol
	name string
	// The first search that needs these makes them, as most need few.
	words []string
	doc   string
}

func newEntry(s *Symbol) entry { return entry{Symbol: s, name: strings.ToLower(s.Name)} }

// synonyms are the words that people and the API use for the same thing.
var synonyms = map[string]string{"player": "client", "client": "player", "cvar": "convar"}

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
func (x *Index) Search(ctx context.Context, query, kind string, limit int) Results {
	x.mu.Lock()
	defer x.mu.Unlock()
	entries := x.wholeAPI(ctx)
	var ranked []*entry
	for _, q := range readings(query) {
		ranked = rank(entries, func(e *entry) int {
			if kind != "" && e.Kind != kind {
				return 0
			}
			return e.score(q)
		})
		if len(ranked) > 0 {
			break
		}
	}
	if name := strings.ToLower(strings.TrimSpace(query)); len(ranked) == 0 || ranked[0].name != name {
		ranked = withDefinitions(ranked, x.definitions(ctx), name, kind)
	}
	results := Results{More: len(ranked) > limit, Indexed: len(entries)}
	for _, e := range ranked[:min(limit, len(ranked))] {
		results.Symbols = append(results.Symbols, e.shown())
	}
	return results
}

// withDefinitions adds the plugins' own symbols whose names hold name. They come
// before the API's matches only where they fit the name better.
func withDefinitions(ranked []*entry, own []entry, name, kind string) []*entry {
	fit := func(e *entry) int {
		switch {
		case e.name == name || strings.HasSuffix(e.name, "."+name):
			return 2
		case strings.Contains(e.name, name):
			return 1
		}
		return 0
	}
	var better, worse []*entry
	for i := range own {
		switch e := &own[i]; {
		case fit(e) == 0 || kind != "" && e.Kind != kind:
		case len(ranked) == 0 || fit(e) > fit(ranked[0]):
			better = append(better, e)
		default:
			worse = append(worse, e)
		}
	}
	slices.SortStableFunc(better, func(a, b *entry) int { return fit(b) - fit(a) })
	return slices.Concat(better, ranked, worse)
}

// A reading is one way to take a query.
type reading struct {
	whole  string // in lower case, without spaces
	typos  int    // how many edits whole may be from a name
	words  []string
	needed int  // how many of words must be found
	inDocs bool // whether comments count
}

// readings returns the ways to take a query, strictest first.
func readings(query string) []reading {
	fields, words := strings.Fields(query), wordsOf(query)
	asWords := reading{whole: strings.ToLower(strings.Join(fields, "")), words: words, needed: len(words)/2 + 1, inDocs: true}
	asName, anyWord := asWords, asWords
	asName.typos, asName.needed, asName.inDocs = min(2, len(asName.whole)/4), len(words), false
	anyWord.words, anyWord.needed = slices.DeleteFunc(slices.Clone(words), isShort), 1
	if len(fields) == 1 {
		return []reading{asName, asWords}
	}
	return []reading{asWords, anyWord}
}

func (e *entry) score(q reading) int {
	score := e.nameScore(q.whole)
	if score == 0 && q.typos > 0 && withinEdits(e.name, q.whole, q.typos) {
		score = 600
	}
	sum, found := 0, 0
	for _, word := range q.words {
		if worth := max(e.wordScore(word, q.inDocs), e.wordScore(synonyms[word], false)); worth > 0 {
			sum, found = sum+worth, found+1
		}
	}
	if found < q.needed {
		return score
	}
	return score + sum
}

func (e *entry) nameScore(query string) int {
	switch {
	case query == "":
		return 0
	case e.name == query:
		return 2000
	case e.name[strings.LastIndexByte(e.name, '.')+1:] == query:
		return 1000
	case strings.HasPrefix(e.name, query):
		return 400
	case strings.Contains(e.name, query):
		return 300
	}
	return 0
}

func (e *entry) wordScore(word string, inDocs bool) int {
	inName, telling := word != "" && strings.Contains(e.name, word), !isShort(word)
	if inName && e.words == nil {
		e.words = wordsOf(e.Name)
	}
	if inDocs && e.doc == "" {
		e.doc = strings.ToLower(e.Doc)
	}
	switch {
	case inName && slices.Contains(e.words, word):
		return 60
	case inName && telling:
		return 45
	case inDocs && telling && strings.Contains(e.doc, word):
		return 25
	}
	return 0
}

// isShort reports whether a word occurs too often by chance to mean much.
func isShort(word string) bool { return len(word) <= 2 }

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
