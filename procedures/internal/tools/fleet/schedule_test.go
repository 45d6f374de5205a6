package fleet_test

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/schedules"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/fleet"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// job is the input of a schedule that does not fall due by itself during a test.
func job(name, tool string, arguments args, more ...args) args {
	input := args{"name": name, "cron": "0 4 29 2 *", "tool": tool, "arguments": arguments}
	if tool != "on_servers" {
		input["server"] = "eu"
	}
	for _, fields := range more {
		maps.Copy(input, fields)
	}
	return input
}

var (
	confirmed = args{"confirm": true}
	whenEmpty = args{"onlyWhenEmpty": true}
	sayHello  = args{"action": "say", "message": "hello"}
)

func schedule(a *apptest.App, input args) {
	a.T.Helper()
	if got := apptest.Call[fleet.ScheduleChange](a, "schedule.set", input); !got.OK {
		a.T.Fatalf("%v gave %+v", input, got)
	}
}

func listed(a *apptest.App) []fleet.Schedule {
	a.T.Helper()
	return apptest.Call[fleet.ScheduleList](a, "schedule.list", nil).Schedules
}

func names(a *apptest.App) (all string) {
	for _, s := range listed(a) {
		all += " " + s.Name
	}
	return strings.TrimSpace(all)
}

// runAll makes every schedule fall due now, and returns each one's outcome and reason by its name.
func runAll(a *apptest.App) map[string]string {
	a.T.Helper()
	a.Stop()
	db, err := store.Open(a.T.Context(), a.Config.DataDir)
	if err != nil {
		a.T.Fatal(err)
	}
	defer db.Close()
	due := time.Now().Truncate(time.Millisecond)
	if _, err := db.Write.Exec(`UPDATE schedules SET next_at = ?`, due.UnixMilli()); err != nil {
		a.T.Fatal(err)
	}
	if err := a.Start(a.T.Context()); err != nil {
		a.T.Fatal(err)
	}
	ended := map[string]string{}
	apptest.Eventually(a.T, "every run has ended", func() bool {
		for _, s := range listed(a) {
			if s.LastRun == nil || !s.LastRun.At.Equal(due) || s.LastRun.Outcome == schedules.Running || s.LastRun.Outcome == schedules.Missed {
				return false
			}
			ended[s.Name] = fmt.Sprint(s.LastRun.Outcome, " ", s.LastRun.Reason)
		}
		return true
	})
	return ended
}

// wantRuns runs all schedules. A wanted text is an outcome, then a part of the reason.
func wantRuns(a *apptest.App, want map[string]string) {
	a.T.Helper()
	got := runAll(a)
	for name, text := range want {
		outcome, reason, _ := strings.Cut(text, " ")
		if !strings.HasPrefix(got[name], outcome+" ") || !strings.Contains(got[name], reason) {
			a.T.Errorf("%s ended as %q, want %q", name, got[name], text)
		}
	}
	if len(got) != len(want) {
		a.T.Errorf("the runs are %q", got)
	}
}

func keyHolder(a *apptest.App, role string, servers ...string) *apptest.App {
	a.T.Helper()
	key := apptest.Call[accounts.CreatedKey](a, "keys.create", args{"name": "bot", "role": role, "servers": servers}).Key
	holder := *a
	holder.Caller, _ = a.KeyCaller(a.T.Context(), key)
	return &holder
}

func TestAScheduleSurvivesARestartAndRunsAsItsCreator(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	set := apptest.Call[fleet.ScheduleChange](keyHolder(n.App, "moderator", "eu"), "schedule.set",
		job("greeting", "moderate", sayHello, args{"server": "", "timezone": "Asia/Tokyo"}))
	if !set.OK || set.NextRun.Format("01-02 15:04 -07") != "02-29 04:00 +09" || !strings.Contains(set.Note, "process must be running") || n.ran("hello") != "" {
		t.Fatalf("got %+v", set)
	}
	n.App = n.Restart()
	wantRuns(n.App, map[string]string{"greeting": "ok"})
	if s := listed(n.App)[0]; n.ran("hello") != "eu" || s.Server != "eu" || s.Key != "bot" || !s.NextRun.Equal(set.NextRun) {
		t.Errorf("it ran on %q, and is listed as %+v", n.ran("hello"), s)
	}
	if entry := n.LastAudited(); entry.Procedure != "moderate" || entry.Schedule != "greeting" || entry.KeyName != "bot" || entry.Server != "eu" {
		t.Errorf("audited as %+v", entry)
	}
}

