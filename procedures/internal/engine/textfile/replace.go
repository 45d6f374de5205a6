package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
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
// of data.
func Replace(data []byte, old, with string, all bool) (Replacement, error) {
	if err := Check(data); err != nil {
		return Replacement{}, err
	}
	text := string(data)
	plain, old := toLF(text), toLF(old)
	first := strings.Index(plain, old)
	switch {
	case first < 0 || old == "":
		return Replacement{}, notFound(plain, old)
	case !all && first != strings.LastIndex(plain, old):
		return Replacement{}, ambiguous(plain, old)
	}
	with = strings.ReplaceAll(toLF(with), "\n", Newline(text))
	kept := strings.Split(plain, old)
	if (len(kept)-1)*(len(with)-len(old)) > MaxBytes {
		return Replacement{}, ErrTooLarge
	}
	var out bytes.Buffer
	for _, piece := range kept[:len(kept)-1] {
		end := rawLength(text, len(piece))
		out.WriteString(text[:end])
		out.WriteString(with)
		text = text[end+rawLength(text[end:], len(old)):]
	}
	out.WriteString(text)
	return Replacement{out.Bytes(), lineAt(plain, first), len(kept) - 1}, nil
}

// rawLength returns how many bytes of text make its first n once CRLF is LF.
func rawLength(text string, n int) (length int) {
	for range n {
		if strings.HasPrefix(text[length:], "\r\n") {
			length++
		}
		length++
	}
	return length
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

func notFound(text, old string) error {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	switch {
	case strings.Contains(old, "\uFFFD"):
		return errors.New("old was not found: \uFFFD stands for bytes that are not UTF-8, so match the text beside it")
	case squeeze(old) != "" && strings.Contains(squeeze(text), squeeze(old)):
		return errors.New("old was not found, though text that differs only in spaces, tabs or line breaks was: copy it exactly")
	}
	return errors.New("old was not found: read the file again and copy the text exactly")
}

func ambiguous(text, old string) error {
	var lines []string
	for from := 0; len(lines) < maxLinesNamed; from++ {
		at := strings.Index(text[from:], old)
		if at < 0 {
			break
		}
		from += at
		lines = append(lines, fmt.Sprint(lineAt(text, from)))
	}
	if len(lines) == maxLinesNamed {
		lines[maxLinesNamed-1] += " and perhaps more"
	}
	return fmt.Errorf("old is ambiguous: it matches more than once, at lines %s; add text around it, or set all", strings.Join(lines, ", "))
}
