package schedules

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

var owner = access.Owner("test")

// A machine has a store, and a clock that starts at midnight UTC and can jump as after a sleep.
type machine struct {
	t       *testing.T
	db      *store.DB
	slept   atomic.Int64
	runTime time.Duration

	mu    sync.Mutex
	calls []string
}

func onMachine(t *testing.T, test func(*testing.T, *machine)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.Close() })
		test(t, &machine{t: t, db: db})
	})
}

func (m *machine) now() time.Time { return time.Now().Add(time.Duration(m.slept.Load())).UTC() }

func (m *machine) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (m *machine) perform(ctx context.Context, _ Schedule) (Outcome, string) {
	m.mu.Lock()
	m.calls = append(m.calls, m.now().Format("15:04:05"))
	m.mu.Unlock()
	select {
	case <-time.After(m.runTime):
		return OK, ""
	case <-ctx.Done():
		return Unknown, "cut"
	}
}

// open starts a process that does not hold the lock yet.
func (m *machine) open() *Book {
	b := New(m.db, Options{Perform: m.perform, Logger: slog.New(slog.NewTextHandler(m.t.Output(), nil))})
	b.now, b.opened = m.now, m.now()
	return b
}

func (m *machine) lead(b *Book) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { b.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	m.t.Cleanup(stop)
	synctest.Wait()
	return stop
}

func (m *machine) put(b *Book, by router.Caller, name, cron string) {
	m.t.Helper()
	if _, _, err := b.Put(m.t.Context(), by, Schedule{Name: name, Cron: cron, Timezone: "UTC"}); err != nil {
		m.t.Fatal(err)
	}
}

// want checks when calls were made, and what b tells of the only schedule.
func (m *machine) want(b *Book, calls, told string) {
	m.t.Helper()
	list, err := b.List(m.t.Context(), owner)
	if err != nil || len(list) != 1 {
		m.t.Fatalf("the list is %v, %v", list, err)
	}
	runs, err := b.Runs(m.t.Context(), owner, list[0].Name)
	if err != nil || len(runs) > 0 && *list[0].LastRun != runs[0] && !list[0].LastRun.At.Equal(runs[0].At) {
		m.t.Fatalf("the last run is %v of %v, %v", list[0].LastRun, runs, err)
	}
	var got []string
	for _, run := range slices.Backward(runs) {
		got = append(got, run.At.Format("15:04 ")+string(run.Outcome))
	}
	got = append(got, fmt.Sprintf("next %s, %d missed", list[0].NextRun.Format("15:04"), list[0].Missed))
	m.mu.Lock()
	defer m.mu.Unlock()
	if strings.Join(m.calls, " ") != calls || strings.Join(got, ", ") != told {
		m.t.Errorf("called at %q, want %q\n told %q,\n want %q", m.calls, calls, strings.Join(got, ", "), told)
	}
}

func TestEachRunIsMadeOnTimeAndOnce(t *testing.T) {
	onMachine(t, func(_ *testing.T, m *machine) {
		m.pass(7 * time.Second)
		b := m.open()
		m.lead(b)
		m.lead(m.open()) // the lock never allows this, and the store does not rely on it
		m.put(b, owner, "a", "*/10 * * * *")
		m.want(b, "", "next 00:10, 0 missed")
		m.pass(25 * time.Minute)
		m.want(b, "00:10:00 00:20:00", "00:10 ok, 00:20 ok, next 00:30, 0 missed")
	})
}

func TestRunsWithNoProcessAreShownAndNotMadeUp(t *testing.T) {
	onMachine(t, func(_ *testing.T, m *machine) {
		m.put(m.open(), owner, "a", "0 * * * *")
		m.pass(3*time.Hour + time.Second)

		shortLived := New(m.db, Options{})
		m.lead(shortLived)
		m.want(shortLived, "", "03:00 missed, next 04:00, 3 missed")

		b := m.open()
		m.lead(b)
		m.want(b, "", "03:00 missed, next 04:00, 3 missed")
		m.pass(time.Hour)
		m.want(b, "04:00:00", "03:00 missed, 04:00 ok, next 05:00, 3 missed")
	})
}

func TestARunThatFallsDueWhileAnotherProcessHasTheLockIsMadeAtTheTakeover(t *testing.T) {
	onMachine(t, func(_ *testing.T, m *machine) {
		waiting := m.open()
		m.put(waiting, owner, "a", "2 * * * *")
		leave := m.lead(New(m.db, Options{}))
		m.pass(6 * time.Minute)
		leave()
		m.want(waiting, "", "next 00:02, 0 missed") // a call may come before the first look
		m.lead(waiting)
		m.want(waiting, "00:06:00", "00:02 ok, next 01:02, 0 missed")
	})
}

