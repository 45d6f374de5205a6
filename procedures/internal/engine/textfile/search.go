package textfile

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
)

// maxExcerptBytes bounds what is shown of a line. A longer one is cut around the match, and … marks each cut.
const maxExcerptBytes = 240

// A Match is a line that holds a pattern. Its methods return copies, so what they return does not keep the whole text in memory.
type Match struct {
	Line int

	text       []byte
	start, end int // of the line in text
	at         int // of the match in the line
}

// Search yields the lines of text that pattern matches.
func Search(text []byte, pattern *regexp.Regexp) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		m := Match{text: bytes.TrimPrefix(text, []byte(BOM))}
		for line := range bytes.Lines(m.text) {
			m.Line, m.start, m.end = m.Line+1, m.end, m.end+len(line)
			if at := pattern.FindIndex(bytes.TrimRight(line, "\r\n")); at != nil {
				if m.at = at[0]; !yield(m) {
					return
				}
			}
		}
	}
}

// Text returns the line.
func (m Match) Text() string { return excerpt(m.text[m.start:m.end], m.at) }

// Around returns up to n lines on each side of the match.
func (m Match) Around(n int) (before, after []string) {
	earlier, _ := LastLines(m.text[:m.start], max(n, 1))
	return excerpts(earlier, n), excerpts(m.text[m.end:], n)
}

func excerpts(text []byte, n int) (lines []string) {
	for line := range bytes.Lines(text) {
		if len(lines) == n {
			break
		}
		lines = append(lines, excerpt(line, 0))
	}
	return lines
}

func excerpt(line []byte, at int) string {
	if line = bytes.TrimRight(line, "\r\n"); len(line) <= maxExcerptBytes {
		return string(line)
	}
	start := max(0, at-maxExcerptBytes/4)
	end := min(len(line), start+maxExcerptBytes)
	text := strings.ToValidUTF8(string(line[start:end]), "")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
