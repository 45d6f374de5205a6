package errorlog

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	os.Exit(m.Run())
}

const stampLayout = "L 01/02/2006 - 15:04:05:"

var ignoreTime = cmpopts.IgnoreFields(Entry{}, "At", "TimeGuessed")

// stamped writes lines as SourceMod would have at the given time.
func stamped(at time.Time, lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(at.Format(stampLayout) + " " + line + "\n")
	}
	return text.String()
}

func thrown(at time.Time, plugin, message string) string {
	return stamped(at, "[SM] Exception reported: "+message, "[SM] Blaming: "+plugin+".smx", stackHeader,
		"[SM]   [0] ThrowError", "[SM]   [1] Line 7, "+plugin+".sp::Tick", "[SM]   [2] Line 3, "+plugin+".sp::OnGameFrame")
}

func thrownEntry(plugin, message string) Entry {
	return Entry{
		Message: message, Plugin: plugin + ".smx", File: plugin + ".sp", Line: 7, Native: "ThrowError",
		Stack: []string{"[0] ThrowError", "[1] Line 7, " + plugin + ".sp::Tick", "[2] Line 3, " + plugin + ".sp::OnGameFrame"},
	}
}

var noon = time.Date(2026, 3, 14, 12, 0, 5, 0, time.Local)

var forms = []struct {
	name, text string
	want       []Entry
}{
	{"exception", thrown(noon, "a", "100% %s"), []Entry{thrownEntry("a", "100% %s")}},
	{"empty message", thrown(noon, "a", ""), []Entry{thrownEntry("a", "")}},
	{"message of two lines", thrown(noon, "a", "one\ntwo"), []Entry{thrownEntry("a", "one\ntwo")}},
	{"stray line after a stack", thrown(noon, "a", "x") + "stray\n", []Entry{thrownEntry("a", "x"), {Message: "stray"}}},
	{"no stamp at all", "just text", []Entry{{Message: "just text"}}},
	{"impossible date", "L 13/45/2026 - 12:00:00: x\n", []Entry{{Message: "x"}}},
	{"a second line that starts as a stamp does", stamped(noon, "[a.smx] x\nL 4 players: y"), []Entry{{Plugin: "a.smx", Message: "x\nL 4 players: y"}}},
	{
		"brackets in a name", stamped(noon, "[[TF2] Hats.smx] no hats.cfg", "[fun/a [v2] b].smx]", "[[SM] a.smx] [b.smx] x"),
		[]Entry{{Plugin: "[TF2] Hats.smx", Message: "no hats.cfg"}, {Plugin: "fun/a [v2] b].smx"}, {Plugin: "[SM] a.smx", Message: "[b.smx] x"}},
	},
	{"an exception of such a plugin", thrown(noon, "[TF2] Hats", "x"), []Entry{thrownEntry("[TF2] Hats", "x")}},
	{
		"such a name without quotes", stamped(noon, "[SM] Warning: plugin [TF2] Hats.smx is using more than 9 handles!"),
		[]Entry{{Plugin: "[TF2] Hats.smx", Message: "Warning: plugin [TF2] Hats.smx is using more than 9 handles!"}},
	},
	{
		"headings and their reasons", stamped(noon,
			`[SM] Error parsing gameconfig file "a.txt":`, "[SM] Error 1 on line 0, col 0: no",
			`[SM] Parse error(s) detected in file "b.cfg":`, "[SM] (Line 1): x", "[SM] (Line 2): y", "[SM] Something else",
			`[SM] Warning(s) encountered in translation file "c.txt"`, "[a.smx] not its reason"),
		[]Entry{
			{Message: "Error parsing gameconfig file \"a.txt\":\nError 1 on line 0, col 0: no"},
			{Message: "Parse error(s) detected in file \"b.cfg\":\n(Line 1): x\n(Line 2): y"}, {Message: "Something else"},
			{Message: `Warning(s) encountered in translation file "c.txt"`}, {Plugin: "a.smx", Message: "not its reason"},
		},
	},
	{"an extension's tag", stamped(noon, "[CLIENTPREFS] see [a.smx] now"), []Entry{{Message: "[CLIENTPREFS] see [a.smx] now"}}},
	{"LogError from a subfolder", stamped(noon, `[sub\my a.smx] no`), []Entry{{Plugin: "sub/my a.smx", Message: "no"}}},
	{
		"LogError that quotes an exception", stamped(noon, "[a.smx] [SM] Exception reported: x"),
		[]Entry{{Plugin: "a.smx", Message: "[SM] Exception reported: x"}},
	},
	{
		"callback error", stamped(noon, `[SM] Plugin "my a.smx" encountered error 23: Native detected error`),
		[]Entry{{Plugin: "my a.smx", Message: `Plugin "my a.smx" encountered error 23: Native detected error`}},
	},
	{"session lines", stamped(noon, "SourceMod error session started", `Info (map "x") (file "y")`, "Error log file session closed."), nil},
}

