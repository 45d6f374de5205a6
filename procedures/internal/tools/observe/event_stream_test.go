package observe_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/events"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func streamEvents(ctx context.Context, a *apptest.App, input args) (iter.Seq2[router.Update[json.RawMessage], error], error) {
	raw, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	return a.Router().Subscribe(router.WithCaller(ctx, a.Caller), "events.stream", raw)
}

// eventTab is a subscriber who reads only when told to.
type eventTab struct {
	t      testing.TB
	next   func() (router.Update[json.RawMessage], error, bool)
	close  func()
	lastID string
}

func openEventTab(a *apptest.App, input args) *eventTab {
	a.T.Helper()
	ctx, cancel := context.WithTimeout(a.T.Context(), apptest.Patience)
	a.T.Cleanup(cancel)
	stream, err := streamEvents(ctx, a, input)
	if err != nil {
		a.T.Fatal(err)
	}
	tab := &eventTab{t: a.T}
	tab.next, tab.close = iter.Pull2(apptest.WithoutBookmarks(stream))
	a.T.Cleanup(tab.close)
	return tab
}

func (tab *eventTab) expect(lines ...string) {
	tab.t.Helper()
	for _, want := range lines {
		var e observe.GameEvent
		update, err, open := tab.next()
		if err != nil || !open || json.Unmarshal(update.Data, &e) != nil || e.Payload["text"] != want {
			tab.t.Fatalf("the stream gave %s, %v, want %q", update.Data, err, want)
		}
		tab.lastID = update.ID
	}
}

func TestEventStreamResumesAcrossARestart(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		app, game := apptest.Simulated(t, via)
		apptest.Say(game, "past")
		app.AwaitChat("past")
		tab := openEventTab(app.As("viewer"), args{"actions": apptest.OnlyChat})
		game.Emit(plugin.EventRoundStart, nil)
		apptest.Say(game, "join 203.0.113.9", "stored")
		tab.expect("join [address]")
		app.AwaitChat("stored")
		tab.close()
		app.Stop()
		apptest.Say(game, "meanwhile")

		app = app.Restart()
		resumed := openEventTab(app, args{"actions": apptest.OnlyChat, "lastEventId": tab.lastID})
		apptest.Say(game, "after")
		resumed.expect("stored", "meanwhile", "after")

		if _, err := streamEvents(t.Context(), app, args{"lastEventId": "x"}); err == nil || !strings.Contains(err.Error(), "lastEventId") {
			t.Errorf("a bad id gave %v", err)
		}
	})
}

func TestSlowEventStreamHoldsUpNoOne(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaSocket)
	slow, quick := openEventTab(app, args{"actions": apptest.OnlyChat}), openEventTab(app, args{"actions": apptest.OnlyChat})
	var lines []string
	for n := range events.BufferSize + 100 {
		lines = append(lines, fmt.Sprint(n))
	}
	apptest.Say(game, lines[0])
	slow.expect(lines[0])
	apptest.Say(game, lines[1:]...)
	quick.expect(lines...)
	slow.expect(lines[1:]...)
}
