package textfile

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	os.Exit(m.Run())
}

// outcome lets one table hold results and errors.
func outcome(data []byte, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return string(data)
}

func matches(got, want string) bool {
	cause, fails := strings.CutPrefix(want, "error: ")
	return got == want || fails && strings.HasPrefix(got, "error: ") && strings.Contains(got, cause)
}

func TestReadLines(t *testing.T) {
	long := strings.Repeat("x", MaxBytes-1) + "\n"
	for i, c := range []struct {
		text        string
		first, last int
		want        string
	}{
		{"", 0, 0, ""},
		{"", 1, 5, ""},
		{"a\r\nb\r\nc", 0, 0, "a\r\nb\r\nc"},
		{"a\r\nb\r\nc", 2, 2, "b\r\n"},
		{"a\nb\nc", 3, 0, "c"},
		{"a\nb\nc", 0, 1, "a\n"},
		{"a\nb\n", 2, 99, "b\n"},
		{"a\nb\n", 3, 0, "error: line 3 is past its end, which is line 2"},
		{long, 0, 0, long},
		{long + "x", 0, 0, "error: 1 MiB"},
		{long + long + "end", 3, 3, "end"},
		{"FFPS\x00\nabc", 2, 2, "error: binary"},
		{strings.Repeat("x", 9000) + "\x00", 0, 0, "error: binary"},
		{"\xFF\xFEa\x00", 0, 0, "error: saved as UTF-16"},
	} {
		if got := outcome(ReadLines(strings.NewReader(c.text), c.first, c.last)); !matches(got, c.want) {
			t.Errorf("case %d gives %.80q, want %.80q", i, got, c.want)
		}
	}
}

func TestReplace(t *testing.T) {
	for _, c := range []struct {
		text, old, with string
		all             bool
		want            string
	}{
		{"a b c", "b", "", false, "a  c"},
		{"a b c", "b", "$0 $1", false, "a $0 $1 c"},
		{"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", false, "x\r\ny\r\nz\r\nc\r\n"},
		{"a\r\nb\r\nc\r\n", "\nb\n", "-", false, "a-c\r\n"},
		{"a\nb\n", "a\r\nb", "x\r\ny", false, "x\ny\n"},
		{BOM + "caf\xE9\r\nb\nc", "b", "é", false, BOM + "caf\xE9\r\né\nc"},
		{"a\r\nb\r\na", "a", "aa", true, "aa\r\nb\r\naa"},
		{"a\nb\na", "a", "x", false, "error: at lines 1, 3"},
		{"aaa", "aa", "x", false, "error: ambiguous"},
		{"abc", "x", "y", true, "error: not found"},
		{"\tif (a)\n\t\tb();", "  if (a)\n    b();", "", false, "error: differs only in spaces"},
		{"caf\xE9", "caf\uFFFD", "", false, "error: not UTF-8"},
		{"a\x00", "a", "b", false, "error: binary"},
		{"aaa", "a", strings.Repeat("x", MaxBytes/2), true, "error: 1 MiB"},
	} {
		data, err := Encoding("").Edit([]byte(c.text), func(text []byte) ([]byte, error) {
			edit, err := Replace(text, c.old, c.with, c.all)
			return edit.Data, err
		})
		if got := outcome(data, err); !matches(got, c.want) {
			t.Errorf("replacing %q in %q gives %.80q, want %q", c.old, c.text, got, c.want)
		}
	}
}

func TestReplaceTakesCRLFForLF(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "\n", "\r\n"}))
	rapid.Check(t, func(t *rapid.T) {
		text, old := strings.Join(pieces.Draw(t, "text"), ""), toLF(strings.Join(pieces.Draw(t, "old"), ""))
		plain := toLF(text)
		edit, err := Replace([]byte(text), old, "x", true)
		if found := old != "" && strings.Contains(plain, old); found != (err == nil) || found && toLF(string(edit.Data)) != strings.ReplaceAll(plain, old, "x") {
			t.Fatalf("the result is %q, %v", edit.Data, err)
		}
		_, once := Replace([]byte(text), old, "x", false)
		if err == nil && (once == nil) != (strings.Index(plain, old) == strings.LastIndex(plain, old)) {
			t.Fatalf("replacing once gives the error %v", once)
		}
	})
}

