package textfile

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

// An edit that changes nothing is refused, or gives back every byte.
func FuzzEditKeepsBytes(f *testing.F) {
	for _, label := range []string{"utf-8", "latin1", "gbk", "shift_jis", "utf-16le", "iso-2022-jp"} {
		f.Add(label, []byte("caf\xe9 \x82\xa0\r\n"))
		f.Add(label, []byte(BOM+"ab\n"))
	}
	f.Fuzz(func(t *testing.T, label string, data []byte) {
		var e Encoding
		if e.UnmarshalText([]byte(label)) != nil {
			return
		}
		if again, err := e.Edit(data, func(text []byte) ([]byte, error) { return text, nil }); err == nil && !bytes.Equal(again, data) {
			t.Errorf("in %s, %q became %q", e, data, again)
		}
	})
}

func FuzzReplace(f *testing.F) {
	f.Add("a\nb\na\nb\n", "a\nb", "c\n")
	f.Add("aaa\n", "aa", "")
	f.Fuzz(func(t *testing.T, text, old, with string) {
		got, err := Replace([]byte(text), old, with, true)
		if old == "" || strings.Contains(text+old+with, "\r") {
			return
		}
		want := strings.ReplaceAll(text, old, with)
		if (err == nil) != strings.Contains(text, old) && len(want) <= MaxBytes || err == nil && string(got.Data) != want {
			t.Fatalf("got %q, %v; want %q", got.Data, err, want)
		}
		if err != nil || !strings.Contains(text, "\n") {
			return
		}
		crlf := strings.NewReplacer("\n", "\r\n").Replace
		if got, err := Replace([]byte(crlf(text)), old, with, true); !errors.Is(err, ErrTooLarge) && string(got.Data) != crlf(want) {
			t.Errorf("with CRLF, got %q, %v; want %q", got.Data, err, crlf(want))
		}
	})
}
