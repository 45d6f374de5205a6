package history

import (
	"crypto/rand"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type fixture struct {
	*Log
	t *testing.T
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t}
	db, err := store.Open(t.Context(), t.TempDir())
	f.must(err)
	t.Cleanup(func() { _ = db.Close() })
	f.Log = New(db, "default", slog.New(slog.DiscardHandler))
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// change records one change, of files whose earlier versions have the given sizes.
func (f *fixture) change(sizes ...int) error {
	change := Change{Token: rand.Text()}
	for _, size := range sizes {
		change.Files = append(change.Files, File{Path: "/" + rand.Text(), Action: Updated, Before: make([]byte, size)})
	}
	_, err := f.Record(f.t.Context(), change)
	return err
}

// keeps takes the id of each entry, newest first, once for each of its files.
func (f *fixture) keeps(want ...int64) {
	f.t.Helper()
	entries, _, err := f.List(f.t.Context(), Filter{Limit: 100}, func(string, string) bool { return true })
	f.must(err)
	var got []int64
	for _, entry := range entries {
		got = append(got, slices.Repeat([]int64{entry.ID}, 1+len(entry.Others))...)
	}
	var rows int
	f.must(f.db.Read.QueryRow(`SELECT count(*) FROM file_history WHERE server = ?`, f.server).Scan(&rows))
	if !slices.Equal(got, want) || rows != len(want) {
		f.t.Errorf("the entries are %v in %d rows, want %v", got, rows, want)
	}
}

func TestTheOldestChangesGoWhole(t *testing.T) {
	f := newFixture(t)
	f.maxEntries = 3
	f.must(f.change(1, 1))
	f.must(f.change(1))
	f.keeps(3, 1, 1)
	f.must(f.change(1))
	f.keeps(4, 3)

	f.maxBytes = 2001
	f.must(f.change(1000))
	f.must(f.change(1001))
	f.keeps(6, 5)
}

func TestAChangeThatCouldNotBeUndoneIsRefused(t *testing.T) {
	f := newFixture(t)
	f.maxBytes = 100
	f.must(f.change(1))
	if err := f.change(60, 60); err == nil || router.AsError(err).Code != router.PayloadTooLarge {
		t.Errorf("the error is %v", err)
	}
	f.keeps(1)
}

func TestTheStoresBoundDropsWholeChangesButNotTheNewest(t *testing.T) {
	f := newFixture(t)
	f.must(f.change(10, 20))
	f.must(f.change(30, 40))
	holders, err := Holders(t.Context(), f.db)
	f.must(err)
	for _, want := range []int64{30 + 2*rowOverhead, 0} {
		if freed, err := holders[0].DropOldest(t.Context()); freed != want || err != nil {
			t.Errorf("freed %d, %v; want %d", freed, err, want)
		}
		f.keeps(3, 3)
	}
}

func TestPruneForgetsWhatIsOlderThanTheCutoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.must(f.change(1, 1))
		time.Sleep(time.Hour)
		f.must(f.change(1))
		f.must(Prune(t.Context(), f.db, time.Now()))
		f.keeps(3)
	})
}

func TestServersDoNotShareEntries(t *testing.T) {
	f := newFixture(t)
	f.must(f.change(1))
	f.server = "other"
	f.keeps()
	if _, err := f.Files(t.Context(), 1); err == nil || router.AsError(err).Code != router.NotFound {
		t.Errorf("another server's entry gives %v", err)
	}
}
