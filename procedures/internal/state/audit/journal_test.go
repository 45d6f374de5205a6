package audit

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// afterKill returns the outcomes that the next process finds, newest first, if the journal then holds left.
func (r *rig) afterKill(left []byte) (outcomes []Outcome) {
	r.t.Helper()
	r.journal.mu.Lock()
	r.journal.unsaved = false
	r.journal.mu.Unlock()
	if err := os.WriteFile(r.options.JournalFile, left, 0o600); err != nil {
		r.t.Fatal(err)
	}
	next := New(r.db, r.directory, r.options)
	next.Start()
	defer next.Stop()
	if err := next.Tend(r.t.Context()); err != nil {
		r.t.Fatal(err)
	}
	for _, entry := range must(next.List(r.t.Context(), everyone, Filter{}, 0, 10)).Entries {
		outcomes = append(outcomes, entry.Outcome)
	}
	return outcomes
}

func TestAKillAtEachStepLeavesEachCallOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// kill runs inside the second of two calls, and returns what is left in the journal.
		kill func(r *rig) []byte
		want []Outcome
	}{
		"before any save": {
			func(r *rig) []byte { return must(os.ReadFile(r.options.JournalFile)) },
			[]Outcome{Unknown, OK},
		},
		"between a save and the clearing of the journal": {
			func(r *rig) []byte {
				defer r.catchUp()
				return must(os.ReadFile(r.options.JournalFile))
			},
			[]Outcome{Unknown, OK},
		},
		"after a save": {
			func(r *rig) []byte {
				time.Sleep(2 * saveDelay)
				return must(os.ReadFile(r.options.JournalFile))
			},
			[]Outcome{Unknown, OK},
		},
		"half way through a line": {
			func(r *rig) []byte {
				text := must(os.ReadFile(r.options.JournalFile))
				return text[:len(text)-20]
			},
			[]Outcome{OK}, // the second call had not begun to run
		},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				ctx := router.WithCaller(t.Context(), owner)
				must(r.router.Call(ctx, "write", nil))
				var got []Outcome
				r.answer = func(context.Context) (any, error) {
					got = r.afterKill(c.kill(r))
					return "done", nil
				}
				must(r.router.Call(ctx, "write", nil))
				if diff := cmp.Diff(c.want, got); diff != "" {
					t.Errorf("the log differs (-want +got):\n%s", diff)
				}
			})
		})
	}
}

func TestCallsInTheJournalOutlastAStoreThatCannotBeWritten(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		ctx := router.WithCaller(t.Context(), owner)
		must(r.db.Write.ExecContext(ctx, `PRAGMA query_only = 1`))
		must(r.router.Call(ctx, "write", nil))
		time.Sleep(2 * saveDelay)
		must(r.db.Write.ExecContext(ctx, `PRAGMA query_only = 0`))
		must(r.router.Call(ctx, "open", nil))
		entries := must(r.List(ctx, everyone, Filter{}, 0, 10)).Entries
		if len(entries) != 2 || entries[0].Procedure != "open" || entries[1].Procedure != "write" {
			t.Errorf("the log holds %+v", entries)
		}
	})
}