func TestParseForms(t *testing.T) {
	t.Parallel()
	for _, tc := range forms {
		for _, text := range []string{tc.text, "\uFEFF" + strings.ReplaceAll(tc.text, "\n", "\r\n")} {
			if diff := cmp.Diff(tc.want, parse(text), ignoreTime); diff != "" {
				t.Errorf("%s, %q (-want +got):\n%s", tc.name, text, diff)
			}
		}
	}
	if at := parse(thrown(noon, "a", "x"))[0].At; !at.Equal(noon) {
		t.Errorf("At = %v, want %v", at, noon)
	}
}

func TestParseSaysWhatItCut(t *testing.T) {
	t.Parallel()
	text := thrown(noon, "a", strings.Repeat("é", maxMessage)) + strings.Repeat(stamped(noon, "[SM]   [9] Line 1, a.sp::Again"), 100)
	got := parse(text)[0]
	if len(got.Message) > maxMessage || !strings.HasSuffix(got.Message, "é"+cutMark) {
		t.Errorf("message has %d bytes and ends in %q", len(got.Message), got.Message[len(got.Message)-20:])
	}
	if len(got.Stack) != maxFrames || got.Stack[maxFrames-1] != "… (80 more frames)" {
		t.Errorf("stack = %q", got.Stack)
	}
}

