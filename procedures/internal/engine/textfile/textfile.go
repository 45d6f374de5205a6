// Package textfile reads, searches and edits text as people save it. An edit
// leaves alone the byte order mark, the line endings and any bytes that are
// not UTF-8. Errors do not name the file, which the caller knows.
package textfile

import (
	"bytes"
	"errors"
	"strings"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\uFEFF"

// MaxBytes bounds the text that one call reads or writes.
const MaxBytes = 1 << 20

// Check refuses data that is not text, naming the cause.
func Check(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")), bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return errors.New("it is saved as UTF-16, which neither the game nor spcomp reads; save it as UTF-8")
	case bytes.IndexByte(data, 0) >= 0:
		return errors.New("it holds NUL bytes, so it is binary or UTF-16, not UTF-8 text")
	}
	return nil
}

// Newline returns the line ending that most of text's lines have.
func Newline(text string) string {
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
