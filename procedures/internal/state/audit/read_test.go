package audit

import (
	"context"
	"iter"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func idsOf(entries []Entry) (ids []int64) {
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

func TestListPagesAndFilters(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.call(owner, "write", `{"server":"eu"}`)
		r.call(guest, "write", `{"server":"default"}`)
		r.call(guest, "open", `{"server":"eu"}`)
		r.call(owner, "open", `{"server":"default"}`)
		for _, c := range []struct {
			filter Filter
			before int64
			want   []int64
			more   bool
		}{
			{want: []int64{4, 3}, more: true},
			{before: 3, want: []int64{2, 1}},
			{filter: Filter{Account: "guest"}, want: []int64{3, 2}},
			{filter: Filter{Server: "eu"}, want: []int64{3, 1}},
			{filter: Filter{Procedure: "write", Outcome: Refused}, want: []int64{2}},
		} {
			page := must(r.List(t.Context(), everyone, c.filter, c.before, 2))
			if !slices.Equal(idsOf(page.Entries), c.want) || page.More != c.more || page.Latest != 4 {
				t.Errorf("%+v: got %v, more %v, latest %d", c, idsOf(page.Entries), page.More, page.Latest)
			}
		}
	})
}

func TestWhatOthersThanAdminsSee(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		remote := owner
		remote.Address = "192.0.2.1"
		r.call(remote, "write", `{"server":"eu"}`)  // not a procedure of theirs
		r.call(remote, "open", ``)                  // on no game server
		r.call(stranger, "read", `{"server":"eu"}`) // someone else's refusal
		r.call(remote, "open", `{"server":"eu"}`)
		r.call(guest, "write", `{"server":"eu"}`)

		reader := Reader{AccountID: guest.ID, Procedures: []string{"open", "read", "rewrite"}}
		got := must(r.List(t.Context(), reader, Filter{}, 0, 10)).Entries
		if !slices.Equal(idsOf(got), []int64{5, 4}) || got[0].Address != guest.Address || got[1].Address != "" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestASlowWatcherMissesNothingAndDelaysNoOne(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.call(owner, "write", "")
		r.call(owner, "write", "")
		next, stop := iter.Pull2(r.Watch(t.Context(), everyone, 1))
		defer stop()
		const last = 2*watchBatch + 10
		began := time.Now()
		for want := int64(2); want <= last; want++ {
			if entry, err, _ := next(); entry.ID != want || err != nil {
				t.Fatalf("got entry %d (%v), want %d", entry.ID, err, want)
			}
			if want == 2 {
				for range last - 2 {
					r.call(owner, "write", "")
				}
			}
		}
		if waited := time.Since(began); waited != 0 {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestWatchFollowsThisProcessAtOnceAndOthersSoon(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		ctx, stop := context.WithCancel(t.Context())
		seen := make(chan string, 2)
		go func() {
			defer close(seen)
			for entry, err := range r.Watch(ctx, everyone, 0) {
				seen <- must(entry, err).Procedure
			}
		}()
		synctest.Wait()
		r.call(owner, "write", "")
		if synctest.Wait(); len(seen) != 1 {
			t.Fatal("a new entry did not wake the watcher")
		}
		New(r.db, r.directory, r.options).Refused(ctx, stranger, "door", context.Canceled)
		if first, second := <-seen, <-seen; first != "write" || second != "door" {
			t.Errorf("saw %s, then %s", first, second)
		}
		stop()
		if extra, ok := <-seen; ok {
			t.Errorf("saw %s after the end", extra)
		}
	})
}
