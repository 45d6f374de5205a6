package observe_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

// expectNotStored looks through the database and its journal byte by byte.
func expectNotStored(a *apptest.App, texts ...string) {
	a.T.Helper()
	files, _ := filepath.Glob(filepath.Join(a.Config.DataDir, "*.db*"))
	if len(files) == 0 {
		a.T.Fatal("there is no database")
	}
	// Closing another handle on these files would drop SQLite's locks.
	if err := a.Close(); err != nil {
		a.T.Fatal(err)
	}
	for _, file := range files {
		content, _ := os.ReadFile(file) // a journal goes when the last connection does
		for _, text := range texts {
			if strings.Contains(string(content), text) {
				a.T.Errorf("%s holds %q", filepath.Base(file), text)
			}
		}
	}
}

func TestGetErrorsGroupsAndFilters(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	apptest.AppendErrorLog(t, config.Paths.GameRoot, apptest.ExceptionText("early", "before"))
	app := apptest.Start(t, config)
	app.LogException("a", "x")
	app.LogException("b", "y")
	app.LogException("a", "x")

	if list := app.ExpectErrors(nil, "before×1 y×1 x×2"); list.More || !list.Capturing || list.Errors[0].Server != "default" {
		t.Errorf("list = %+v", list)
	}
	app.ExpectErrors(args{"plugin": "a"}, "x×2")
	app.ExpectErrors(args{"plugin": "b.smx"}, "y×1")
	app.ExpectErrors(args{"since": "2020-01-01"}, "before×1 y×1 x×2")
	app.ExpectErrors(args{"since": time.Now().Add(time.Hour)}, "")
	if !app.ExpectErrors(args{"limit": 1}, "x×2").More {
		t.Error("a cut list does not say so")
	}
	app.ExpectErrors(args{"since": "3d", "limit": 1}, "x×2")
	app.Refuses("get_errors", args{"since": "yesterday"}, router.BadRequest, "since: must be an ISO 8601 time")
	app.Refuses("get_errors", args{"limit": -1}, router.BadRequest, "limit")
}

func TestErrorsBecomeEventsOnceAcrossRestarts(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	app.LogException("a", "one")
	app.ExpectErrors(nil, "one×1")
	app.Stop()
	app.LogException("a", "two")

	app = app.Restart()
	app.ExpectErrors(nil, "one×1 two×1")
	entries := apptest.Call[observe.EventLog](app, "get_event_log", args{"actions": []string{"sm_error"}}).Entries
	if got := apptest.EventTexts(entries, "message"); got != "one two" || entries[0].Payload["file"] != "a.sp" {
		t.Errorf("events = %+v", entries)
	}
	errorsCharted := 0
	for _, point := range apptest.Call[observe.Trend](app.As("viewer"), "events.trend", nil).Points {
		errorsCharted += *point.Errors
	}
	if errorsCharted != 2 {
		t.Errorf("the trend has %d errors, want 2", errorsCharted)
	}
}

func TestSetCapture(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	app.LogException("a", "before")
	if off := apptest.Call[observe.CaptureSwitch](app, "set_capture", args{"enabled": false}); !off.OK || off.Data.Capturing {
		t.Errorf("set_capture = %+v", off)
	}
	app.LogException("a", "during")
	if app.ExpectErrors(nil, "before×1").Capturing {
		t.Error("get_errors says that it captures")
	}
	apptest.Call[observe.CaptureSwitch](app, "set_capture", args{"enabled": true})
	app.LogException("a", "after")
	app.ExpectErrors(nil, "before×1 after×1")
	if got := apptest.EventTexts(apptest.Call[observe.RecentEvents](app, "get_recent_events", nil).Events, "message"); got != "before after" {
		t.Errorf("events = %q", got)
	}
	app.Refuses("set_capture", nil, router.BadRequest, "enabled")
	app.As("moderator").Refuses("set_capture", args{"enabled": false}, router.Forbidden, "admin")
}

func TestErrorsShowEachRoleItsShare(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	token := app.Config.Socket.ServerToken
	apptest.PutFile(t, filepath.Join(app.Paths.Scripting, "a.sp"), "void Tick()\n{\n\tThrowError(lineOfSource);\n}\n")
	app.LogException("a", "203.0.113.9:27005 sent "+token)
	app.LogException("disabled/mcp_scratch_1", "echoOfScratch")

	source := app.ExpectErrors(nil, "203.0.113.9:27005 sent [22 bytes]×1 echoOfScratch×1").Errors[0].Source
	if source == nil || !source.Lines[2].Failing || source.Lines[2].Text != "\tThrowError(lineOfSource);" {
		t.Errorf("source = %+v", source)
	}
	app.As("moderator").ExpectErrors(nil, "203.0.113.9:27005 sent [22 bytes]×1 [withheld]×1")
	app.As("viewer").ExpectErrors(nil, "[address] sent [22 bytes]×1 [withheld]×1")
	for _, path := range []string{"get_errors", "get_recent_events", "get_event_log"} {
		shown, err := app.As("viewer").Try(path, nil)
		if err != nil || !strings.Contains(string(shown), "a.smx") {
			t.Fatalf("%s = %s, %v", path, shown, err)
		}
		for _, hidden := range []string{"lineOfSource", "echoOfScratch", "203.0.113.9", token} {
			if strings.Contains(string(shown), hidden) {
				t.Errorf("%s shows a viewer %q", path, hidden)
			}
		}
	}
	expectNotStored(app, "lineOfSource", "echoOfScratch", token)
}

func TestGetErrorsExplainsAServerWithoutFolders(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Paths.GameRoot = ""
	if note := apptest.Start(t, config).ExpectErrors(nil, "").Note; !strings.Contains(note, "paths.gameRoot") {
		t.Errorf("note = %q", note)
	}
}

// BenchmarkGetErrorsOnAHugeLog measures from before the app opens to the end of
// its first get_errors, with 500 MB logged today and with nothing.
func BenchmarkGetErrorsOnAHugeLog(b *testing.B) {
	for _, megabytes := range []int{0, 500} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			config := apptest.Config(b)
			flood := apptest.ExceptionText("a", "x")
			megabyte := strings.Repeat(flood, 1_000_000/len(flood)+1)
			for range megabytes {
				apptest.AppendErrorLog(b, config.Paths.GameRoot, megabyte)
			}
			apptest.AppendErrorLog(b, config.Paths.GameRoot, apptest.ExceptionText("b", "last"))
			runtime.GC()
			app := apptest.Start(b, config)
			app.ExpectErrors(args{"plugin": "b"}, "last×1")

			var peak uint64
			start := time.Now()
			apptest.Eventually(b, "the whole log is read", func() bool {
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.HeapInuse)
				return apptest.Call[observe.ErrorList](app, "get_errors", nil).Note == ""
			})
			readAll := time.Since(start)

			for b.Loop() {
				b.StopTimer()
				if err := app.Close(); err != nil {
					b.Fatal(err)
				}
				b.StartTimer()
				app = apptest.Start(b, config)
				app.ExpectErrors(args{"plugin": "b"}, "last×1")
			}

			b.ReportMetric(readAll.Seconds(), "s-to-read-all")
			b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
		})
	}
}
