package procedures

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func (a *testApp) streamEvents(ctx context.Context, input args) (iter.Seq2[router.Update[json.RawMessage], error], error) {
	raw, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	return a.Router().Subscribe(router.WithCaller(ctx, a.caller), "events.stream", raw)
}

func withoutBookmarks(updates iter.Seq2[router.Update[json.RawMessage], error]) iter.Seq2[router.Update[json.RawMessage], error] {
	return func(yield func(router.Update[json.RawMessage], error) bool) {
		for update, err := range updates {
			if !update.Bookmark && !yield(update, err) {
				return
			}
		}
	}
}

// eventTab is a subscriber who reads only when told to.
type eventTab struct {
	t      testing.TB
	next   func() (router.Update[json.RawMessage], error, bool)
	close  func()
	lastID string
}

func (a *testApp) openEventTab(input args) *eventTab {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(a.t.Context(), patience)
	a.t.Cleanup(cancel)
	stream, err := a.streamEvents(ctx, input)
	if err != nil {
		a.t.Fatal(err)
	}
	tab := &eventTab{t: a.t}
	tab.next, tab.close = iter.Pull2(withoutBookmarks(stream))
	a.t.Cleanup(tab.close)
	return tab
}

func (tab *eventTab) expect(lines ...string) {
	tab.t.Helper()
	for _, want := range lines {
		var e gameEvent
		update, err, open := tab.next()
		if err != nil || !open || json.Unmarshal(update.Data, &e) != nil || e.Payload["text"] != want {
			tab.t.Fatalf("the stream gave %s, %v, want %q", update.Data, err, want)
		}
		tab.lastID = update.ID
	}
}

func TestEventStreamResumesAcrossARestart(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := simulatedApp(t, via)
		say(game, "past")
		app.awaitChat("past")
		tab := app.as("viewer").openEventTab(args{"actions": onlyChat})
		game.Emit("round_start", nil)
		say(game, "join 203.0.113.9", "stored")
		tab.expect("join [address]")
		app.awaitChat("stored")
		tab.close()
		app.Stop()
		say(game, "meanwhile")

		app = app.restart()
		resumed := app.openEventTab(args{"actions": onlyChat, "lastEventId": tab.lastID})
		say(game, "after")
		resumed.expect("stored", "meanwhile", "after")

		if _, err := app.streamEvents(t.Context(), args{"lastEventId": "x"}); err == nil || !strings.Contains(err.Error(), "lastEventId") {
			t.Errorf("a bad id gave %v", err)
		}
	})
}

func TestSlowEventStreamHoldsUpNoOne(t *testing.T) {
	t.Parallel()
	app, game := simulatedApp(t, plugin.ViaSocket)
	slow, quick := app.openEventTab(args{"actions": onlyChat}), app.openEventTab(args{"actions": onlyChat})
	var lines []string
	for n := range events.BufferSize + 100 {
		lines = append(lines, fmt.Sprint(n))
	}
	say(game, lines[0])
	slow.expect(lines[0])
	say(game, lines[1:]...)
	quick.expect(lines...)
	slow.expect(lines[1:]...)
}
