package adminfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

// An editor collects replacements by their places in the text as it was.
type editor struct {
	text, newline string
	// unended says that the file's last line had no ending. text has one, and the result again has none.
	unended      bool
	replacements []replacement
}

type replacement struct {
	at   span
	with string
}

func newEditor(text string) *editor {
	e := &editor{text: text, newline: textfile.Newline([]byte(text))}
	if e.unended = text != "" && !strings.HasSuffix(text, "\n"); e.unended {
		e.text += e.newline
	}
	return e
}

// replace gives each \n of with the file's own line ending.
func (e *editor) replace(at span, with string) {
	e.replacements = append(e.replacements, replacement{at, strings.ReplaceAll(with, "\n", e.newline)})
}

func (e *editor) insert(offset int, text string) { e.replace(span{Start: offset, End: offset}, text) }

// lineBefore returns what the line holds before offset.
func (e *editor) lineBefore(offset int) string {
	return e.text[strings.LastIndexByte(e.text[:offset], '\n')+1 : offset]
}

func isBlank(text string) bool { return strings.Trim(text, spaces) == "" }

// remove takes the lines too, if they hold nothing else.
func (e *editor) remove(at span) {
	before := e.lineBefore(at.Start)
	if after, _, _ := strings.Cut(e.text[at.End:], "\n"); isBlank(before) && isBlank(after) {
		at = span{Start: at.Start - len(before), End: min(at.End+len(after)+1, len(e.text))}
	}
	e.replace(at, "")
}

func (e *editor) String() string {
	slices.SortStableFunc(e.replacements, func(a, b replacement) int {
		return cmp.Or(cmp.Compare(a.at.Start, b.at.Start), cmp.Compare(a.at.End, b.at.End))
	})
	var edited strings.Builder
	copied := 0
	for _, r := range e.replacements {
		edited.WriteString(e.text[copied:max(copied, r.at.Start)] + r.with)
		copied = max(copied, r.at.End)
	}
	edited.WriteString(e.text[copied:])
	if e.unended {
		return strings.TrimSuffix(edited.String(), e.newline)
	}
	return edited.String()
}

func quoted(text string) string { return `"` + text + `"` }

// assign gives each of the wanted values a place: one that has it already, or
// else a spare one. It returns, for each value, an index into present, or -1.
func assign(wanted, present []string) (places []int) {
	for _, value := range wanted {
		places = append(places, slices.Index(present, value))
	}
	for spare := range present {
		if free := slices.Index(places, -1); free >= 0 && !slices.Contains(places, spare) {
			places[free] = spare
		}
	}
	return places
}
