package cfgfile

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/textfile"
)

func TestMain(m *testing.M) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	os.Exit(m.Run())
}

func set(text, cvar, value string) (string, error) {
	file, err := Parse([]byte(text))
	if err != nil {
		return "", err
	}
	data, err := file.Set(cvar, value)
	return string(data), err
}

func TestGet(t *testing.T) {
	for _, c := range []struct {
		text, value string
		line        int // 0 if it is not set
	}{
		{`sv_x 1 // keep`, "1", 1},
		{`sv_x 1;`, "1", 1},
		{`sv_y 5; SV_X "a;b // c"`, "a;b // c", 1},
		{"sv_x 1\r\n\r\nSM_CVAR \"sv_x\" 2\r\nsv_x\r\n", "2", 3},
		{textfile.BOM + "sv_x 1", "1", 1},
		{`sv_x ""`, "", 1},
		{`sv_x {EU} Bob's  Pub // note`, "{EU} Bob's  Pub", 1},
		{`sv_x http://host/tf`, "http:", 1},
		{`sv_x "open`, "open", 1},
		{`sm_cvar sv_x a b`, "a", 1},
		{"// sv_x 1\nsv_xy 1\necho sv_x 1\nalias a \"sv_x 1\"\nsm_cvar sv_x\nsm_cvar", "", 0},
	} {
		file, err := Parse([]byte(c.text))
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if s, found := file.Get("sv_x"); s.Value != c.value || s.Line != c.line || found != (c.line > 0) {
			t.Errorf("%q gives %q on line %d, want %q on line %d", c.text, s.Value, s.Line, c.value, c.line)
		}
	}
}

var setCases = []struct{ text, cvar, value, want string }{
	{`sv_x 1 // keep`, "sv_x", "2", `sv_x 2 // keep`},
	{`sv_x 1; sv_y 5`, "sv_y", "6", `sv_x 1; sv_y 6`},
	{`sv_x 1; sv_y 5`, "SV_X", "2", `sv_x 2; sv_y 5`},
	{`sm_cvar sv_x "1"`, "sv_x", "2", `sm_cvar sv_x "2"`},
	{"// sv_x 1\n", "sv_x", "2", "// sv_x 1\nsv_x 2\n"},
	{"// sv_x 1", "sv_x", "2", "// sv_x 1\nsv_x 2\n"},
	{"sv_x 1\nsv_x 3\n", "sv_x", "2", "sv_x 1\nsv_x 2\n"},
	{`sv_x 1`, "sv_x", "http://x/tf", `sv_x "http://x/tf"`},
	{`sv_x 1`, "sv_x", "a;b", `sv_x "a;b"`},
	{`sv_x 1`, "sv_x", "", `sv_x ""`},
	{`sv_x 1// c`, "sv_x", "a/", `sv_x "a/"// c`},
	{`sv_x:1`, "sv_x", "2", `sv_x"2"`},
	{`hostname My Old Pub // c`, "hostname", "New", `hostname New // c`},
	{`hostname My Pub`, "hostname", "My Pub", `hostname My Pub`},
	{"", "sv_x", "a b", "sv_x \"a b\"\n"},
	{textfile.BOM, "sv_x", "2", textfile.BOM + "sv_x 2\n"},
	{textfile.BOM + "sv_x\t1\r\n// caf\xE9", "sv_x", "2", textfile.BOM + "sv_x\t2\r\n// caf\xE9"},
	{"a 1\r\nb \"open", "sv_x", "2", "a 1\r\nb \"open\r\nsv_x 2\r\n"},
}

func TestSet(t *testing.T) {
	for _, c := range setCases {
		if got, err := set(c.text, c.cvar, c.value); got != c.want || err != nil {
			t.Errorf("setting %s to %q in %q gives %q, %v; want %q", c.cvar, c.value, c.text, got, err, c.want)
		}
	}
}

func TestSetRefuses(t *testing.T) {
	for _, c := range []struct{ text, cvar, value, cause string }{
		{"sv_x 1", "sv_x", `a"b`, "double quote"},
		{`sv_x a"b`, "sv_x", `a"b`, "double quote"},
		{"sv_x 1", "sv_x", "a\nquit", "newline"},
		{"", "sv_x", "a\rb", "newline"},
		{"", "sv_x", strings.Repeat("a", 506), "limit is 510"},
		{"sm_cvar sv_x 1", "sv_x", strings.Repeat("a", 498), "limit of sm_cvar is 254"},
		{"", "a;quit", "1", "not a cvar name"},
		{"", "a b", "1", "not a cvar name"},
		{"", "sm_cvar", "1", "is a command"},
		{"\xFF\xFEs\x00v\x00", "sv_x", "1", "UTF-16"},
		{"s\x00v\x00", "sv_x", "1", "UTF-16"},
		{"\"Core\"\n{\n\t\"Logging\" \"on\"\n}\n", "Logging", "off", "KeyValues"},
		{`"Core" { "Logging" "on" }`, "Logging", "off", "KeyValues"},
		{"Admins {\n}", "sv_x", "1", "KeyValues"},
		{"sv_x 1\rsv_y 2\r", "sv_x", "2", "CR with no LF"},
	} {
		if _, err := set(c.text, c.cvar, c.value); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("setting %s in %q gives the error %v, want one naming %s", c.cvar, c.text, err, c.cause)
		}
	}
}

