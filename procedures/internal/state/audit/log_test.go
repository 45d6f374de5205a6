package audit

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/goleak"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	owner    = access.Owner("cli")
	guest    = router.Caller{ID: "2", Name: "guest", Role: "viewer", Device: "browser-1", Address: "192.0.2.2"}
	stranger = router.Caller{Address: "192.0.2.3"}
	everyone = Reader{Admin: true}
)

// A rig is a log around a router whose procedures answer as the test says.
type rig struct {
	*Log
	t      *testing.T
	router *router.Router
	answer func(context.Context) (any, error)
	logged strings.Builder
}

type rigInput struct {
	Server string `json:"server"`
	Name   string `json:"name"`
	Source string `json:"source" audit:"length"`
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		db := must(store.Open(t.Context(), dir))
		defer func() { _ = db.Close() }()
		r := &rig{t: t, answer: func(context.Context) (any, error) { return "done", nil }}
		logger := slog.New(slog.NewTextHandler(&r.logged, nil))
		r.Log = New(db, must(access.NewDirectory(t.Context(), db)), Options{Servers: []string{"default", "eu"}, RetentionDays: 2, Logger: logger,
			JournalFile: filepath.Join(dir, "journal")})
		r.Start()
		defer r.Stop()
		handle := func(ctx context.Context, _ rigInput) (any, error) { return r.answer(ctx) }
		admins := router.Guard(func(c router.Caller) error {
			if c.Role != "admin" {
				return router.Errorf(router.Forbidden, "admins only")
			}
			return nil
		})
		r.router = must(router.New(router.Routes{
			"read":  router.Query(handle, admins),
			"write": router.Mutation(handle, admins),
			"open":  router.Mutation(handle),
		}, &router.Options{Middleware: []router.Middleware{r.Middleware, r.WriteAhead}, Logger: logger}))
		test(t, r)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// call drops the answer; the tests read the log instead.
func (r *rig) call(caller router.Caller, path, input string) {
	_, _ = r.router.Call(router.WithCaller(r.t.Context(), caller), path, json.RawMessage(input))
}

func (r *rig) entries() []Entry {
	return must(r.List(r.t.Context(), everyone, Filter{}, 0, 2*maxAnonymousEntries)).Entries
}

func TestAnEntry(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		key, _, err := r.directory.CreateKey(t.Context(), owner, access.KeyRequest{Name: "bot", Role: access.Admin})
		agent := must(r.directory.KeyCaller(t.Context(), must(key, err)))
		agent.Address = "192.0.2.1"
		r.answer = func(ctx context.Context) (any, error) {
			NoteFileChange(ctx, 7, "/cfg/a.cfg")
			return "done", nil
		}
		r.call(agent, "write", `{"server":"eu","name":"a","source":"abc"}`)
		want := []Entry{{
			ID: 1, At: time.Now(), Account: "owner", Device: "agent-1", KeyName: "bot", Address: "192.0.2.1",
			Server: "eu", Procedure: "write", Input: router.Object{"server": "eu", "name": "a", "source": "[3 bytes]"},
			Outcome: OK, Changes: []FileChange{{HistoryID: 7, Path: "/cfg/a.cfg"}},
		}}
		if diff := cmp.Diff(want, r.entries(), cmpopts.IgnoreUnexported(Entry{})); diff != "" {
			t.Error(diff)
		}
	})
}

func TestOutcomes(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		failed := map[string]any{"ok": false, "error": "line 1: int x\nmore"}
		for _, c := range []struct {
			input   string
			result  any
			err     error
			outcome Outcome
			reason  string
		}{
			{result: map[string]any{"ok": true}, outcome: OK},
			{result: map[string]any{"count": 0}, outcome: OK},
			{result: failed, outcome: Failed, reason: "line 1: int x"},
			{input: `{"source":"int x"}`, result: failed, outcome: Failed},
			{result: map[string]any{"ok": false, "requiresConfirmation": true}, outcome: Preview},
			{err: router.Errorf(router.Conflict, "taken"), outcome: Errored, reason: "taken"},
			{err: router.Errorf(router.Conflict, "at sv_password abc"), outcome: Errored, reason: "at sv_password [3 bytes]"},
			{input: `{"source":"int x"}`, err: router.Errorf(router.BadRequest, "near int x"), outcome: Errored},
			{err: errors.New("a private cause"), outcome: Errored, reason: "internal error; the cause is in the log"},
			{err: router.Errorf(router.Timeout, "no answer"), outcome: Unknown, reason: "no answer"},
			{err: router.Errorf(router.Forbidden, "outside"), outcome: Refused, reason: "outside"},
			{input: `{"source":[]}`, outcome: Errored, reason: "source: must be a string"},
		} {
			r.answer = func(context.Context) (any, error) { return c.result, c.err }
			r.call(owner, "write", c.input)
			if got := r.entries()[0]; got.Outcome != c.outcome || got.Reason != c.reason {
				t.Errorf("%+v: recorded as %s, %q", c, got.Outcome, got.Reason)
			}
		}
	})
}