func TestWhatCannotBeScheduled(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	echo, limited := args{"command": "echo hi"}, keyHolder(n.App, "moderator", "us")
	everywhere := func(tool string, arguments args) args {
		return job("a", "on_servers", args{"servers": everyServer, "tool": tool, "arguments": arguments})
	}
	for _, tt := range []struct {
		app   *apptest.App
		input args
		code  router.Code
		text  string
	}{
		{n.App, args{"name": "a", "tool": "rcon_exec"}, router.BadRequest, "cron: is required"},
		{n.App, args{"name": "a", "cron": "@daily"}, router.BadRequest, "tool: is required"},
		{n.App, job("a\nb", "rcon_exec", echo), router.BadRequest, "name:"},
		{n.App, job("a", "rcon_exec", echo, args{"cron": "0 0 31 2 *"}), router.BadRequest, "never comes"},
		{n.App, job("a", "rcon_exec", echo, args{"timezone": "Mars"}), router.BadRequest, "timezone:"},
		{n.App, job("a", "rcon_exec", echo, args{"server": ""}), router.BadRequest, "default, eu, us"},
		{n.App, job("a", "rcon_exec", args{"command": "echo", "server": "us"}), router.BadRequest, "arguments.server"},
		{n.App, job("a", "rcon_exec", nil), router.BadRequest, "arguments.command: is required"},
		{n.App, job("a", "rcon_exec", args{"command": strings.Repeat("x", 600)}), router.BadRequest, "would fail now"},
		{n.App, job("a", "moderate", args{"action": "say"}), router.BadRequest, "message:"},
		{n.App, job("a", "cfg_exec", args{"name": "absent"}), router.NotFound, "absent"},
		{n.App, job("a", "server_power", args{"action": "restart"}, confirmed), router.PreconditionFailed, "commands.restart"},
		{n.App, job("a", "keys.create", args{"name": "a", "role": "admin"}), router.NotFound, "none named"},
		{n.App, job("a", "schedule_set", args{"name": "b", "delete": true}), router.BadRequest, "cannot make"},
		{n.App, job("a", "servers_list", nil), router.BadRequest, "server: leave it out"},
		{n.App, job("a", "write_file", args{"path": "a.sp", "content": strings.Repeat("x", 70_000)}), router.PayloadTooLarge, "at most"},
		{n.App, job("a", "eval", args{"code": "return;"}), router.BadRequest, "source never is"},
		{n.App, job("a", "cvar_set", args{"name": "sv_password", "value": "scrim"}, confirmed), router.BadRequest, "schedule cfg_exec"},
		{n.App, job("a", "write_file", args{"path": "databases.cfg", "content": "{\r\n\t\"pass\" \"x\"\r\n}"}), router.BadRequest, "arguments.content"},
		{n.App, job("a", "moderate", args{"action": "say", "message": "try " + n.games["eu"].RCONPassword}), router.BadRequest, "arguments.message"},
		{n.App, job("a", "send_intent", args{"action": "console", "payload": `{"command": "sm_addadmin a z b"}`}), router.BadRequest, "arguments.payload"},
		{n.App, everywhere("run_scratch", args{"description": "a", "source": "b"}), router.BadRequest, "arguments.arguments.source"},
		{n.App, everywhere("cfg_exec", args{"name": "absent"}), router.NotFound, "on default"},
		{n.App, everywhere("schedule_set", args{"name": "b", "delete": true}), router.BadRequest, "by itself"},
		{limited, job("a", "rcon_exec", echo), router.Forbidden, "admin role"},
		{limited, job("a", "moderate", sayHello), router.Forbidden, "limited to: us"},
		{limited, everywhere("rcon_exec", echo), router.Forbidden, "admin role"},
		{limited, job("a", "on_servers", args{"servers": []string{"eu"}, "tool": "moderate", "arguments": sayHello}), router.Forbidden, "limited to: us"},
	} {
		tt.app.Refuses("schedule.set", tt.input, tt.code, tt.text)
	}
	if all := names(n.App); all != "" {
		t.Errorf("the schedules are %s", all)
	}

	schedule(n.App, job("prose", "moderate", args{"action": "say", "message": "Secret tokens are on sale"}))
	schedule(n.App, job("open", "cvar_set", args{"name": "sv_password", "value": ""}, confirmed))
	// A refusal would tell a moderator that the guess is right.
	schedule(limited, job("guess", "moderate", args{"action": "say", "message": n.games["eu"].RCONPassword}, args{"server": "us"}))
}