func TestADiffTurnsOneVersionIntoTheOther(t *testing.T) {
	lines := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "ab\n", "\n"})).Draw(t, "lines"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		head, tail := "first\n"+lines.Draw(t, "head"), lines.Draw(t, "tail")
		before, after := head+lines.Draw(t, "old")+tail, head+lines.Draw(t, "new")+tail
		diff, cut := Diff("a", []byte(before), []byte(after))
		if got := patch(t, before, diff); got != after || cut {
			t.Fatalf("the diff gives %q, want %q:\n%s", got, after, diff)
		}
	})
}

// patch applies a unified diff, and checks its context.
func patch(t *rapid.T, text, diff string) (patched string) {
	lines, at := slices.Collect(strings.Lines(text)), 0
	for line := range strings.Lines(strings.TrimPrefix(diff, "--- a/a\n+++ b/a\n")) {
		var from int
		switch _, err := fmt.Sscanf(line, "@@ -%d", &from); {
		case err == nil:
			patched, at = patched+strings.Join(lines[at:from-1], ""), from-1
		case line[0] == '+':
			patched += line[1:]
		case lines[at] != line[1:]:
			t.Fatalf("line %d is not %q", at+1, line)
		case line[0] == ' ':
			patched, at = patched+line[1:], at+1
		default:
			at++
		}
	}
	return patched + strings.Join(lines[at:], "")
}

func TestADiffOfFarApartChangesIsCutAndInventsNone(t *testing.T) {
	var body strings.Builder
	for i := range 2 * maxComparedLines {
		fmt.Fprintln(&body, i)
	}
	diff, cut := Diff("a", []byte(body.String()), []byte("top\n"+body.String()+"end\n"))
	if want := "--- a/a\n+++ b/a\n@@ -1,3 +1,4 @@\n+top\n 0\n 1\n 2\n"; diff != want || !cut {
		t.Errorf("cut is %v, and the diff is:\n%s", cut, diff)
	}
}

func TestSearch(t *testing.T) {
	filler := strings.Repeat("é", 500)
	text := BOM + "key one\r\nother\r\n" + filler + "x key" + filler + "\r\nkey"
	got := slices.Collect(Search([]byte(text), regexp.MustCompile(`^key one$| key`)))
	if len(got) != 2 || got[0].Line != 1 || got[0].Text() != "key one" || got[1].Line != 3 {
		t.Fatalf("the matches are %v", got)
	}
	if !regexp.MustCompile(`^…é+x keyé+…$`).MatchString(got[1].Text()) || len(got[1].Text()) > maxExcerptBytes+len("……") {
		t.Errorf("the long line is shown as %q", got[1].Text())
	}
}

func TestFromEditor(t *testing.T) {
	for _, c := range []struct{ original, edited, want string }{
		{"", "a\n", "a\n"},
		{BOM + "a\r\nb\r\n", "a\nx\ny\n", BOM + "a\r\nx\r\ny\r\n"},
		{"a\r\nb", "a\nb\nc", "a\r\nb\r\nc"},
		{"a\nb\r\nc\n", "x\nb\nc\n", "x\nb\r\nc\n"},
		{"caf\xE9\nb\n", "caf\uFFFD\nx\n", "caf\xE9\nx\n"},
		{"a\n", "a\r\nb\r\n", "a\nb\n"},
		{"a\rb\n", "a\n\nb\n", "a\r\r\nb\n"},
	} {
		if got, _ := FromEditor(c.original, c.edited); got != c.want {
			t.Errorf("FromEditor(%q, %q) = %q, want %q", c.original, c.edited, got, c.want)
		}
	}
}

func TestEditorRoundTrip(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "é", "\xE9", "\n", "\r\n", "\r"}))
	rapid.Check(t, func(t *rapid.T) {
		original := rapid.SampledFrom([]string{"", BOM}).Draw(t, "bom") + strings.Join(pieces.Draw(t, "original"), "")
		if got, _ := FromEditor(original, ForEditor(original)); got != original {
			t.Fatalf("an unedited %q came back as %q", original, got)
		}
		edited := ForEditor(strings.Join(pieces.Draw(t, "edited"), ""))
		saved, _ := FromEditor(original, edited)
		if got := ForEditor(saved); got != edited {
			t.Fatalf("%q was saved and opens as %q", edited, got)
		}
	})
}