// The file is built around a known value, so the right result does not come from the parser.
func TestSetChangesOnlyTheValue(t *testing.T) {
	oneOf := func(t *rapid.T, label string, choices ...string) string {
		return rapid.SampledFrom(choices).Draw(t, label)
	}
	others := []string{"", "// sv_x 9", "say \"a; sv_x 9\"", "sv_xx 9", "a 1; b 2", "// caf\xE9", "echo \"open", "\tsv_x", "exec x.cfg"}
	rapid.Check(t, func(t *rapid.T) {
		newline := oneOf(t, "newline", "\n", "\r\n")
		head := oneOf(t, "bom", "", textfile.BOM)
		for _, line := range rapid.SliceOf(rapid.SampledFrom(append(others, "sv_x 7"))).Draw(t, "before") {
			head += line + newline
		}
		head += oneOf(t, "lead", "", "  ", "a 1;", "sm_cvar ") + oneOf(t, "name", "sv_x", "SV_X", `"sv_x"`) + oneOf(t, "gap", " ", "\t \t")
		old := oneOf(t, "old", "#1", `"#1"`, `"#;//"`, "#two words", "#\xE9")
		tail := oneOf(t, "trail", "", " ", ";", "; b 2", " // note", "//\"")
		for _, line := range rapid.SliceOf(rapid.SampledFrom(others)).Draw(t, "after") {
			tail += newline + line
		}
		value := rapid.StringMatching(`[a-c0-9 ;/:{}'é\\$.-]{0,12}`).Draw(t, "value")

		got, err := set(head+old+tail, "sv_x", value)
		if err != nil || got != head+value+tail && got != head+`"`+value+`"`+tail {
			t.Fatalf("%q became %q, %v", head+old+tail, got, err)
		}
		checkSet(t, head+old+tail, got, "sv_x", value)
	})
}

// checkSet holds that after sets cvar to value, and that every other command is as it was before.
func checkSet(t rapid.TB, before, after, cvar, value string) {
	t.Helper()
	file, err := Parse([]byte(after))
	if err != nil {
		t.Fatalf("%q became %q, which does not parse: %v", before, after, err)
	}
	if s, found := file.Get(cvar); !found || s.Value != value {
		t.Fatalf("%q became %q, where %s is %q and not %q", before, after, cvar, s.Value, value)
	}
	others := func(f *File) (texts []string) {
		s, found := f.Get(cvar)
		for _, c := range f.Commands() {
			if last := c.Args[len(c.Args)-1]; !found || last.End != s.end {
				texts = append(texts, f.text[c.Args[0].Start:last.End])
			}
		}
		return texts
	}
	if !slices.Equal(others(Split([]byte(before))), others(file)) {
		t.Fatalf("%q became %q, which changes another command", before, after)
	}
}

func TestSetEveryCvarOfTheSamples(t *testing.T) {
	paths, _ := filepath.Glob("../../../../../shared/samples/cfg/*.cfg")
	if len(paths) == 0 {
		t.Skip("there are no sample configs beside the repository")
	}
	const marker = "31337.5"
	settings := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		text := string(data)
		file, err := Parse(data)
		if keyValues := strings.Contains(path, "keyvalues"); keyValues != (err != nil) {
			t.Errorf("%s: the error is %v", path, err)
		}
		if err != nil {
			continue
		}
		for _, c := range file.Commands() {
			name := c.Args[slices.IndexFunc(c.Args, func(a plugin.Arg) bool { return a.Text != forceCommand })].Text
			old, found := file.Get(name)
			if !found {
				continue
			}
			got, err := set(text, name, marker)
			if err != nil || strings.Replace(got, marker, old.Value, 1) != text {
				t.Errorf("%s: setting %s changed more than its value (%v)", path, name, err)
			}
			checkSet(t, text, got, name, marker)
			settings++
		}
	}
	if settings == 0 {
		t.Error("the samples hold no setting")
	}
	t.Logf("set %d settings in %d files", settings, len(paths))
}

func FuzzSet(f *testing.F) {
	for _, c := range setCases {
		f.Add(c.text, c.cvar, c.value)
	}
	f.Fuzz(func(t *testing.T, text, cvar, value string) {
		if got, err := set(text, cvar, value); err == nil {
			checkSet(t, text, got, cvar, value)
		}
	})
}
