package events

import (
	"hash/crc32"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
)

// A term is something that an event can have: an action, an account, or a run of
// up to three characters in a name or a text. From the top, its bits are one that
// marks an account, 32 of the account or of a hash, and two for the lowest role
// that sees it. Two runs may share a hash, which costs time and no more, since
// every event that the index offers is checked.
type term int64

const (
	termBits   = 35
	accountBit = 1 << 34
	longestRun = 3

	// Under these a segment keeps its events' ids and times. No role has the rank 3.
	idsTerm   term = 0<<2 | 3
	timesTerm term = 1<<2 | 3
)

// What a hash is of.
const (
	ofAction = 'a'
	ofName   = 'n'
	ofText   = 't'
)

var roles = []access.Role{access.Viewer, access.Moderator, access.Admin}

func hashTerm(of byte, text []byte) term {
	return term(crc32.Update(uint32(of)<<24, crc32.IEEETable, text)) << 2
}

func actionTerm(action string) term { return hashTerm(ofAction, []byte(action)) }

func accountTerm(id steamid.ID) term { return accountBit | term(id)<<2 }

// seenBy is the same term, where only a role and those above it see it.
func (t term) seenBy(role access.Role) term { return t | term(max(0, slices.Index(roles, role))) }

// runs yields the terms of each run of shortest to longestRun characters in a folded text.
func runs(of byte, folded string, shortest int) iter.Seq[term] {
	return func(yield func(term) bool) {
		for text := []byte(folded); len(text) > 0; {
			for length, end := 1, 0; length <= longestRun && end < len(text); length++ {
				_, size := utf8.DecodeRune(text[end:])
				if end += size; length >= shortest && !yield(hashTerm(of, text[:end])) {
					return
				}
			}
			_, size := utf8.DecodeRune(text)
			text = text[size:]
		}
	}
}

// A need is terms of which an event must have one.
type need []term

// needs returns what every event that a search selects has.
func needs(actions Actions, filter Filter) (all []need) {
	if filter.Player.SteamID != 0 {
		all = append(all, need{accountTerm(filter.Player.SteamID)})
	}
	addRuns := func(of byte, folded string) {
		for t := range runs(of, folded, min(longestRun, utf8.RuneCountInString(folded))) {
			if !slices.ContainsFunc(all, func(n need) bool { return n[0] == t }) {
				all = append(all, need{t})
			}
		}
	}
	addRuns(ofText, filter.Text)
	addRuns(ofName, filter.Player.name)
	if len(actions) > 0 {
		var either need
		for _, action := range actions.names() {
			either = append(either, actionTerm(action))
		}
		all = append(all, either)
	}
	return all
}