func TestALaptopThatWakesMakesUpNothing(t *testing.T) {
	onMachine(t, func(_ *testing.T, m *machine) {
		b := m.open()
		m.lead(b)
		m.put(b, owner, "a", "0 4,9 * * *")
		m.pass(time.Minute)
		m.slept.Add(int64(4*time.Hour + time.Minute))
		m.want(b, "", "04:00 missed, next 09:00, 1 missed")
		m.pass(5 * time.Hour)
		m.want(b, "09:00:00", "04:00 missed, 09:00 ok, next 04:00, 1 missed")
	})
}

func TestAClockThatIsPutBackRepeatsNothing(t *testing.T) {
	onMachine(t, func(_ *testing.T, m *machine) {
		b := m.open()
		m.lead(b)
		m.put(b, owner, "a", "30 * * * *")
		m.pass(31 * time.Minute)
		m.slept.Add(int64(-10 * time.Minute))
		m.pass(20 * time.Minute)
		m.want(b, "00:30:00", "00:30 ok, next 01:30, 0 missed")
	})
}

func TestRunsDoNotOverlap(t *testing.T) {
	onMachine(t, func(_ *testing.T, m *machine) {
		m.runTime = 90 * time.Second
		b := m.open()
		m.lead(b)
		m.put(b, owner, "a", "* * * * *")
		m.pass(3 * time.Minute)
		m.want(b, "00:01:00 00:03:00", "00:01 ok, 00:02 skipped, 00:03 running, next 00:04, 0 missed")
		// To a process that is not making it, as after a kill, the run is of unknown outcome.
		m.want(m.open(), "00:01:00 00:03:00", "00:01 ok, 00:02 skipped, 00:03 unknown, next 00:04, 0 missed")

		m.put(b, owner, "A", "* * * * *")
		m.pass(time.Minute)
		m.want(b, "00:01:00 00:03:00", "00:04 skipped, next 00:05, 0 missed")
	})
}

func TestAProcessThatLeavesEndsItsRunAndBeginsNoOther(t *testing.T) {
	for runTime, outcome := range map[time.Duration]string{60 * time.Second: "ok", time.Hour: "unknown"} {
		t.Run(outcome, func(t *testing.T) {
			onMachine(t, func(_ *testing.T, m *machine) {
				m.runTime = runTime
				leaving, next := m.open(), m.open()
				stop := m.lead(leaving)
				m.put(leaving, owner, "a", "* * * * *")
				m.pass(time.Minute + 50*time.Second)
				leaving.Retire()
				m.pass(time.Until(time.Now().Truncate(time.Hour).Add(2*time.Minute + 25*time.Second)))
				stop()
				m.lead(next)
				m.want(next, "00:01:00 00:02:25", "00:01 "+outcome+", 00:02 running, next 00:03, 0 missed")
			})
		})
	}
}

func TestOnlyTheLatestRunsAreKept(t *testing.T) {
	onMachine(t, func(t *testing.T, m *machine) {
		b := m.open()
		m.lead(b)
		m.put(b, owner, "a", "* * * * *")
		m.pass(30 * time.Minute)
		var rows int
		if err := m.db.Read.QueryRow(`SELECT count(*) FROM schedule_runs`).Scan(&rows); err != nil || rows != keptRuns || len(m.calls) != 30 {
			t.Errorf("%d runs left %d rows, %v", len(m.calls), rows, err)
		}
	})
}

func TestAScheduleEndsWhenItsKeyExpires(t *testing.T) {
	onMachine(t, func(t *testing.T, m *machine) {
		directory, err := access.NewDirectory(t.Context(), m.db)
		if err != nil {
			t.Fatal(err)
		}
		key, _, err := directory.CreateKey(t.Context(), owner, access.KeyRequest{Name: "bot", Role: access.Moderator, Lifetime: 90 * time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		agent, _ := directory.KeyCaller(t.Context(), key)
		b := m.open()
		m.lead(b)
		m.put(b, agent, "a", "0 * * * *")
		m.pass(3 * time.Hour)
		if list, err := b.List(t.Context(), owner); len(list) > 0 || err != nil {
			t.Errorf("the list is %v, %v", list, err)
		}
		m.put(b, owner, "a", "30 * * * *")
		m.want(b, "01:00:00", "next 03:30, 0 missed")
	})
}
