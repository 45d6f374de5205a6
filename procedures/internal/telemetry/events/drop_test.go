package events

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

const testBound = 8 << 20

// flood gives about a quarter of a megabyte of events, spread over the actions.
func (h host) flood(actions ...string) {
	h.t.Helper()
	var batch []plugin.Event
	for n := range 500 {
		batch = append(batch, event(actions[n%len(actions)], `{"plugin":"loud.smx","text":"`+strings.Repeat("x", 400)+`"}`))
	}
	h.give(batch...)
}

func (h host) missing(q Query) (told string) {
	h.t.Helper()
	all, err := h.feed.Missing(h.t.Context(), q)
	h.check(err)
	for _, loss := range all {
		told += fmt.Sprintf("[%s %s]", loss.Kind, loss.Cause)
	}
	return told
}

func fileSize(t *testing.T, db *store.DB) (size int64) {
	t.Helper()
	if err := db.Read.QueryRowContext(t.Context(), `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size); err != nil {
		t.Fatal(err)
	}
	return size
}

func TestANoisySourceCannotPushOutChatAndJoins(t *testing.T) {
	var manyNames []string
	for n := range 100 {
		manyNames = append(manyNames, fmt.Sprint("own_", n))
	}
	for kind, actions := range map[string][]string{printKind: {plugin.EventPrint}, otherKind: manyNames} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			db := openStore(t)
			h, quiet, bound := newHost(t, db, "default"), newHost(t, db, "quiet"), store.NewBound(db, testBound, Holders)
			quiet.give(event(plugin.EventRoundStart, `{}`))
			const people = 18 // more than half of the store
			for range people {
				h.flood(plugin.EventPlayerSay, plugin.EventPlayerConnect)
			}
			for range 30 {
				h.flood(actions...)
				h.check(bound.Keep(t.Context()))
				if size := fileSize(t, db); size > testBound {
					t.Fatalf("the store has grown to %d bytes", size)
				}
			}
			kept, _, err := h.feed.Log(t.Context(), Query{Actions: peopleActions, Limit: 1e6})
			if h.check(err); len(kept) != people*500 || len(quiet.logged(Query{})) != 1 {
				t.Errorf("%d events of people are left, and %d of the other server", len(kept), len(quiet.logged(Query{})))
			}
			if got := h.missing(Query{}); got != "["+kind+" crowded]" {
				t.Errorf("missing: %s", got)
			}
			if got := h.missing(Query{Actions: peopleActions}) + h.missing(Query{Since: time.Now().Add(time.Second)}) + quiet.missing(Query{}); got != "" {
				t.Errorf("reads that lack nothing are told of %s", got)
			}

			for _, feed := range []*Feed{h.feed, h.restart().feed} {
				if recent := feed.Recent().Events; len(recent) != 2*BufferSize || recent[0].Action != plugin.EventPlayerSay {
					t.Errorf("%d events are in memory, the first a %s", len(recent), recent[0].Action)
				}
			}
		})
	}
}

func TestALoweredBoundShrinksTheFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	db, err := store.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	h := newHost(t, db, "default")
	for range 24 {
		h.flood(plugin.EventPlayerSay)
	}
	h.give(says("a", 1, 1)...)
	h.check(store.NewBound(db, testBound/2, Holders).Keep(t.Context()))
	info, err := os.Stat(filepath.Join(dir, store.FileName))
	if h.check(err); info.Size() > testBound/2 {
		t.Errorf("the file has %d bytes", info.Size())
	}
	expect(t, h.logged(Query{Limit: 1}), "a1")
	if got := h.missing(Query{}); got != "["+peopleKind+" crowded]" {
		t.Errorf("missing: %s", got)
	}
}

func TestWhatWasNotRecordedOrHasExpiredIsToldOf(t *testing.T) {
	t.Parallel()
	h := newHost(t, openStore(t), "default")
	h.give(says("a", 1, 1)...)
	h.check(Prune(t.Context(), h.feed.db, time.Now().Add(time.Hour)))
	h.check(h.SetRecording(t.Context(), false))
	h.give(event(plugin.EventRoundStart, `{}`))
	if got := h.restart().missing(Query{}); got != "["+peopleKind+" expired]["+otherKind+" not recorded]" {
		t.Errorf("missing: %s", got)
	}
	if got := h.missing(Query{Until: time.Now().Add(-time.Hour)}); got != "" {
		t.Errorf("before any of them: %s", got)
	}
}
