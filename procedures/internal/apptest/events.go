package apptest

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// ExceptionText is what SourceMod logs when a plugin throws on line 3.
func ExceptionText(plugin, message string) string {
	stamp := time.Now().Format("L 01/02/2006 - 15:04:05: [SM] ")
	return stamp + "Exception reported: " + message + "\n" +
		stamp + "Blaming: " + plugin + ".smx\n" +
		stamp + "Call stack trace:\n" +
		stamp + "  [0] ThrowError\n" +
		stamp + "  [1] Line 3, " + plugin + ".sp::Tick\n"
}

func AppendErrorLog(t testing.TB, gameRoot, text string) {
	t.Helper()
	path := filepath.Join(game.SourceModFolder(gameRoot), "logs", errorlog.NameFor(time.Now()))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}

func (a *App) LogException(plugin, message string) {
	a.T.Helper()
	AppendErrorLog(a.T, a.Paths.GameRoot, ExceptionText(plugin, message))
}

func (a *App) ExpectErrors(input any, want string) observe.ErrorList {
	a.T.Helper()
	list := Call[observe.ErrorList](a, "get_errors", input)
	var got []string
	for _, e := range list.Errors {
		got = append(got, fmt.Sprintf("%s×%d", e.Message, e.Count))
	}
	if strings.Join(got, " ") != want || list.Count != len(got) {
		a.T.Fatalf("get_errors %v = %q with count %d, want %q", input, got, list.Count, want)
	}
	return list
}

// EventTexts joins one field of each event's payload.
func EventTexts(events []observe.GameEvent, field string) string {
	var texts []string
	for _, e := range events {
		texts = append(texts, fmt.Sprint(e.Payload[field]))
	}
	return strings.Join(texts, " ")
}

// AwaitEvents waits for the actions after a cursor.
func (a *App) AwaitEvents(cursor int64, actions ...string) observe.AwaitedEvents {
	a.T.Helper()
	got := Call[observe.AwaitedEvents](a, "wait_for_event", Args{"actions": actions, "cursor": cursor, "timeoutMs": Patience.Milliseconds()})
	if got.TimedOut {
		a.T.Fatalf("no %v came: %+v", actions, got)
	}
	return got
}

var OnlyChat = []string{plugin.EventPlayerSay}

func Say(game *plugintest.Simulator, lines ...string) {
	for _, line := range lines {
		game.Emit(plugin.EventPlayerSay, Args{"text": line})
	}
}

// AwaitChat waits until the latest line of chat is the given one.
func (a *App) AwaitChat(line string) {
	a.T.Helper()
	Eventually(a.T, line+" is said", func() bool {
		return EventTexts(Call[observe.RecentEvents](a, "get_recent_events", Args{"actions": OnlyChat, "limit": 1}).Events, "text") == line
	})
}

func (a *App) ExpectLoggedChat(input Args, want string) observe.EventLog {
	a.T.Helper()
	input["actions"] = OnlyChat
	page := Call[observe.EventLog](a, "get_event_log", input)
	if got := EventTexts(page.Entries, "text"); got != want || page.Count != len(page.Entries) {
		a.T.Fatalf("get_event_log %v = %q with count %d, want %q", input, got, page.Count, want)
	}
	return page
}

func WithoutBookmarks(updates iter.Seq2[router.Update[json.RawMessage], error]) iter.Seq2[router.Update[json.RawMessage], error] {
	return func(yield func(router.Update[json.RawMessage], error) bool) {
		for update, err := range updates {
			if !update.Bookmark && !yield(update, err) {
				return
			}
		}
	}
}
