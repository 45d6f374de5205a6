package textfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A browser's textarea turns each of these into LF.
var (
	lineEnding = regexp.MustCompile(`\r\n?`)
	rawLine    = regexp.MustCompile(`[^\r\n]*(\r\n|\r|\n)|[^\r\n]+`)
)

// ForEditor returns text as a browser's textarea holds it: valid UTF-8, with
// LF line endings and no byte order mark.
func ForEditor(text string) string {
	return strings.ToValidUTF8(lineEnding.ReplaceAllString(strings.TrimPrefix(text, BOM), "\n"), Unread)
}

// FromEditor undoes [ForEditor] for an edited copy of original. The lines that
// were not edited keep their bytes, and the rest take the usual line ending.
// typed is those other lines alone.
func FromEditor(original, edited string) (text, typed string) {
	body := strings.TrimPrefix(original, BOM)
	raw := rawLine.FindAllString(body, -1)
	before := slices.Collect(strings.Lines(ForEditor(original)))
	after := slices.Collect(strings.Lines(lineEnding.ReplaceAllString(edited, "\n")))
	newline := Newline([]byte(body))

	var lines, fresh []string
	done := 0
	for _, change := range lcs.DiffLines(before, after) {
		lines = append(lines, raw[done:change.Start]...)
		for _, line := range after[change.ReplStart:change.ReplEnd] {
			lines = append(lines, strings.Replace(line, "\n", newline, 1))
		}
		fresh, done = append(fresh, after[change.ReplStart:change.ReplEnd]...), change.End
	}
	lines = append(lines, raw[done:]...)
	for i := 1; i < len(lines); i++ {
		if lines[i] == "\n" && strings.HasSuffix(lines[i-1], "\r") { // or the two endings would read as one
			lines[i] = "\r\n"
		}
	}
	return original[:len(original)-len(body)] + strings.Join(lines, ""), strings.Join(fresh, "")
}
