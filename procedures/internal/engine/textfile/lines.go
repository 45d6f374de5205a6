package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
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
	if first <= 1 && last == 0 {
		return readWhole(reader)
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

func readWhole(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err == nil && len(text) > MaxBytes {
		err = ErrTooLarge
	}
	if err != nil {
		return nil, err
	}
	return text, Check(text)
}

// LastLines returns the last n lines of text, and whether any text comes before them.
func LastLines(text []byte, n int) (lines []byte, preceded bool) {
	end := len(bytes.TrimSuffix(text, lf))
	for range n {
		if end = bytes.LastIndexByte(text[:end], '\n'); end < 0 {
			return text, false
		}
	}
	return text[end+1:], true
}

// CountLines counts the lines of a text of any size.
func CountLines(r io.Reader) (lines int, err error) {
	piece, unended := make([]byte, 64<<10), 0
	for err == nil {
		var n int
		if n, err = r.Read(piece); n > 0 {
			lines, unended = lines+bytes.Count(piece[:n], lf), 1-bytes.Count(piece[n-1:n], lf)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return lines + unended, err
}

// Number puts a number and a tab before each line, starting from first.
func Number(text []byte, first int) (numbered []byte) {
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte(BOM))) {
		numbered = fmt.Appendf(numbered, "%d\t%s", first, line)
		first++
	}
	return numbered
}
