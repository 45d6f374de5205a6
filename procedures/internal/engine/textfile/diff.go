package textfile

import (
	"bytes"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
)

// MaxDiffBytes bounds a diff that is stored or shown.
const MaxDiffBytes = 64 << 10

// Comparing takes memory for each line, so it stops this far past the first difference.
const (
	maxComparedLines = 50_000
	maxComparedBytes = 2 * MaxBytes
)

// Diff returns a unified diff of two versions of the file at name, and whether it leaves changes out.
func Diff(name string, before, after []byte) (diff string, cut bool) {
	skipped, before, after := withoutSharedEnds(before, after)
	old, edited := comparedPart(before), comparedPart(after)
	partial := len(old) < len(before) || len(edited) < len(after)
	unified, _ := udiff.ToUnifiedDiff("a/"+name, "b/"+name, old, udiff.Lines(old, edited), udiff.DefaultContextLines) // the edits are its own
	if last := len(unified.Hunks) - 1; partial && last > 0 {
		unified.Hunks = unified.Hunks[:last] // it may show only that the two parts end at different places
	}
	for _, hunk := range unified.Hunks {
		hunk.FromLine += skipped
		hunk.ToLine += skipped
	}
	diff, cut = Clip(strings.ToValidUTF8(unified.String(), Unread), MaxDiffBytes)
	return diff, cut || partial
}

// withoutSharedEnds drops the lines that a and b both start or end with, but for those that a diff shows.
func withoutSharedEnds(a, b []byte) (skippedLines int, restOfA, restOfB []byte) {
	shared := commonPrefix(a, b)
	shown, _ := LastLines(a[:shared], udiff.DefaultContextLines+1)
	start := shared - len(shown)

	suffix := 0
	for suffix < min(len(a), len(b))-shared && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	dropped := a[len(a)-suffix:]
	for range udiff.DefaultContextLines + 1 {
		_, dropped, _ = bytes.Cut(dropped, lf)
	}
	return bytes.Count(a[:start], lf), a[start : len(a)-len(dropped)], b[start : len(b)-len(dropped)]
}

func commonPrefix(a, b []byte) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func comparedPart(text []byte) string {
	size, lines := 0, 0
	for line := range bytes.Lines(text) {
		if lines++; lines > maxComparedLines || size+len(line) > maxComparedBytes {
			break
		}
		size += len(line)
	}
	return string(text[:size])
}

// Clip cuts text to the whole lines that fit in limit bytes.
func Clip(text string, limit int) (clipped string, cut bool) {
	if len(text) <= limit {
		return text, false
	}
	return text[:strings.LastIndexByte(text[:limit], '\n')+1], true
}
