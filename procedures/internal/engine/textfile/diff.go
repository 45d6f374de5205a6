package textfile

import (
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
)

// MaxDiffBytes bounds a diff that is stored or shown.
const MaxDiffBytes = 64 << 10

// Diff returns a unified diff of two versions of the file at name.
func Diff(name, before, after string) string {
	return strings.ToValidUTF8(udiff.Unified("a/"+name, "b/"+name, before, after), "\uFFFD")
}

// Clip cuts text to the whole lines that fit in limit bytes.
func Clip(text string, limit int) (clipped string, cut bool) {
	if len(text) <= limit {
		return text, false
	}
	return text[:strings.LastIndexByte(text[:limit], '\n')+1], true
}