func TestPanicsAndHangUpsAreRecorded(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.answer = func(context.Context) (any, error) { panic("oops") }
		r.call(owner, "write", "")
		ctx, hangUp := context.WithCancel(router.WithCaller(t.Context(), owner))
		r.answer = func(ctx context.Context) (any, error) { hangUp(); return nil, ctx.Err() }
		_, _ = r.router.Call(ctx, "write", nil)
		if got := r.entries(); len(got) != 2 || got[1].Outcome != Errored || got[0].Outcome != Unknown {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAQueryIsRecordedOnlyIfRefused(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.call(owner, "read", "")
		r.call(guest, "read", `{"name":"a"}`)
		if got := r.entries(); len(got) != 1 || got[0].Account != "guest" || got[0].Outcome != Refused || got[0].Input["name"] != "a" {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAnEntrysServer(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		limited := guest
		limited.Scopes = []string{"eu"}
		for _, c := range []struct {
			caller            router.Caller
			path, input, want string
		}{
			{guest, "read", ``, "default"},
			{guest, "write", ``, ""},
			{guest, "write", `{"server":"mars"}`, ""},
			{limited, "write", ``, "eu"},
			{limited, "write", `{"server":"default"}`, "default"},
		} {
			r.call(c.caller, c.path, c.input)
			if got := r.entries()[0].Server; got != c.want {
				t.Errorf("%+v: got %q", c, got)
			}
		}
	})
}

func TestAFloodOfRefusalsIsCountedAndCrowdsNothingOut(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for range maxRefusalsPerMinute + 50 {
			r.call(stranger, "write", "")
			r.call(guest, "open", `{"nonsense":1}`)
		}
		r.call(guest, "open", "")
		r.call(owner, "write", "")
		time.Sleep(time.Minute)
		r.call(stranger, "write", "")
		got := r.entries()
		if len(got) != 2*maxRefusalsPerMinute+3 || got[0].Skipped != 50 || got[1].Skipped != 0 || got[2].Skipped != 50 {
			t.Errorf("%d entries, ending with %+v", len(got), got[:3])
		}
	})
}

func TestAnonymousEntriesAreCapped(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.call(owner, "write", "")
		r.catchUp()
		must(r.db.Write.ExecContext(t.Context(), `
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO audit (at, account_id, account, server, procedure, outcome, entry)
			SELECT 0, '', '', '', 'old', 'refused', '{}' FROM n`, maxAnonymousEntries))
		r.call(stranger, "write", "")
		got := r.entries()
		if len(got) != maxAnonymousEntries+1 || got[0].Address != stranger.Address || got[len(got)-1].Account != "owner" {
			t.Errorf("%d entries, from %+v to %+v", len(got), got[len(got)-1], got[0])
		}
	})
}

func TestACallThatOutlivesItsProcessIsRecordedOnce(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.call(owner, "write", `{"name":"ended"}`)
		for range maxRefusalsPerMinute + 1 {
			r.call(guest, "open", `{"nonsense":1}`)
		}
		before := len(r.entries())
		r.answer = func(ctx context.Context) (any, error) {
			if err := r.adoptOrphans(ctx); err != nil || len(r.entries()) != before {
				t.Errorf("a process took its own running call for dead (%v)", err)
			}
			runtime.Goexit() // as good as killed
			return nil, nil
		}
		go r.call(owner, "write", `{"name":"cut","source":"abc"}`)
		synctest.Wait()

		next := New(r.db, r.directory, r.options)
		if err := errors.Join(next.adoptOrphans(t.Context()), next.adoptOrphans(t.Context())); err != nil {
			t.Fatal(err)
		}
		got := r.entries()
		if len(got) != before+1 || got[0].Outcome != Unknown || got[0].Input["name"] != "cut" || got[0].Input["source"] != "[3 bytes]" {
			t.Errorf("%d new entries, the last being %+v", len(got)-before, got[0])
		}
	})
}

func TestPrune(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.call(owner, "write", `{"name":"old"}`)
		time.Sleep(24 * time.Hour)
		r.call(owner, "write", `{"name":"new"}`)
		time.Sleep(24*time.Hour + time.Second)
		if err := r.Tend(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := r.entries(); len(got) != 1 || got[0].Input["name"] != "new" {
			t.Errorf("got %+v", got)
		}
		if got := must(r.Missing(t.Context())); len(got) != 1 || got[0].Count != 1 || got[0].Cause != store.Expired {
			t.Errorf("missing: %+v", got)
		}
	})
}

func TestTheOldestEntriesMakeRoom(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		const entries, bound = 5000, 4 << 20
		must(r.db.Write.ExecContext(t.Context(), `
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO audit (`+columns+`) SELECT i, '1', '', '', '', '', json_object('reason', hex(zeroblob(450))) FROM n`, entries))
		if err := store.NewBound(r.db, bound, Holders).Keep(t.Context()); err != nil {
			t.Fatal(err)
		}
		var first, left int64
		if err := r.db.Read.QueryRowContext(t.Context(), `SELECT min(id), count(*) FROM audit`).Scan(&first, &left); err != nil {
			t.Fatal(err)
		}
		got := must(r.Missing(t.Context()))
		if left < entries/2 || len(got) != 1 || got[0].Count != entries-left || got[0].Count != first-1 || got[0].Cause != store.Crowded {
			t.Errorf("%d are left from %d on, and missing are %+v", left, first, got)
		}
	})
}

func TestAStoreThatCannotBeWrittenFailsNoCall(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		must(r.db.Write.ExecContext(t.Context(), `PRAGMA query_only = 1`))
		r.call(owner, "write", "")
		r.catchUp()
		result, err := r.router.Call(router.WithCaller(t.Context(), owner), "write", nil)
		if string(result) != `"done"` || err != nil || !strings.Contains(r.logged.String(), "missing from the audit log") {
			t.Errorf("got %s, %v, and the log %q", result, err, r.logged.String())
		}
	})
}

func TestALockedStoreHoldsUpNoCallForEver(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		defer must(r.db.Write.Conn(t.Context())).Close()
		r.call(owner, "write", "")
		r.catchUp()
		result, err := r.router.Call(router.WithCaller(t.Context(), owner), "write", nil)
		if string(result) != `"done"` || err != nil || !strings.Contains(r.logged.String(), "missing from the audit log") {
			t.Errorf("got %s, %v, and the log %q", result, err, r.logged.String())
		}
	})
}
