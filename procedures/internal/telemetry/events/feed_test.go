package events

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/errorlog"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if seed := flag.Lookup("rapid.seed"); seed != nil && seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	goleak.VerifyTestMain(m)
}

const rconPassword = `hun"ter2-rcon`

var testScreen = Screen{Mask: secret.NewMask(rconPassword, "plain-token")}

// host is a collector that is handed batches, as its link would.
type host struct {
	*Collector
	t testing.TB
}

func openStore(t testing.TB) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func newHost(t testing.TB, db *store.DB, server string) host {
	t.Helper()
	link, err := plugin.NewLink(plugin.Config{Listen: "127.0.0.1:0"})
	h := host{NewCollector(NewFeed(db, server), errorlog.NewTracker(nil, ""), link, testScreen, slog.New(slog.DiscardHandler)), t}
	h.check(err)
	var reading sync.WaitGroup // CatchUp waits for the link to have a reader
	reading.Go(func() { _ = link.Events(t.Context(), h.receive) })
	t.Cleanup(reading.Wait)
	h.check(h.CatchUp(t.Context()))
	return h
}

func (h host) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// restart is another process on the same store. The first says no goodbye.
func (h host) restart() host { return newHost(h.t, h.feed.db, h.feed.server) }

func (h host) give(batch ...plugin.Event) {
	h.t.Helper()
	h.check(h.receive(h.t.Context(), batch))
}

// says is the chat of one boot from one number to another. Each line's text is its name.
func says(boot string, from, to int64) (batch []plugin.Event) {
	for seq := from; seq <= to; seq++ {
		batch = append(batch, plugin.Event{Boot: boot, Seq: seq, Action: plugin.EventPlayerSay, Payload: fmt.Appendf(nil, `{"text":"%s%d"}`, boot, seq)})
	}
	return batch
}

func event(action, payload string) plugin.Event {
	return plugin.Event{Action: action, Payload: json.RawMessage(payload)}
}