func TestParseSamples(t *testing.T) {
	t.Parallel()
	type want struct {
		plugin, file  string
		line          int
		native, words string
		frames        int
	}
	failStart := want{"failstart.smx", "failstart.sp", 2, "SetFailState", "boom", 2}
	throwStart := want{"throwstart.smx", "throwstart.sp", 2, "ArrayList.Push", "Invalid Handle 0", 2}
	leaked := want{plugin: "victim.smx", words: "Type DataPack | Count 1048565"}
	samples := map[string][]want{
		"native.log":          {{"victim.smx", "victim.sp", 12, "ArrayList.Push", "Invalid Handle 0", 2}},
		"runtime.log":         {{"victim.smx", "victim.sp", 10, "", "out-of-bounds", 2}},
		"setfailstate.log":    {{"victim.smx", "victim.sp", 13, "SetFailState", "database is gone", 2}},
		"throwerror.log":      {{"victim.smx", "victim.sp", 19, "ThrowError", "custom 1", 2}},
		"timeout.log":         {{"victim.smx", "victim.sp", 15, "", "timed out", 1}},
		"logstacktrace.log":   {{"victim.smx", "victim.sp", 20, "LogStackTrace", "how did I get here", 2}},
		"logerror.log":        {{plugin: "victim.smx", words: "42\nsecond line"}},
		"sourcemod_fatal.log": {leaked},
		"manual_load.log":     {failStart, throwStart, {words: "sdktools.ext"}},
		"session_header.log":  {{words: "gEntList"}, {words: "libtier0"}, {plugin: "lab.smx", words: "flush probe"}},
		"leak.log": {
			{plugin: "victim.smx", words: "100000 handles"}, leaked,
			{"victim.smx", "victim.sp", 16, "CreateDataPack", "Memory leak", 2},
		},
		"failed_autoload.log": {
			{plugin: "aplsilent.smx", words: "not for me"}, {plugin: "aplfail.smx", words: "wrong game"},
			{plugin: "corrupt.smx", words: "bad header"}, failStart, {plugin: "failstart.smx", words: "startup"},
			throwStart, {plugin: "throwstart.smx", words: "startup"}, {plugin: "nonative.smx", words: "Nope"},
			{plugin: "noext.smx", words: "SDKTools"}, {plugin: "nolib.smx", words: "foo"},
		},
		"mixed_windows.log": {
			{words: "cbasenpc.ext"}, {plugin: "rf2.smx", words: "not running"},
			{"tf2rue.smx", `d:\srv\Team Fortress 2\tf\addons\sourcemod\scripting\tf2rue\items.sp`, 89, "ThrowError", "::nopnop", 3},
			{plugin: "tf2rue.smx", words: "startup"},
			{"MyJailbreak/warden.smx", "/home/user/build/addons/sourcemod/scripting/include/colors.inc", 73, "", "stack", 2},
			{plugin: "ttt/ttt_c4_jihad.smx", words: "Entity -1"}, {words: "Memory leak"},
			{plugin: "left4dhooks.smx", words: "ThisHandle"}, {plugin: "tankhud.smx", words: "IMenuPanel"},
			{plugin: "fixes/l4d_fix_stagger_dir.smx", words: "too new"},
		},
	}
	files, _ := filepath.Glob("../../../../../shared/samples/errors/*.log")
	if len(files) == 0 {
		t.Skip("the sample logs are not beside this checkout")
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(file)
		entries := parse(string(content))
		if len(entries) != len(samples[name]) {
			t.Errorf("%s: %d entries, want %d: %+v", name, len(entries), len(samples[name]), entries)
			continue
		}
		for i, e := range entries {
			w := samples[name][i]
			if (want{e.Plugin, e.File, e.Line, e.Native, w.words, len(e.Stack)}) != w || !strings.Contains(e.Message, w.words) {
				t.Errorf("%s, entry %d = %+v, want %+v", name, i, e, w)
			}
		}
	}
}

func TestParseConsole(t *testing.T) {
	t.Parallel()
	logged := stamped(noon, "[a.smx] a message")
	exceptions, output := ParseConsole("before\n" + thrown(noon, "a", "x") + "between\n" + logged + thrown(noon, "b", "y") + "after")
	if diff := cmp.Diff([]Entry{thrownEntry("a", "x"), thrownEntry("b", "y")}, exceptions, ignoreTime); diff != "" {
		t.Errorf("exceptions (-want +got):\n%s", diff)
	}
	if want := "before\nbetween\n" + logged + "after"; output != want {
		t.Errorf("output = %q, want %q", output, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, tc := range forms {
		f.Add(tc.text)
	}
	f.Add(stamped(noon, `[SM] MEMORY LEAK DETECTED IN PLUGIN (file "a.smx")`, "Type\tX |\tCount\t3", leakEnd))
	f.Fuzz(func(t *testing.T, text string) {
		entries := parse(text)
		for _, e := range entries {
			if len(e.Message) > maxMessage || len(e.Stack) > maxFrames || e.Line < 0 {
				t.Fatalf("entry out of bounds: %+v", e)
			}
		}
		// Whatever came before, the next exception is read whole.
		after := parse(text + "\n" + thrown(noon, "a", "x"))
		if diff := cmp.Diff(append(entries, thrownEntry("a", "x")), after, ignoreTime); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
		if _, output := ParseConsole(text); len(output) > len(text) {
			t.Fatalf("console output grew to %q", output)
		}
		if used := scanChunk(text, parser{}, func(record) bool { return false }, func(record) {}); used != len(text) {
			t.Fatalf("scanChunk used %d of %d bytes", used, len(text))
		}
	})
}

// parse returns the entries of an error log, whose times are taken to be local.
func parse(text string) []Entry {
	var entries []Entry
	for r := range new(parser).records(text) {
		entries = append(entries, r.detached())
	}
	return entries
}
