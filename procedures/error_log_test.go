package procedures

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// exceptionText is what SourceMod logs when a plugin throws on line 3.
func exceptionText(plugin, message string) string {
	stamp := time.Now().Format("L 01/02/2006 - 15:04:05: [SM] ")
	return stamp + "Exception reported: " + message + "\n" +
		stamp + "Blaming: " + plugin + ".smx\n" +
		stamp + "Call stack trace:\n" +
		stamp + "  [0] ThrowError\n" +
		stamp + "  [1] Line 3, " + plugin + ".sp::Tick\n"
}

func appendErrorLog(t testing.TB, gameRoot, text string) {
	t.Helper()
	path := filepath.Join(sourceModFolder(gameRoot), "logs", errorlog.NameFor(time.Now()))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}

func (a *testApp) logException(plugin, message string) {
	a.t.Helper()
	appendErrorLog(a.t, a.paths.GameRoot, exceptionText(plugin, message))
}

func (a *testApp) expectErrors(input any, want string) errorList {
	a.t.Helper()
	list := call[errorList](a, "get_errors", input)
	var got []string
	for _, e := range list.Errors {
		got = append(got, fmt.Sprintf("%s×%d", e.Message, e.Count))
	}
	if strings.Join(got, " ") != want || list.Count != len(got) {
		a.t.Fatalf("get_errors %v = %q with count %d, want %q", input, got, list.Count, want)
	}
	return list
}

// expectNotStored looks through the database and its journal byte by byte.
func (a *testApp) expectNotStored(texts ...string) {
	a.t.Helper()
	files, _ := filepath.Glob(filepath.Join(a.config.DataDir, "*.db*"))
	if len(files) == 0 {
		a.t.Fatal("there is no database")
	}
	// Closing another handle on these files would drop SQLite's locks.
	if err := a.Close(); err != nil {
		a.t.Fatal(err)
	}
	for _, file := range files {
		content, _ := os.ReadFile(file) // a journal goes when the last connection does
		for _, text := range texts {
			if strings.Contains(string(content), text) {
				a.t.Errorf("%s holds %q", filepath.Base(file), text)
			}
		}
	}
}

func TestGetErrorsGroupsAndFilters(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	appendErrorLog(t, config.Paths.GameRoot, exceptionText("early", "before"))
	app := startApp(t, config)
	app.logException("a", "x")
	app.logException("b", "y")
	app.logException("a", "x")

	if list := app.expectErrors(nil, "before×1 y×1 x×2"); list.More || !list.Capturing || list.Errors[0].Server != "default" {
		t.Errorf("list = %+v", list)
	}
	app.expectErrors(args{"plugin": "a"}, "x×2")
	app.expectErrors(args{"plugin": "b.smx"}, "y×1")
	app.expectErrors(args{"since": "2020-01-01"}, "before×1 y×1 x×2")
	app.expectErrors(args{"since": time.Now().Add(time.Hour)}, "")
	if !app.expectErrors(args{"limit": 1}, "x×2").More {
		t.Error("a cut list does not say so")
	}
	app.refuses("get_errors", args{"since": "yesterday"}, router.BadRequest, "since: must be an ISO 8601 time")
	app.refuses("get_errors", args{"limit": 0}, router.BadRequest, "limit")
}

func TestErrorsBecomeEventsOnceAcrossRestarts(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	app.logException("a", "one")
	app.expectErrors(nil, "one×1")
	app.Stop()
	app.logException("a", "two")

	app = app.restart()
	app.expectErrors(nil, "one×1 two×1")
	entries := call[eventLog](app, "get_event_log", args{"actions": []string{"sm_error"}}).Entries
	if got := eventTexts(entries, "message"); got != "one two" || entries[0].Payload["file"] != "a.sp" {
		t.Errorf("events = %+v", entries)
	}
	errorsCharted := 0
	for _, point := range call[trend](app.as("viewer"), "events.trend", nil).Points {
		errorsCharted += point.Errors
	}
	if errorsCharted != 2 {
		t.Errorf("the trend has %d errors, want 2", errorsCharted)
	}
}

