package procedures_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/observe"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/players"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// collectorConfig makes the test binary a process that runs an app until it is killed.
const collectorConfig = "SM_MCP_TEST_COLLECTOR_CONFIG"

func TestKillDuringAnEventBurst(t *testing.T) {
	if text := os.Getenv(collectorConfig); text != "" {
		collectUntilKilled(t, text)
		return
	}
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		const kills, burst = 3, 1500
		app, game := apptest.Simulated(t, via)
		app.Stop()
		random, said := rand.New(rand.NewPCG(1, 2)), 0
		for round := range kills {
			kill := startCollector(t, app.Config)
			// The burst goes on until the child is seen to be in the middle of it.
			target, end := said+1+random.IntN(burst/2), said+burst
			apptest.Eventually(t, "the child stores the burst", func() bool {
				stored := storedChat(app)
				for range min(150, end-said) {
					said++
					apptest.Say(game, fmt.Sprint(said))
				}
				return stored >= target
			})
			app.LogException("a", fmt.Sprint("round", round))
			kill()
		}

		app = app.Restart()
		app.AwaitChat(fmt.Sprint(said))
		app.ExpectErrors(nil, "round0×1 round1×1 round2×1")
		var chat, thrown int
		for page := (observe.EventLog{More: true}); page.More; {
			page = apptest.Call[observe.EventLog](app, "get_event_log", args{"limit": 1000, "before": page.Before})
			for i := range page.Entries {
				switch e := page.Entries[len(page.Entries)-1-i]; {
				case e.Action == "sm_error":
					thrown++
				case e.Payload["text"] == fmt.Sprint(said-chat):
					chat++
				case e.Action == "player_say" || e.Action == "gap":
					t.Fatalf("%+v stands where line %d belongs", e, said-chat)
				}
			}
		}
		if chat != said || thrown != kills {
			t.Errorf("%d of %d lines and %d of %d errors are recorded", chat, said, thrown, kills)
		}
	})
}

func storedChat(a *apptest.App) int {
	a.T.Helper()
	return storedValue[int](a, `SELECT count(*) FROM events WHERE action = 'player_say'`)
}

func startCollector(t *testing.T, config procedures.Config) (kill func()) {
	t.Helper()
	text, err := json.Marshal(config)
	if err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillDuringAnEventBurst$")
	child.Env = append(os.Environ(), collectorConfig+"="+string(text))
	child.Stdout = t.Output()
	if _, err := child.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	return func() {
		_ = child.Process.Kill()
		_ = child.Wait()
	}
}

func collectUntilKilled(t *testing.T, text string) {
	var config procedures.Config
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		t.Fatal(err)
	}
	defer apptest.Start(t, config).DefaultServer().Link.Watch()()
	_, _ = io.Copy(io.Discard, os.Stdin) // ends if the parent dies
}

func TestBacklogOverflowIsACountedGap(t *testing.T) {
	apptest.OnEachCarrier(t, func(t *testing.T, via plugin.Carrier) {
		const total = 9000
		app, game := apptest.Simulated(t, via)
		app.Stop()
		for n := range total {
			apptest.Say(game, fmt.Sprint(n+1))
		}
		app = app.Restart()
		app.AwaitChat(fmt.Sprint(total))
		if lost := app.AwaitEvents(0, "gap").Lost; lost == 0 || int(lost)+storedChat(app) != total {
			t.Errorf("%d events are lost and %d stored, of %d", lost, storedChat(app), total)
		}
	})
}

func TestServiceResumesWhenTheStoreCanBeWritten(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]storeFault{
		"full":      {`PRAGMA max_page_count = 1`, `PRAGMA max_page_count = 1000000`, "disk is full"},
		"read-only": {`PRAGMA query_only = 1`, `PRAGMA query_only = 0`, "readonly database"},
		// The last write of each transaction fails, so all that came before it must be undone.
		"failing late": {`CREATE TRIGGER late BEFORE INSERT ON feeds BEGIN SELECT RAISE(ABORT, 'too late'); END`, `DROP TRIGGER late`, "too late"},
	} {
		t.Run(name, func(t *testing.T) { apptest.OnEachCarrier(t, fault.test) })
	}
}

// A storeFault is the statements that cause and mend it, and what SQLite calls it.
type storeFault struct{ cause, mend, message string }

func (fault storeFault) test(t *testing.T, via plugin.Carrier) {
	app, game := apptest.Simulated(t, via)
	execute := func(statement string) {
		t.Helper()
		if _, err := app.Store().Write.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	apptest.Say(game, "before")
	app.AwaitChat("before")

	execute(`VACUUM`) // leaves no spare page
	execute(fault.cause)
	game.Emit("bulky", args{"text": strings.Repeat("needs a new page ", 200)})
	apptest.Say(game, "during")
	game.Emit(plugin.EventError, args{"plugin": "b.smx", "message": "reported"})
	app.LogException("a", "logged")
	app.ExpectErrors(nil, "logged×1")
	apptest.Eventually(t, "reads tell of the fault", func() bool {
		return strings.Contains(app.ExpectLoggedChat(args{}, "before").Note, fault.message)
	})
	if got := apptest.Call[players.Moderation](app, "moderate", args{"action": "say", "message": "still here"}); !got.OK {
		t.Errorf("a change that needs no store gives %+v", got)
	}

	execute(fault.mend)
	apptest.Say(game, "after")
	app.AwaitChat("after")
	if page := app.ExpectLoggedChat(args{}, "before during after"); page.Note != "" || !page.Recording {
		t.Errorf("get_event_log = %+v", page)
	}
	app.ExpectErrors(args{"plugin": "b"}, "reported×1")
	// Each failed try spends the error's allowance of events, so after a long fault its event is late.
	apptest.Eventually(t, "both errors are events", func() bool {
		return apptest.Call[observe.EventLog](app, "get_event_log", args{"actions": []string{"sm_error"}}).Count == 2
	})
}

func TestSwitchIsUnchangedWhileTheStoreIsReadOnly(t *testing.T) {
	t.Parallel()
	app := apptest.Offline(t)
	if _, err := app.Store().Write.ExecContext(t.Context(), `PRAGMA query_only = 1`); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"set_recording", "set_capture"} {
		app.Refuses(path, args{"enabled": false}, router.ServiceUnavailable, "readonly database")
	}
	app.LogException("a", "kept")
	if !app.ExpectErrors(nil, "kept×1").Capturing || !apptest.Call[observe.EventLog](app, "get_event_log", nil).Recording {
		t.Error("a switch moved")
	}
}

func TestSilenceIsToldFromADeadGame(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	notes := func() []string {
		return []string{
			apptest.Call[observe.AwaitedEvents](app, "wait_for_event", args{"actions": []string{"player_say"}, "timeoutMs": 1}).Note,
			apptest.Call[observe.RecentEvents](app, "get_recent_events", args{"actions": []string{"player_say"}}).Note,
		}
	}
	apptest.Eventually(t, "a quiet game gives no note", func() bool { return strings.Join(notes(), "") == "" })
	game.Kill()
	for _, note := range notes() {
		if !strings.Contains(note, "bridge_status") {
			t.Errorf("a dead game gives the note %q", note)
		}
	}
}
