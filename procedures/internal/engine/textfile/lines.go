package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
)

// ErrTooLarge means that a call would read or add more than [MaxBytes].
var ErrTooLarge = fmt.Errorf("the text is too large: the limit is 1 MiB (%d bytes) a call", MaxBytes)

// ReadLines returns lines first to last, counted from 1, of a text of any
// size. A last of 0 means the end.
func ReadLines(r io.Reader, first, last int) ([]byte, error) {
	reader := bufio.NewReader(r)
	head, _ := reader.Peek(reader.Size())
	if err := Check(head); err != nil {
		return nil, err
	}
	var text []byte
	total := 0
	for number := 1; last == 0 || number <= last; {
		piece, err := reader.ReadSlice('\n')
		if len(piece) > 0 {
			total = number
		}
		if number >= first {
			text = append(text, piece...)
		}
		switch {
		case len(text) > MaxBytes:
			return nil, ErrTooLarge
		case err == nil:
			number++
		case errors.Is(err, io.EOF) && first > max(total, 1):
			return nil, fmt.Errorf("line %d is past its end, which is line %d", first, total)
		case errors.Is(err, io.EOF):
			return text, Check(text)
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
	return text, Check(text)
}

// maxExcerptBytes bounds what is shown of a matching line.
const maxExcerptBytes = 240

// A Match is a line that holds a pattern.
type Match struct {
	Line int
	Text string // a long line is cut around the match, and … marks each cut
}

// Search yields the lines of text that pattern matches.
func Search(text string, pattern *regexp.Regexp) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		number := 0
		for line := range strings.Lines(strings.TrimPrefix(text, BOM)) {
			number++
			line = strings.TrimRight(line, "\r\n")
			if at := pattern.FindStringIndex(line); at != nil && !yield(Match{number, excerpt(line, at[0])}) {
				return
			}
		}
	}
}

func excerpt(line string, at int) string {
	if len(line) <= maxExcerptBytes {
		return strings.Clone(line) // lets go of the whole file
	}
	start := max(0, at-maxExcerptBytes/4)
	end := min(len(line), start+maxExcerptBytes)
	text := strings.ToValidUTF8(line[start:end], "")
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
