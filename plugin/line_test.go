package plugin

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var splitCases = map[string][][]string{
	"":                        nil,
	" ;; // nothing":          nil,
	"echo hi; quit":           {{"echo", "hi"}, {"quit"}},
	`"quit"`:                  {{"quit"}},
	"echo a\nquit":            {{"echo", "a"}, {"quit"}},
	"say \"a\nquit":           {{"say", "a"}, {"quit"}},
	"say \"a\r\nquit\r\n":     {{"say", "a"}, {"quit"}},
	`say "a\"; quit`:          {{"say", `a\`}, {"quit"}},
	`echo "//"; quit`:         {{"echo", "//"}, {"quit"}},
	`say "gg; quit"`:          {{"say", "gg; quit"}},
	`say "gg; quit`:           {{"say", "gg; quit"}},
	"echo hi // x; quit":      {{"echo", "hi"}},
	"echo hi//\"\nquit":       {{"echo", "hi"}, {"quit"}},
	`a"b"c "" /d`:             {{"a", "b", "c", "", "/d"}},
	"kickid [U:1:7] it's {x}": {{"kickid", "[U", ":", "1", ":", "7]", "it", "'", "s", "{", "x", "}"}},
	"\thostname\tcafé\xff":    {{"hostname", "café\xff"}},
}

func words(commands []Command) (all [][]string) {
	for _, command := range commands {
		var args []string
		for _, arg := range command.Args {
			args = append(args, arg.Text)
		}
		all = append(all, args)
	}
	return all
}

func TestSplit(t *testing.T) {
	for text, want := range splitCases {
		if diff := cmp.Diff(want, words(Split(text))); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for text := range splitCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, command := range Split(text) {
			if want := 1 + strings.Count(text[:command.Args[0].Start], "\n"); command.Line != want {
				t.Fatalf("%+v is on line %d", command, want)
			}
			for _, arg := range command.Args {
				source := text[arg.Start:arg.End]
				if arg.Quoted {
					source = strings.TrimSuffix(source[1:], `"`)
				}
				if arg.Start < end || source != arg.Text || strings.ContainsAny(arg.Text, "\"\n") {
					t.Fatalf("%+v does not match its place, which holds %q", arg, source)
				}
				end = arg.End
			}
		}
	})
}

func TestQuotedTextIsOneArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("ab é;;//\\'{:\t%\"\n\r\x00"))).Draw(t, "text")
		quoted, err := Quote(text)
		if refused := strings.ContainsAny(text, "\"\n\r\x00"); refused != errors.Is(err, ErrInvalid) {
			t.Fatalf("Quote gave %q, %v", quoted, err)
		}
		want := [][]string{{"say", text, "x"}, {"next"}}
		if diff := cmp.Diff(want, words(Split("say "+quoted+" x; next"))); err == nil && diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestLinesThatTheEngineWouldDropAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		strings.Repeat("a", 510): "",
		strings.Repeat("a", 511): "limit is 510 bytes",
		strings.Repeat("a ", 64): "",
		strings.Repeat("a:", 33): "66 arguments",
		"echo a\x00b":            "NUL",
		" // nothing":            "empty",
	} {
		if err := CheckLine(line); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}
