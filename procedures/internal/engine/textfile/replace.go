package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxLinesNamed bounds the line numbers in the error for an ambiguous match.
const maxLinesNamed = 10

// A Replacement is the outcome of [Replace].
type Replacement struct {
	Data  []byte
	Line  int // of the first match
	Count int
}

// Replace puts with in the place of old, which must occur exactly once unless
// all is set. LF and CRLF match each other, and with takes on the line ending
// of text. It makes one copy of text, which may be large.
func Replace(text []byte, old, with string, all bool) (Replacement, error) {
	old, with = toLF(old), WithNewlines(with, text)
	first, _ := find(text, old, 0)
	if first < 0 {
		return Replacement{}, notFound(text, old)
	}
	if second, _ := find(text, old, pastStart(text, first)); second >= 0 && !all {
		return Replacement{}, ambiguous(text, old)
	}
	out := Replacement{Line: lineAt(text, first)}
	size := len(text)
	for start, end := find(text, old, first); start >= 0; start, end = find(text, old, end) {
		out.Count, size = out.Count+1, size+len(with)-(end-start)
	}
	if size-len(text) > MaxBytes {
		return Replacement{}, ErrTooLarge
	}
	out.Data = make([]byte, 0, size)
	done := 0
	for start, end := find(text, old, first); start >= 0; start, end = find(text, old, end) {
		out.Data, done = append(append(out.Data, text[done:start]...), with...), end
	}
	out.Data = append(out.Data, text[done:]...)
	return out, nil
}

// find returns the next place in text that reads as old once CRLF is LF, or -1.
func find(text []byte, old string, from int) (start, end int) {
	head, _, _ := strings.Cut(old, "\n")
	lead := []byte(cmp.Or(head, "\n"))
	for old != "" {
		at := bytes.Index(text[from:], lead)
		if at < 0 {
			break
		}
		start = from + at
		if head == "" && at > 0 && text[start-1] == '\r' {
			start--
		}
		if length, ok := prefixLength(text[start:], old); ok {
			return start, start + length
		}
		from += at + 1
	}
	return -1, -1
}

// prefixLength returns how many of the first bytes of text read as old.
func prefixLength(text []byte, old string) (length int, ok bool) {
	for i := range len(old) {
		if bytes.HasPrefix(text[length:], crlf) {
			length++
		}
		if length == len(text) || text[length] != old[i] {
			return 0, false
		}
		length++
	}
	return length, true
}

// pastStart returns the first offset at which a match other than the one at start may begin.
func pastStart(text []byte, start int) int {
	if bytes.HasPrefix(text[start:], crlf) {
		return start + len(crlf)
	}
	return start + 1
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], lf) }

func notFound(text []byte, old string) error {
	words := squeeze([]byte(old))
	switch {
	case strings.Contains(old, Unread):
		return errors.New("old was not found: " + Unread + " stands for bytes that are not UTF-8, so name the file's encoding, or match the text beside it")
	case len(words) > 0 && bytes.Contains(squeeze(text), words):
		return errors.New("old was not found, though text that differs only in spaces, tabs or line breaks was: copy it exactly")
	case !utf8.Valid(text) && !IsASCII(old):
		return errors.New("old was not found, perhaps because the file is not UTF-8: name its encoding")
	}
	return errors.New("old was not found: read the file again and copy the text exactly")
}

// squeeze leaves one space after each word but the last.
func squeeze(text []byte) []byte {
	words := make([]byte, 0, len(text)+1)
	for word := range bytes.FieldsSeq(text) {
		words = append(append(words, word...), ' ')
	}
	return bytes.TrimSuffix(words, []byte(" "))
}

func ambiguous(text []byte, old string) error {
	var lines []string
	for at, _ := find(text, old, 0); at >= 0 && len(lines) < maxLinesNamed; at, _ = find(text, old, pastStart(text, at)) {
		lines = append(lines, fmt.Sprint(lineAt(text, at)))
	}
	if len(lines) == maxLinesNamed {
		lines[maxLinesNamed-1] += " and perhaps more"
	}
	return fmt.Errorf("old is ambiguous: it matches more than once, at lines %s; add text around it, or set all", strings.Join(lines, ", "))
}