func TestSetCapture(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	app.logException("a", "before")
	if off := call[captureSwitch](app, "set_capture", args{"enabled": false}); !off.OK || off.Data.Capturing {
		t.Errorf("set_capture = %+v", off)
	}
	app.logException("a", "during")
	if app.expectErrors(nil, "before×1").Capturing {
		t.Error("get_errors says that it captures")
	}
	call[captureSwitch](app, "set_capture", args{"enabled": true})
	app.logException("a", "after")
	app.expectErrors(nil, "before×1 after×1")
	if got := eventTexts(call[recentEvents](app, "get_recent_events", nil).Events, "message"); got != "before after" {
		t.Errorf("events = %q", got)
	}
	app.refuses("set_capture", nil, router.BadRequest, "enabled")
	app.as("moderator").refuses("set_capture", args{"enabled": false}, router.Forbidden, "admin")
}

func TestErrorsShowEachRoleItsShare(t *testing.T) {
	t.Parallel()
	app := offlineApp(t)
	token := app.config.Socket.ServerToken
	putFile(t, filepath.Join(app.paths.Scripting, "a.sp"), "void Tick()\n{\n\tThrowError(lineOfSource);\n}\n")
	app.logException("a", "203.0.113.9:27005 sent "+token)
	app.logException("disabled/mcp_scratch_1", "echoOfScratch")

	source := app.expectErrors(nil, "203.0.113.9:27005 sent [22 bytes]×1 echoOfScratch×1").Errors[0].Source
	if source == nil || !source.Lines[2].Failing || source.Lines[2].Text != "\tThrowError(lineOfSource);" {
		t.Errorf("source = %+v", source)
	}
	app.as("moderator").expectErrors(nil, "203.0.113.9:27005 sent [22 bytes]×1 [withheld]×1")
	app.as("viewer").expectErrors(nil, "[address] sent [22 bytes]×1 [withheld]×1")
	for _, path := range []string{"get_errors", "get_recent_events", "get_event_log"} {
		shown, err := app.as("viewer").try(path, nil)
		if err != nil || !strings.Contains(string(shown), "a.smx") {
			t.Fatalf("%s = %s, %v", path, shown, err)
		}
		for _, hidden := range []string{"lineOfSource", "echoOfScratch", "203.0.113.9", token} {
			if strings.Contains(string(shown), hidden) {
				t.Errorf("%s shows a viewer %q", path, hidden)
			}
		}
	}
	app.expectNotStored("lineOfSource", "echoOfScratch", token)
}

func TestGetErrorsExplainsAServerWithoutFolders(t *testing.T) {
	t.Parallel()
	config := testConfig(t)
	config.Paths.GameRoot = ""
	if note := startApp(t, config).expectErrors(nil, "").Note; !strings.Contains(note, "paths.gameRoot") {
		t.Errorf("note = %q", note)
	}
}

// BenchmarkGetErrorsOnAHugeLog measures from before the app opens to the end of
// its first get_errors, with 500 MB logged today and with nothing.
func BenchmarkGetErrorsOnAHugeLog(b *testing.B) {
	for _, megabytes := range []int{0, 500} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			config := testConfig(b)
			flood := exceptionText("a", "x")
			megabyte := strings.Repeat(flood, 1_000_000/len(flood)+1)
			for range megabytes {
				appendErrorLog(b, config.Paths.GameRoot, megabyte)
			}
			appendErrorLog(b, config.Paths.GameRoot, exceptionText("b", "last"))
			runtime.GC()
			app := startApp(b, config)
			app.expectErrors(args{"plugin": "b"}, "last×1")

			var peak uint64
			start := time.Now()
			eventually(b, "the whole log is read", func() bool {
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.HeapInuse)
				return call[errorList](app, "get_errors", nil).Note == ""
			})
			readAll := time.Since(start)

			for b.Loop() {
				b.StopTimer()
				if err := app.Close(); err != nil {
					b.Fatal(err)
				}
				b.StartTimer()
				app = startApp(b, config)
				app.expectErrors(args{"plugin": "b"}, "last×1")
			}

			b.ReportMetric(readAll.Seconds(), "s-to-read-all")
			b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
		})
	}
}
