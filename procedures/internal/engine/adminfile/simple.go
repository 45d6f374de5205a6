package adminfile

import (
	"regexp"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/keyvalues"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// maxLineBytes is how much of a line admin-flatfile reads at once. It takes the rest for the next line.
const maxLineBytes = 254

const spaces = " \t\r\n\v\f"

type span = keyvalues.Span

// A simpleLine is where the parts of one entry are in the simple file.
type simpleLine struct {
	whole   span   // with its line ending
	words   []span // the identity, the permissions, perhaps a password, and any more that SourceMod ignores
	comment span   // from // or ; on; where there is none, empty at the end of the words

	setsImmunity bool
	afterBOM     bool
	isOverflow   bool // it is the rest of a line that is too long
}

func (l *simpleLine) setsPassword() bool { return len(l.words) > 2 }

var (
	// beforeComment matches a line up to the first ; or / that is outside quotes.
	beforeComment = regexp.MustCompile(`^(?:"[^"]*"?|[^";/])*`)
	simpleWord    = regexp.MustCompile(`"[^"]*"?|[^ \t\r\n\v\f]+`)
)

func (r *Roster) parseSimple() (entries []entry) {
	text := r.text(SimpleName)
	lineNo, lineStart := 0, 0
	for line := range strings.Lines(text) {
		lineNo++
		whole := span{Start: lineStart, End: lineStart + len(line)}
		for start := whole.Start; start < whole.End; start += maxLineBytes {
			if e, ok := r.parseLine(text, lineNo, whole, start); ok {
				entries = append(entries, e)
			}
		}
		lineStart = whole.End
	}
	return entries
}

// parseLine reads as much of the whole line as admin-flatfile does at once, from start.
func (r *Roster) parseLine(text string, lineNo int, whole span, start int) (e entry, ok bool) {
	l, end := &simpleLine{whole: whole, isOverflow: start > whole.Start}, min(start+maxLineBytes, whole.End)
	if l.afterBOM = start == 0 && strings.HasPrefix(text, textfile.BOM); l.afterBOM {
		start, l.whole.Start = len(textfile.BOM), len(textfile.BOM)
	}
	words := l.split(strings.TrimRight(text[start:end], spaces), start)
	switch {
	case len(words) == 0:
		return e, false
	case l.isOverflow:
		r.problem(SimpleName, lineNo, "the line is longer than %d bytes, so SourceMod reads its end as a line of its own", maxLineBytes)
	case len(words) == 1:
		r.problem(SimpleName, lineNo, "SourceMod skips this line, which needs an identity and then flags")
	}
	if len(words) == 1 || words[0] == "" {
		return e, false
	}

	e = entry{file: SimpleName, lineNo: lineNo, line: l}
	e.Identity, e.misread = simpleIdentity(words[0])
	r.parsePermissions(&e, words[1])
	if l.setsPassword() {
		e.Password = words[2]
	}
	// People note whose line it is in its comment, and sometimes the password.
	if comment := text[l.comment.Start:l.comment.End]; e.Password == "" || !strings.Contains(comment, e.Password) {
		e.Name = strings.Trim(strings.TrimPrefix(strings.TrimPrefix(comment, ";"), "//"), spaces)
	}
	if l.afterBOM {
		e.misread = "SourceMod takes the file's byte order mark for part of this line"
	}
	return e, true
}

// split finds the words and the comment of a line that is at offset in the file.
func (l *simpleLine) split(line string, offset int) (words []string) {
	end := len(beforeComment.FindString(line))
	for strings.HasPrefix(line[end:], "/") && !strings.HasPrefix(line[end:], "//") {
		end += 1 + len(beforeComment.FindString(line[end+1:]))
	}
	l.comment = span{Start: offset + end, End: offset + len(line)}
	for _, at := range simpleWord.FindAllStringIndex(line[:end], -1) {
		words = append(words, unquoted(line[at[0]:at[1]]))
		l.words = append(l.words, span{Start: offset + at[0], End: offset + at[1]})
	}
	return words
}

func unquoted(word string) string {
	if inside, ok := strings.CutPrefix(word, `"`); ok {
		word = strings.TrimSuffix(inside, `"`)
	}
	return clip(word)
}

var takenForSteamID = regexp.MustCompile(`^(?:STEAM_|[01]:|\[U:.*\]$)`)

func simpleIdentity(word string) (who Identity, misread string) {
	if takenForSteamID.MatchString(word) {
		return steamIdentity(word)
	}
	if address, isIP := strings.CutPrefix(word, "!"); isIP {
		return Identity{byIP, address}, ""
	}
	if id, ok := steamid.Parse(word); ok {
		return Identity{bySteam, id.String()}, "SourceMod takes a SteamID that is written like this for a player's name"
	}
	return Identity{byName, word}, ""
}

// parsePermissions reads [IMMUNITY:]FLAGS or [IMMUNITY:]@GROUP.
func (r *Roster) parsePermissions(e *entry, word string) {
	if e.Immunity, word, e.line.setsImmunity = cutNumber(word); e.line.setsImmunity {
		word = strings.TrimPrefix(word, ":")
	}
	if name, isGroup := strings.CutPrefix(word, "@"); isGroup {
		if e.Groups = []string{name}; r.group(name) == nil {
			e.misread = r.noSuchGroup(name)
		}
		return
	}
	if e.Immunity == 0 && strings.Contains(word, "$") {
		e.Immunity, e.line.setsImmunity, word = namedImmunities["$"], true, strings.ReplaceAll(word, "$", "")
	}
	e.Flags = r.readFlags(SimpleName, e.lineNo, word)
}