// story names events by their text, a gap as -LOST, and any other by its action.
func story(events []Event) string {
	var names []string
	for _, e := range events {
		name, _ := decode(e.Payload)["text"].(string)
		if e.Action == Gap {
			name = fmt.Sprint(-e.Lost())
		} else if name == "" {
			name = e.Action
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

func (h host) logged(q Query) []Event {
	h.t.Helper()
	if q.Limit == 0 {
		q.Limit = 100_000
	}
	found, _, err := h.feed.Log(h.t.Context(), q)
	h.check(err)
	return found
}

// followed reads the feed from an id to its present end.
func (h host) followed(after int64) (all []Event) {
	h.t.Helper()
	for e, err := range h.feed.Follow(h.t.Context(), after) {
		h.check(err)
		if all = append(all, e); e.ID == h.feed.State().LastID {
			break
		}
	}
	return all
}

func expect(t testing.TB, events []Event, want string) {
	t.Helper()
	if got := story(events); got != want {
		t.Errorf("events = %q, want %q", got, want)
	}
}

func TestRepeatsAreDroppedAndGapsCounted(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.give(says("a", 1, 2)...)
	h = h.restart()
	h.give(says("a", 1, 3)...)

	overflow := says("a", 9, 9)
	overflow[0].Lost = 8 // since the last acknowledgement that the plugin got
	h.give(overflow...)
	reloaded := says("b", 3, 3)
	reloaded[0].Lost = 2
	h.give(reloaded...)
	h.give(event(plugin.EventPlayerChat, `{"text":"old"}`), event(plugin.EventPlayerChat, `{"text":"old"}`))

	expect(t, h.logged(Query{}), "a1 a2 a3 -5 a9 -2 b3 old old")
	expect(t, h.logged(Query{Actions: Actions{plugin.EventPlayerChat, plugin.EventPlayerSay}, Limit: 3}), "b3 old old")
	expect(t, newHost(t, h.feed.db, "other").logged(Query{}), "")
}

func TestAnyRedeliveryGivesEachEventOnce(t *testing.T) {
	t.Parallel()
	db, servers := openStore(t), 0
	rapid.Check(t, func(r *rapid.T) {
		servers++
		h := newHost(t, db, fmt.Sprint(servers))
		var sent int64
		for range rapid.IntRange(1, 5).Draw(r, "batches") {
			from := rapid.Int64Range(1, sent+1).Draw(r, "from")
			to := rapid.Int64Range(from, from+5).Draw(r, "to")
			h.give(says("a", from, to)...)
			if sent = max(sent, to); rapid.Bool().Draw(r, "restart") {
				h = h.restart()
			}
		}
		got := h.logged(Query{})
		for i, e := range got {
			if want := fmt.Sprint("a", i+1); story(got[i:i+1]) != want || e.ID != int64(i+1) {
				r.Fatalf("event %d of %q is not %s", e.ID, story(got), want)
			}
		}
		if int64(len(got)) != sent {
			r.Fatalf("%d events, want %d", len(got), sent)
		}
	})
}

func TestRecordingOff(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.give(says("a", 1, 1)...)
	h.check(h.SetRecording(t.Context(), false))
	h.give(says("a", 2, 3)...)
	expect(t, h.followed(0), "a1 a2 a3")

	h = h.restart()
	if h.feed.State().Recording {
		t.Error("the switch did not survive the restart")
	}
	expect(t, h.followed(0), "a1 -2")
	h.check(h.SetRecording(t.Context(), true))
	h.give(says("a", 2, 4)...)
	expect(t, h.logged(Query{}), "a1 a4")
	expect(t, h.followed(2), "-1 a4")
}

func TestReaderFarBehindMissesNothing(t *testing.T) {
	t.Parallel()
	const total = 2*BufferSize + followBatch + 7
	h := newHost(t, openStore(t), "default")
	h.give(says("a", 1, 1)...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	var next int64 = 1
	for e, err := range h.feed.Follow(ctx, 0) {
		h.check(err)
		if want := fmt.Sprint("a", next); story([]Event{e}) != want {
			t.Fatalf("got %s, want %s", e.Payload, want)
		}
		switch next++; next {
		case 2: // the writer goes on while this reader stands still
			h.give(says("a", 2, total)...)
		case total + 1:
			cancel()
		}
	}
	if buffer, _ := h.feed.Buffer(); next != total+1 || len(buffer) != BufferSize {
		t.Errorf("read %d events, with %d buffered", next-1, len(buffer))
	}
}

func TestLogPagesMatchAPlainFilter(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	actions, start := []string{plugin.EventPlayerSay, plugin.EventPlayerChat, "round_start", "map_start"}, time.Now().Add(-time.Hour)
	for n := range 60 {
		e := event(actions[n*n%7%4], `{}`)
		e.At = start.Add(time.Duration(n*37%60) * time.Minute) // a backlog and the error log arrive out of order
		h.give(e)
	}
	all, _ := h.feed.Buffer()
	rapid.Check(t, func(r *rapid.T) {
		q := Query{Actions: rapid.SliceOf(rapid.SampledFrom(actions)).Draw(r, "actions"), Limit: rapid.IntRange(1, 70).Draw(r, "limit")}
		if rapid.Bool().Draw(r, "since") {
			q.Since = all[rapid.IntRange(0, 59).Draw(r, "from")].At
		}
		want := slices.DeleteFunc(slices.Clone(all), func(e Event) bool { return !q.Actions.Match(e) || e.At.Before(q.Since) })
		var got []Event
		for {
			page, more, err := h.feed.Log(t.Context(), q)
			h.check(err)
			if got = append(page, got...); !more {
				break
			}
			q.Before = page[0].ID
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Event{}), cmpopts.EquateEmpty()); diff != "" {
			r.Fatalf("(-want +got):\n%s", diff)
		}
	})
	expect(t, h.logged(Query{Since: time.Now().Add(time.Hour)}), "")
}

func TestPruneKeepsWhatIsWithinRetention(t *testing.T) {
	t.Parallel()
	db := openStore(t)
	h, removed := newHost(t, db, "default"), newHost(t, db, "removed")
	h.give(says("a", 1, pruneBatch+2)...)
	removed.give(says("a", 1, 1)...)
	h.check(h.feed.countPlayers(t.Context(), 3))
	_, err := db.Write.ExecContext(t.Context(), `UPDATE events SET received_at = 1; UPDATE trends SET minute = 1`)
	h.check(err)
	h.give(says("b", 1, 1)...)

	h.check(Prune(t.Context(), db, time.Now().Add(-time.Hour)))
	expect(t, h.logged(Query{}), "b1")
	expect(t, removed.logged(Query{}), "")
	expect(t, h.restart().followed(0), fmt.Sprint(-pruneBatch-2, " b1"))
	var trends int
	h.check(db.Read.QueryRowContext(t.Context(), `SELECT count(*) FROM trends`).Scan(&trends))
	if trends != 0 {
		t.Errorf("%d old trends are left", trends)
	}
}

func TestReportedErrorsAreRationedAndRecalled(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	var flood []plugin.Event
	for n := range 500 {
		flood = append(flood, event(plugin.EventError, fmt.Sprintf(`{"plugin":"a.smx","message":"tick %d"}`, n)))
	}
	h.give(flood...)
	if got := h.errors.List(errorlog.Filter{}).Groups; len(got) != 1 || got[0].Count != 500 {
		t.Errorf("groups = %+v", got)
	}
	if got := len(h.logged(Query{})); got < errorlog.RepeatBurst || got > 2*errorlog.RepeatBurst {
		t.Errorf("%d events", got)
	}

	h.give(event(plugin.EventError, `{"plugin":"b.smx","message":"kept"}`))
	h.check(h.SetCapturing(t.Context(), false))
	h.give(event(plugin.EventError, `{"plugin":"b.smx","message":"passed over"}`))
	if got := h.restart().errors.List(errorlog.Filter{Plugin: "b.smx"}).Groups; len(got) != 1 || got[0].Message != "kept" {
		t.Errorf("after a restart, groups = %+v", got)
	}

	_, err := h.feed.db.Write.ExecContext(t.Context(), `UPDATE events SET at = at - ?1, received_at = received_at - ?1`, (72 * time.Hour).Milliseconds())
	h.check(err)
	h = h.restart()
	for since, want := range map[time.Time]int{{}: 0, time.Now().Add(-73 * time.Hour): 1} {
		if got, err := h.Errors(t.Context(), errorlog.Filter{Plugin: "b.smx", Since: since}); len(got.Groups) != want || err != nil {
			t.Errorf("three days later, since %v: %+v, %v", since, got, err)
		}
	}
}

func TestPrintedKeepsEachPluginsLatestLines(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	batch := []plugin.Event{event(plugin.EventPrint, `{"plugin":"disabled/mcp_scratch_a.smx","text":"once"}`)}
	for n := range BufferSize {
		batch = append(batch, event(plugin.EventPrint, fmt.Sprintf(`{"plugin":"loud.smx","text":"%d"}`, n)))
	}
	h.give(batch...)
	if lines, dropped := h.feed.Printed("mcp_scratch_a.smx"); !slices.Equal(lines, []string{"once"}) || dropped != 0 {
		t.Errorf("the script printed %q, after %d", lines, dropped)
	}
	if lines, dropped := h.feed.Printed("loud.smx"); len(lines) != maxPrintedLines || lines[0] != fmt.Sprint(dropped) {
		t.Errorf("the loud plugin printed %q, after %d", lines, dropped)
	}
}

func TestTrend(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.check(h.SetRecording(t.Context(), false))
	earlier := event(plugin.EventError, `{"message":"x"}`)
	earlier.At = time.Now().Add(-3 * time.Hour)
	h.give(earlier, earlier)
	h.check(h.feed.countPlayers(t.Context(), 24))

	points, step, err := h.feed.Trend(t.Context(), 6*time.Hour)
	if h.check(err); len(points) != trendPoints || step != 3*time.Minute {
		t.Fatalf("%d points of %v", len(points), step)
	}
	points = slices.DeleteFunc(points, func(p Point) bool { return p.Players == nil && *p.Errors == 0 })
	want := []Point{{At: earlier.At, Errors: new(2)}, {At: time.Now(), Players: new(24), Errors: new(0)}}
	if diff := cmp.Diff(want, points, cmpopts.EquateApproxTime(step+time.Minute)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
