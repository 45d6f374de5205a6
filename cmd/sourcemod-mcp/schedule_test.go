package main

import (
	"database/sql"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
)

// A nightlyJob is a config with one schedule, which runs the command "job" on a simulated game.
type nightlyJob struct {
	t      *testing.T
	game   *plugintest.Simulator
	config string
	db     *sql.DB
}

func scheduleJob(t *testing.T) nightlyJob {
	t.Helper()
	game, rcon := rconGame(t)
	game.Handle("job", func([]string) string { return "" })
	config := writeConfig(t, object{"rcon": rcon})
	runProgram(t, "call", "schedule_set", `{"name": "nightly", "cron": "0 4 29 2 *", "tool": "rcon_exec", "arguments": {"command": "job"}, "onlyWhenEmpty": true}`,
		"--config", config).want(t, 0, "must be running")
	return nightlyJob{t, game, config, openStore(t, config)}
}

func openStore(t *testing.T, config string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(filepath.Dir(config), "sourcemod-mcp-data", "sourcemod-mcp.db")+"?_busy_timeout=30000&_txlock=immediate")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// makeDue spares a test the wait for the next full minute.
func makeDue(t *testing.T, db *sql.DB) {
	t.Helper()
	if _, err := db.Exec(`UPDATE schedules SET next_at = ?`, time.Now().UnixMilli()); err != nil {
		t.Fatal(err)
	}
}

// lockStore stops every process at its next write.
func (j nightlyJob) lockStore() (unlock func()) {
	tx, err := j.db.Begin()
	if err != nil {
		j.t.Error(err)
		return func() {}
	}
	return func() { _ = tx.Rollback() }
}

func (j nightlyJob) wantEnd(agent *mcp.ClientSession, outcome string, times int) {
	j.t.Helper()
	var last object
	eventually(j.t, "the run has ended", func() bool {
		last, _ = callTool(j.t, agent, "schedule_list", nil)["schedules"].([]any)[0].(object)["lastRun"].(object)
		return last != nil && last["outcome"] != "running"
	})
	if last["outcome"] != outcome || timesRun(j.game, "job") != times {
		j.t.Errorf("the last run is %v, and the game got %q; want %s and %d", last, j.game.Commands(), outcome, times)
	}
}

func TestAScheduleRunsOnceAmongSeveralProcesses(t *testing.T) {
	t.Parallel()
	j := scheduleJob(t)
	members := []member{joinAs(t, "stdio", j.config, ""), joinAs(t, "stdio", j.config, ""), joinAs(t, "stdio", j.config, "")}
	makeDue(t, j.db)
	j.wantEnd(members[2].agent, "ok", 1)
	members[0].kill()
	j.wantEnd(members[2].agent, "ok", 1)
}

func TestAKillAtAnyStepOfARunRepeatsNothing(t *testing.T) {
	t.Parallel()
	// Each step stops a run at one point, and returns once it is there.
	stopInGame := func(j nightlyJob, then func(answer func()) (resume func())) (resume func()) {
		arrived, answer := make(chan struct{}), make(chan struct{})
		j.game.Handle("job", func([]string) string { close(arrived); <-answer; return "" })
		makeDue(j.t, j.db)
		<-arrived
		return then(func() { close(answer) })
	}
	for _, step := range []struct {
		name    string
		reach   func(nightlyJob) (resume func())
		outcome string
		times   int
	}{
		{"before it is stored as begun", func(j nightlyJob) func() {
			// Due in a moment, so that the store is locked first.
			due := time.Now().Add(3 * time.Second)
			_, _ = j.db.Exec(`UPDATE schedules SET next_at = ?`, due.UnixMilli())
			defer time.Sleep(time.Until(due.Truncate(15 * time.Second).Add(16 * time.Second)))
			return j.lockStore()
		}, "ok", 1},
		{"while it counts the players", func(j nightlyJob) func() {
			j.game.Ignore("query_state")
			makeDue(j.t, j.db)
			eventually(j.t, "the run has begun", func() bool { return j.db.QueryRow(`SELECT id FROM schedule_runs`).Scan(new(int)) == nil })
			return func() {}
		}, "unknown", 0},
		{"while the game runs the command", func(j nightlyJob) func() {
			return stopInGame(j, func(answer func()) func() { return answer })
		}, "unknown", 1},
		{"before its outcome is stored", func(j nightlyJob) func() {
			return stopInGame(j, func(answer func()) func() {
				defer j.game.Console("echo the job has ended")
				defer answer()
				return j.lockStore()
			})
		}, "unknown", 1},
	} {
		t.Run(step.name, func(t *testing.T) {
			t.Parallel()
			j := scheduleJob(t)
			leader, follower := joinAs(t, "stdio", j.config, ""), joinAs(t, "stdio", j.config, "")
			resume := step.reach(j)
			leader.kill()
			resume()
			j.wantEnd(follower.agent, step.outcome, step.times)

			follower.kill()
			j.wantEnd(joinAs(t, "stdio", j.config, "").agent, step.outcome, step.times)
		})
	}
}

func TestAShortLivedProcessNeitherFiresNorLosesARun(t *testing.T) {
	t.Parallel()
	j := scheduleJob(t)
	makeDue(t, j.db)
	runProgram(t, "call", "schedule_list", "--config", j.config).want(t, 0, `"outcome": "missed"`)
	_, _ = j.db.Exec(`UPDATE schedules SET next_at = ?`, time.Now().Add(time.Hour).UnixMilli())

	// A call that takes long has the lock while the run falls due, and a lasting process waits.
	j.game.Ignore("slow")
	call := command(t, "call", "send_intent", `{"action": "slow", "timeoutMs": 60000}`, "--config", j.config)
	if err := call.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the call has begun", func() bool { return slices.Contains(j.game.Actions(), "slow") })
	waiting := joinAs(t, "stdio", j.config, "")
	makeDue(t, j.db)
	time.Sleep(time.Until(time.Now().Truncate(15 * time.Second).Add(16 * time.Second))) // past its next look, were it to take one
	if n := timesRun(j.game, "job"); n != 0 {
		t.Fatalf("the call ran the job %d times", n)
	}
	_ = call.Process.Kill()
	_ = call.Wait()
	j.wantEnd(waiting.agent, "ok", 1)
}