func TestAMisspeltMapIsPointedOutWhenItIsScheduled(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	apptest.PutFile(t, n.Config.Servers["eu"].Paths.GameRoot+"/maps/cp_badlands.bsp", "")
	for _, confirm := range []bool{false, true} {
		got := apptest.Call[fleet.ScheduleChange](n.App, "schedule.set", job("a", "moderate", args{"action": "change_map", "map": "cp_badland"}, args{"confirm": confirm}))
		if got.OK != confirm || !strings.Contains(got.Reason+got.Note, "did you mean cp_badlands") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWhoseScheduleOneMaySeeReplaceAndDelete(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	mia, rob := n.Invite("mia", "moderator").Now(), n.Invite("rob", "admin").Now()
	miasKey, ownersKey := keyHolder(mia, "moderator"), keyHolder(n.App, "moderator")
	for name, creator := range map[string]*apptest.App{"mia": mia, "mias-key": miasKey, "owner": n.App} {
		schedule(creator, job(name, "moderate", sayHello))
	}
	for who, want := range map[*apptest.App]string{mia: "mia mias-key", miasKey: "mias-key", ownersKey: "", rob: "mia mias-key owner"} {
		if got := names(who); got != want {
			t.Errorf("%+v sees %q, want %q", who.Caller, got, want)
		}
	}
	for who, name := range map[*apptest.App]string{mia: "owner", miasKey: "mia", ownersKey: "OWNER"} {
		who.Refuses("schedule.set", job(name, "moderate", sayHello), router.Conflict, "someone else")
		who.Refuses("schedule.set", args{"name": name, "delete": true}, router.NotFound, "no schedule")
		who.Refuses("schedule.runs", args{"name": name}, router.NotFound, "no schedule")
	}
	rob.Refuses("schedule.set", job("mia", "moderate", sayHello), router.Conflict, "mia has a schedule")
	if got := apptest.Call[fleet.ScheduleChange](mia, "schedule.set", job("mias-key", "moderate", sayHello)); !got.Replaced || names(miasKey) != "" {
		t.Errorf("replacing gave %+v", got)
	}
	if got := apptest.Call[fleet.ScheduleChange](rob, "schedule.set", args{"name": "mia", "delete": true}); !got.Deleted || names(rob) != "mias-key owner" {
		t.Errorf("deleting gave %+v", got)
	}
}

func TestAScheduleFollowsItsCreatorsRoleAndEndsWithThem(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	tab := n.Invite("rob", "admin")
	schedule(tab.Now(), job("console", "rcon_exec", args{"command": "echo rob"}))
	schedule(tab.Now(), job("everywhere", "on_servers", args{"servers": everyServer, "tool": "rcon_exec", "arguments": args{"command": "echo rob"}}))
	schedule(tab.Now(), job("chat", "moderate", sayHello))
	schedule(keyHolder(tab.Now(), "admin"), job("key", "rcon_exec", args{"command": "echo rob"}))
	tab.MustSubmit("auth.sign_out", args{})

	apptest.Call[any](n.App, "accounts.set_role", args{"name": "rob", "role": "moderator"})
	wantRuns(n.App, map[string]string{"console": "refused admin role", "everywhere": "refused admin role", "key": "refused admin role", "chat": "ok"})
	if entries := n.audited("rcon_exec"); n.ran("echo rob") != "" || len(entries) != 2 || entries[0].Outcome != audit.Refused {
		t.Errorf("it ran on %q, and is audited as %+v", n.ran("echo rob"), entries)
	}

	apptest.Call[any](n.App, "keys.delete", args{"account": "rob", "name": "bot"})
	afterKey := names(n.App)
	apptest.Call[any](n.App, "accounts.delete", args{"name": "rob"})
	if afterKey != "chat console everywhere" || names(n.App) != "" {
		t.Errorf("without the key there are %q, and without the account %q", afterKey, names(n.App))
	}
}

func TestARunDoesOnlyWhatWasConfirmed(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	for _, file := range []string{"same", "gains", "swaps"} {
		n.putCfg("eu", file+".cfg", "mp_restartgame 1\n")
	}
	n.putCfg("eu", "harmless.cfg", "echo a\n")
	n.putCfg("us", "same.cfg", "echo a\n")
	held := apptest.Call[fleet.ScheduleChange](n.App, "schedule.set", job("same", "cfg_exec", args{"name": "same", "confirm": true}))
	if held.OK || !held.RequiresConfirmation || !strings.Contains(held.Reason, "mp_restartgame") || names(n.App) != "" {
		t.Fatalf("without confirm, got %+v", held)
	}
	for _, file := range []string{"same", "gains", "swaps", "harmless"} {
		schedule(n.App, job(file, "cfg_exec", args{"name": file, "confirm": true}, confirmed))
	}
	schedule(n.App, job("both", "on_servers", args{"servers": []string{"eu", "us"}, "tool": "cfg_exec", "arguments": args{"name": "same"}, "confirm": true}, confirmed))

	n.putCfg("eu", "same.cfg", "// a new comment\necho new\nmp_restartgame 1\n")
	n.putCfg("eu", "gains.cfg", "mp_restartgame 1\nchangelevel cp_well\n")
	n.putCfg("eu", "swaps.cfg", "mp_restartgame 60\n")
	n.putCfg("eu", "harmless.cfg", "quit\n")
	n.putCfg("us", "same.cfg", "mp_restartgame 1\n")
	wantRuns(n.App, map[string]string{
		"same": "ok", "gains": "refused changelevel", "swaps": "refused again to confirm", "harmless": "refused quit", "both": "refused ok on eu; us: not run",
	})
	if ran := n.ran(".cfg"); ran != "eu eu" {
		t.Errorf("files were run on %q", ran)
	}
}

func TestAPersonApprovesAScheduleOnceAndTheConfigGoesOnBindingAnAgent(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	var asked []string
	asAgent := func(ctx context.Context, input args) bool {
		got, err := callIn[fleet.ScheduleChange](ctx, n.App, "schedule.set", input)
		if err != nil {
			t.Fatal(err)
		}
		return got.OK
	}
	restart := args{"command": "mp_restartgame 1"}
	asAgent(person(t, router.Declined, &asked), job("unasked", "rcon_exec", restart, confirmed))
	asAgent(person(t, router.Declined, &asked), job("withdrawn", "moderate", sayHello))
	schedule(n.App, job("by hand", "moderate", sayHello))

	n.Config.Approval, n.Config.Tools.Only = "person", []string{"schedule_set", "on_servers", "rcon_exec"}
	n.App = n.Restart()
	everywhere := job("approved", "on_servers", args{"servers": []string{"eu", "us"}, "tool": "rcon_exec", "arguments": restart, "confirm": true}, confirmed)
	if asAgent(person(t, router.Declined, &asked), everywhere) || !asAgent(person(t, router.Approved, &asked), everywhere) || len(asked) != 2 {
		t.Fatalf("the questions were %q, and the schedules are %s", asked, names(n.App))
	}
	for _, shown := range []string{`schedule "approved"`, "0 4 29 2 *", "On eu, us:", "mp_restartgame 1"} {
		if !strings.Contains(asked[1], shown) {
			t.Errorf("%q is not in the question:\n%s", shown, asked[1])
		}
	}
	wantRuns(n.App, map[string]string{"approved": "ok", "unasked": "refused needs a confirmation", "withdrawn": "refused not among your tools", "by hand": "ok"})
	if ran := n.ran("mp_restartgame"); ran != "eu us" {
		t.Errorf("it ran on %q", ran)
	}
}

func TestOnlyWhenEmptyCountsHumansAndDoesNotGuess(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	apptest.Call[any](n.App, "reproduce", args{"server": "default", "scenario": "spawn_bot", "params": args{"count": 2}})
	n.games["eu"].Join(1, 2, "Scout")
	echo := args{"command": "echo empty"}
	for server := range n.games {
		schedule(n.App, job(server, "rcon_exec", echo, whenEmpty, args{"server": server}))
	}
	schedule(n.App, job("both", "on_servers", args{"servers": []string{"default", "eu"}, "tool": "rcon_exec", "arguments": echo}, whenEmpty))
	schedule(n.App, job("down", "rcon_exec", echo, args{"server": "us"}))
	n.games["us"].Kill()
	wantRuns(n.App, map[string]string{
		"default": "ok", "eu": "skipped 1 player was on", "us": "skipped cannot be told", "both": "skipped ok on default; eu: not run", "down": "failed RCON",
	})
	if ran := n.ran("echo empty"); ran != "default default" {
		t.Errorf("it ran on %q", ran)
	}
}

func TestLiveANightlyRestartIsOKOnceTheGameIsBack(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	game := startLive(t, &config.ServerConfig)
	config.Commands = &procedures.Commands{Restart: []string{"false"}}
	app := apptest.Start(t, config)
	schedule(app, job("quit", "rcon_exec", args{"command": "quit"}, confirmed, whenEmpty, args{"server": ""}))

	ended := make(chan string, 1)
	go func() { ended <- runAll(app)["quit"] }()
	apptest.Eventually(t, "quit was sent", func() bool { return app.LastAudited().Procedure == "rcon_exec" })
	if run := listed(app)[0].LastRun; run.Outcome != schedules.Running {
		t.Errorf("while the game is down, the run is %+v", run)
	}
	game.Restart() // as srcds_run does
	if got := <-ended; !strings.HasPrefix(got, "ok the game restarted") {
		t.Errorf("the run ended as %q", got)
	}

	schedule(app, job("quit", "server_power", args{"action": "restart"}, confirmed, args{"server": ""}))
	wantRuns(app, map[string]string{"quit": "failed the command failed"})
}
