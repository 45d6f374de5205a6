// Package textfile reads, searches and edits text as people save it. An edit
// leaves alone the byte order mark, the line endings and any bytes that are
// not UTF-8. Errors do not name the file, which the caller knows.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\uFEFF"

// MaxBytes bounds the text that one call reads or writes.
const MaxBytes = 1 << 20

var lf, crlf = []byte("\n"), []byte("\r\n")

// The errors of [Check].
var (
	ErrUTF16  = errors.New("it is saved as UTF-16, which neither the game nor spcomp reads")
	ErrBinary = errors.New("it holds NUL bytes, so it is binary or UTF-16, not UTF-8 text")
)

// Check refuses what is not text, naming the cause. It takes a file's bytes, or what [Encoding.Decode] made of them.
func Check(text []byte) error {
	const advice = "%w; read it with the encoding %s, and write it as UTF-8"
	switch {
	case bytes.HasPrefix(text, []byte("\xFF\xFE")):
		return fmt.Errorf(advice, ErrUTF16, "utf-16le")
	case bytes.HasPrefix(text, []byte("\xFE\xFF")):
		return fmt.Errorf(advice, ErrUTF16, "utf-16be")
	case bytes.HasPrefix(text, []byte("\uFFFE")):
		return fmt.Errorf(advice, ErrUTF16, "of the other byte order")
	case bytes.IndexByte(text, 0) >= 0:
		return ErrBinary
	}
	return nil
}

// Newline returns the line ending that most of text's lines have.
func Newline(text []byte) string {
	if 2*bytes.Count(text, crlf) > bytes.Count(text, lf) {
		return "\r\n"
	}
	return "\n"
}

// WithNewlines returns added with the line ending of the text that it goes into.
func WithNewlines(added string, text []byte) string {
	return strings.ReplaceAll(toLF(added), "\n", Newline(text))
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
