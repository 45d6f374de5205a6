package adminfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/keyvalues"
)

// Rights is a set of SourceMod's admin flags, a bit for each of rightNames.
type Rights uint32

var rightNames = []string{
	"reservation", "generic", "kick", "ban", "unban", "slay", "changemap", "cvars", "config", "chat", "vote", "password", "rcon", "cheats",
	"custom1", "custom2", "custom3", "custom4", "custom5", "custom6", "root",
}

// stockLetters has the letter of each of rightNames.
const stockLetters = "abcdefghijklmnopqrstz"

// rightNamed returns no right for an unknown name.
func rightNamed(name string) Rights {
	if i := slices.Index(rightNames, name); i >= 0 {
		return 1 << i
	}
	return 0
}

// HasRoot reports whether the set has the flag that stands for every right.
func (r Rights) HasRoot() bool { return r&rightNamed("root") != 0 }

// Names are those of admin_levels.cfg.
func (r Rights) Names() []string {
	names := []string{}
	for i, name := range rightNames {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Letters has the right that each letter from a to z stands for, if any.
type Letters [26]Rights

// parseLetters reads admin_levels.cfg. Like SourceMod it falls back on the stock letters.
func parseLetters(text string) (letters Letters) {
	root, _ := keyvalues.Parse(text)
	for _, levels := range root.Sections("Levels") {
		if flags := levels.Sections("Flags"); flags != nil && flags[0].IsClosed() {
			for _, pair := range flags[0].Pairs("") {
				if right := rightNamed(pair.Key); right != 0 && pair.Value != "" && isLetter(pair.Value[0]) {
					letters[pair.Value[0]-'a'] = right
				}
			}
			return letters
		}
	}
	for i, letter := range stockLetters {
		letters[letter-'a'] = 1 << i
	}
	return letters
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

// read passes over whatever stands for no right, as SourceMod does.
func (l Letters) read(flags string) (rights Rights, allKnown bool) {
	allKnown = true
	for _, c := range []byte(flags) {
		if isLetter(c) && l[c-'a'] != 0 {
			rights |= l[c-'a']
		} else {
			allKnown = false
		}
	}
	return rights, allKnown
}

// Spell writes rights as letters, in alphabetical order.
func (l Letters) Spell(rights Rights) string {
	var flags []byte
	for i, right := range l {
		if rights&right != 0 {
			flags, rights = append(flags, byte('a'+i)), rights&^right
		}
	}
	return string(flags)
}

// Meanings gives the name of the right that each letter stands for.
func (l Letters) Meanings() map[string]string {
	meanings := map[string]string{}
	for i, right := range l {
		for _, name := range right.Names() {
			meanings[string(rune('a'+i))] = name
		}
	}
	return meanings
}

// parseTyped reads names of rights, or letters. Letters must be in order, or else
// a word such as "admin" would quietly grant rcon.
func (l Letters) parseTyped(text string) (all Rights, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		rights := rightNamed(strings.ToLower(word))
		if rights == 0 {
			var allKnown bool
			if rights, allKnown = l.read(word); !allKnown {
				return 0, fmt.Errorf("%.30q is neither the name of a right nor letters from %s; the names are %s", word, l.Spell(^Rights(0)), strings.Join(rightNames, ", "))
			} else if !slices.IsSorted([]byte(word)) || len(slices.Compact([]byte(word))) < len(word) {
				return 0, fmt.Errorf("%.30q is not the name of a right; as letters it means %s, and if you mean that, write them in order: %s", word, strings.Join(rights.Names(), ", "), l.Spell(rights))
			}
		} else if l.Spell(rights) == "" {
			return 0, errors.New(levelsName + " gives no letter to " + word)
		}
		all |= rights
	}
	return all, nil
}
