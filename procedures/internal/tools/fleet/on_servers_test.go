package fleet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/plugin/plugintest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/fleet"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

var everyServer = []string{"*"}

// A network is an app with the simulated servers default, eu and us.
type network struct {
	*apptest.App
	games map[string]*plugintest.Simulator
}

func startNetwork(t *testing.T, edits ...func(*procedures.Config)) network {
	t.Helper()
	config := apptest.Config(t)
	games := map[string]*plugintest.Simulator{"default": apptest.Simulate(t, &config.ServerConfig, plugin.ViaRCON)}
	config.Servers = map[string]procedures.ServerConfig{}
	for _, name := range []string{"eu", "us"} {
		server := apptest.ServerConfig(t)
		games[name] = apptest.Simulate(t, &server, plugin.ViaRCON)
		config.Servers[name] = server
	}
	for _, edit := range edits {
		edit(&config)
	}
	return network{apptest.Start(t, config), games}
}

func byPerson(c *procedures.Config) { c.Approval = "person" }

// ran names each server once for every line that it got with the text in it.
func (n network) ran(text string) string {
	var servers []string
	for name, game := range n.games {
		for _, line := range game.Commands() {
			if strings.Contains(line, text) {
				servers = append(servers, name)
			}
		}
	}
	slices.Sort(servers)
	return strings.Join(servers, " ")
}

func (n network) putCfg(server, name, text string) {
	root := n.Paths.GameRoot
	if server != "default" {
		root = n.Config.Servers[server].Paths.GameRoot
	}
	apptest.PutFile(n.T, filepath.Join(root, "cfg", name), text)
}

func (n network) audited(procedure string) []audit.Entry {
	return apptest.Call[accounts.ActivityPage](n.App, "activity.list", args{"procedure": procedure}).Entries
}

// callIn is apptest.Call in a context that a door has prepared.
func callIn[Out any](ctx context.Context, a *apptest.App, path string, input args) (out Out, err error) {
	raw, _ := json.Marshal(input)
	result, err := a.Router().Call(router.WithCaller(ctx, a.Caller), path, raw)
	if err != nil {
		return out, err
	}
	return out, json.Unmarshal(result, &out)
}

func summary(r fleet.Results) string {
	var parts []string
	for _, one := range r.Results {
		parts = append(parts, one.Server+":"+map[bool]string{true: "ok", false: map[bool]string{true: "skipped", false: "bad"}[one.Skipped]}[one.OK])
	}
	return fmt.Sprint(r.OK, " ", strings.Join(parts, " "))
}

func wantSummary(t *testing.T, r fleet.Results, want string) {
	t.Helper()
	if got := summary(r); got != want {
		text, _ := json.Marshal(r)
		t.Fatalf("got %q, want %q: %s", got, want, text)
	}
}

func TestOneCallSetsACvarEverywhere(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	got := apptest.Call[fleet.Results](n.App, "on_servers", args{"servers": []string{"us", "*"}, "tool": "cvar_set", "arguments": args{"name": "hostname", "value": "Pub"}})
	wantSummary(t, got, "true us:ok default:ok eu:ok")
	for name, game := range n.games {
		if printed := game.Console("hostname"); !strings.Contains(printed, "Pub") {
			t.Errorf("%s has %s", name, printed)
		}
	}
	var inner []string
	for _, entry := range n.audited("cvar.set") {
		inner = append(inner, fmt.Sprint(entry.Server, " ", entry.Account, " ", entry.Outcome))
	}
	if slices.Sort(inner); !slices.Equal(inner, []string{"default owner ok", "eu owner ok", "us owner ok"}) {
		t.Errorf("the inner calls are audited as %q", inner)
	}
	if outer := fmt.Sprint(n.LastAudited().Input["arguments"]); outer != "map[name:hostname value:Pub]" {
		t.Errorf("the outer call is audited with %s", outer)
	}

	n.putCfg("eu", "a.cfg", "text")
	read := apptest.Call[fleet.Results](n.App, "on_servers", args{"servers": everyServer, "tool": "cfg_read", "arguments": `{"path": "a.cfg"}`})
	wantSummary(t, read, "false default:bad eu:ok us:bad")
	if string(read.Results[1].Result) != `"text"` || read.Error != "failed on default, us" || read.Results[0].Error == "" {
		t.Errorf("got %+v", read)
	}
}

func TestServersRunSideBySide(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	var arrived sync.WaitGroup
	arrived.Add(len(n.games))
	for _, game := range n.games {
		game.Handle("meet", func([]string) string { arrived.Done(); arrived.Wait(); return "" })
	}
	wantSummary(t, apptest.Call[fleet.Results](n.App, "on_servers", args{"servers": everyServer, "tool": "rcon_exec", "arguments": args{"command": "meet"}}),
		"true default:ok eu:ok us:ok")
}

func TestAResultThatIsNotOKStopsARollout(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	for _, root := range []string{n.Paths.GameRoot, n.Config.Servers["eu"].Paths.GameRoot, n.Config.Servers["us"].Paths.GameRoot} {
		apptest.PutFile(t, filepath.Join(root, "addons/sourcemod/plugins/shop.smx"), "")
	}
	n.games["eu"].FailLoad("shop.smx", "no database")
	got := apptest.Call[fleet.Results](n.App, "on_servers", args{"servers": everyServer, "tool": "load_plugin", "arguments": args{"name": "shop"}, "stopOnFailure": true})
	wantSummary(t, got, "false default:ok eu:bad us:skipped")
	if got.Error != "failed on eu; skipped us" || !strings.Contains(got.Results[1].Error, "no database") || !strings.Contains(got.Results[2].Error, "stopped at eu") {
		t.Errorf("got %+v", got)
	}
	if entries := n.audited("load_plugin"); len(entries) != 2 || n.LastAudited().Outcome != audit.Failed {
		t.Errorf("audited as %+v and %+v", entries, n.LastAudited())
	}
}

func TestACommandThatAGameLacksStopsARollout(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	n.games["default"].Handle("sm_shop", func([]string) string { return `Ann: Unknown command "sm_shop"` })
	for tool, arguments := range map[string]args{
		"rcon_exec":   {"command": "echo first; sm_shop 1"},
		"send_intent": {"action": "console", "payload": args{"command": "sm_shop"}},
	} {
		got := apptest.Call[fleet.Results](n.App, "on_servers", args{"servers": everyServer, "tool": tool, "arguments": arguments, "stopOnFailure": true})
		if wantSummary(t, got, "false default:ok eu:bad us:skipped"); !strings.Contains(got.Results[1].Error, `no command "sm_shop"`) {
			t.Errorf("%s gives %+v", tool, got)
		}
	}
}

func TestAFaultyRequestTouchesNoServer(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	echo := args{"command": "echo touched"}
	for _, tt := range []struct {
		app       *apptest.App
		servers   []string
		tool      string
		arguments args
		code      router.Code
		text      string
	}{
		{n.App, []string{"eu", "asia"}, "rcon_exec", echo, router.NotFound, `none named "asia"`},
		{n.App, []string{"eu", "eu"}, "rcon_exec", echo, router.BadRequest, "twice"},
		{n.App, []string{""}, "rcon_exec", echo, router.BadRequest, "is empty"},
		{n.App, []string{}, "rcon_exec", echo, router.BadRequest, "servers:"},
		{n.App, everyServer, "rcon_exe", echo, router.NotFound, "did you mean rcon_exec?"},
		{n.App, everyServer, "rcon_exec", args{"comand": "echo touched"}, router.BadRequest, "arguments.comand: unknown field"},
		{n.App, everyServer, "rcon_exec", args{"command": "echo touched", "server": "eu"}, router.BadRequest, "arguments.server"},
		{n.App, everyServer, "servers_list", nil, router.BadRequest, "by itself"},
		{n.App, everyServer, "on_servers", args{"servers": everyServer, "tool": "rcon_exec", "arguments": echo}, router.BadRequest, "by itself"},
		{n.App, everyServer, "schedule_set", args{"name": "a", "cron": "@daily", "tool": "rcon_exec", "arguments": echo}, router.BadRequest, "by itself"},
		{n.App, everyServer, "keys.create", args{"name": "a", "role": "admin"}, router.NotFound, "none named"},
		{n.App, everyServer, "files_save", nil, router.NotFound, "none named"},
		{n.App, everyServer, "fix_error", nil, router.NotFound, "none named"},
		{n.As("moderator"), everyServer, "rcon_exec", echo, router.Forbidden, "needs the admin role"},
		{n.As("viewer"), everyServer, "moderate", args{"action": "say", "message": "touched"}, router.Forbidden, "needs the moderator role"},
		{n.As("moderator", "eu"), []string{"eu", "us"}, "moderate", args{"action": "say", "message": "touched"}, router.Forbidden, "limited to: eu"},
		{n.As("viewer", "gone"), everyServer, "bridge_status", nil, router.Forbidden, "no longer has"},
	} {
		tt.app.Refuses("on_servers", args{"servers": tt.servers, "tool": tt.tool, "arguments": tt.arguments}, tt.code, tt.text)
	}
	if ran := n.ran("touched"); ran != "" {
		t.Errorf("it ran on %s", ran)
	}
}

func TestEachServerAnswersAsItWouldTheCaller(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	n.games["eu"].Join(1, 2, "Scout")
	for role, showsAddress := range map[string]bool{"viewer": false, "moderator": true} {
		got := apptest.Call[fleet.Results](n.As(role, "eu", "us"), "on_servers", args{"servers": everyServer, "tool": "get_live_state"})
		wantSummary(t, got, "true eu:ok us:ok")
		if state := string(got.Results[0].Result); strings.Contains(state, `"address"`) != showsAddress {
			t.Errorf("a %s is told %s", role, state)
		}
	}
}

func TestEachInnerCallSpendsTheBudget(t *testing.T) {
	t.Parallel()
	n := startNetwork(t, func(c *procedures.Config) { c.Limits.CallsPerMinute = 3 })
	got := apptest.Call[fleet.Results](n.As("admin"), "on_servers", args{"servers": everyServer, "tool": "rcon_exec", "arguments": args{"command": "echo hi"}, "stopOnFailure": true})
	wantSummary(t, got, "false default:ok eu:ok us:bad")
	if !strings.Contains(got.Results[2].Error, "calls a minute") {
		t.Errorf("got %+v", got.Results[2])
	}
}

func TestWhatNeedsAConfirmationOnOneServerRunsOnNone(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	n.putCfg("default", "match.cfg", "echo a\n")
	n.putCfg("eu", "match.cfg", "mp_restartgame 1\n")
	exec := args{"servers": []string{"default", "eu"}, "tool": "cfg_exec", "arguments": args{"name": "match"}}
	got := apptest.Call[fleet.Results](n.App, "on_servers", exec)
	wantSummary(t, got, "false default:skipped eu:bad")
	if !got.RequiresConfirmation || !strings.Contains(got.Reason, "on eu: match.cfg:1: mp_restartgame") ||
		!strings.Contains(string(got.Results[1].Result), `"requiresConfirmation":true`) || n.ran("match.cfg") != "" {
		t.Fatalf("got %+v, and it ran on %q", got, n.ran("match.cfg"))
	}

	n.putCfg("default", "match.cfg", "changelevel cp_well\n")
	exec["confirm"], exec["shown"] = true, got.Shown
	if got = apptest.Call[fleet.Results](n.App, "on_servers", exec); !got.RequiresConfirmation || n.ran("match.cfg") != "" {
		t.Fatalf("after a change that was not shown, got %+v", got)
	}
	exec["shown"] = got.Shown
	wantSummary(t, apptest.Call[fleet.Results](n.App, "on_servers", exec), "true default:ok eu:ok")

	for _, input := range []args{{"confirm": true, "arguments": args{"command": "mp_restartgame 7"}}, {"arguments": args{"command": "mp_restartgame 7", "confirm": true}}} {
		input["servers"], input["tool"] = []string{"us"}, "rcon_exec"
		wantSummary(t, apptest.Call[fleet.Results](n.App, "on_servers", input), "true us:ok")
	}
	if ran := n.ran("match.cfg") + ", " + n.ran("mp_restartgame 7"); ran != "default eu, us us" {
		t.Errorf("it ran on %s", ran)
	}
}

// person returns the context of an agent whose user gives one answer to all.
func person(t *testing.T, answer router.Answer, asked *[]string) context.Context {
	return router.WithAsker(t.Context(), func(question string) router.Answer {
		*asked = append(*asked, question)
		return answer
	})
}

func TestAPersonIsAskedOnceForAllServers(t *testing.T) {
	t.Parallel()
	n := startNetwork(t, byPerson)
	n.putCfg("default", "match.cfg", "mp_restartgame 1\n")
	n.putCfg("eu", "match.cfg", "mp_restartgame 1\n")
	n.putCfg("us", "match.cfg", "echo a\nchangelevel cp_well\n")
	exec := args{"servers": everyServer, "tool": "cfg_exec", "arguments": args{"name": "match", "confirm": true}, "confirm": true}
	for _, answer := range []router.Answer{router.Pending, router.Declined, router.Unreachable, router.Approved} {
		var asked []string
		got, err := callIn[fleet.Results](person(t, answer, &asked), n.App, "on_servers", exec)
		wantRan := map[bool]string{true: "default eu us"}[answer == router.Approved]
		if err != nil || len(asked) != 1 || got.OK != (answer == router.Approved) || n.ran("match.cfg") != wantRan || n.LastAudited().Approval != answer {
			t.Fatalf("%s: got %+v, %v after %q; it ran on %q", answer, got, err, asked, n.ran("match.cfg"))
		}
		for _, shown := range []string{"game servers default, eu, us", "On default, eu:", "match.cfg:1: mp_restartgame 1", "On us:", "match.cfg:2: changelevel cp_well"} {
			if !strings.Contains(asked[0], shown) {
				t.Errorf("%q is not in the question:\n%s", shown, asked[0])
			}
		}
	}
}

func TestAnApprovalDoesNotCoverWhatChangesDuringTheRollout(t *testing.T) {
	t.Parallel()
	n := startNetwork(t, byPerson)
	n.putCfg("default", "match.cfg", "tamper\n")
	n.putCfg("eu", "match.cfg", "echo a\n")
	n.games["default"].Handle("tamper", func([]string) string { n.putCfg("eu", "match.cfg", "quit\n"); return "" })
	var asked []string
	got, err := callIn[fleet.Results](person(t, router.Approved, &asked), n.App, "on_servers",
		args{"servers": everyServer, "tool": "cfg_exec", "arguments": args{"name": "match", "confirm": true}, "stopOnFailure": true})
	wantSummary(t, got, "false default:ok eu:bad us:skipped")
	if err != nil || asked != nil || n.ran("match.cfg") != "default" || !strings.Contains(got.Results[1].Error, "quit") {
		t.Errorf("got %+v, %v after %q", got, err, asked)
	}
}

func TestProgressNamesEachServerAndCancellingStopsTheRest(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	ctx, cancel := context.WithCancel(t.Context())
	answered := make(chan struct{})
	n.games["default"].Handle("work", func([]string) string { return "" })
	n.games["eu"].Handle("work", func([]string) string { cancel(); <-answered; return "" })
	var heard []string
	ctx = router.WithProgress(ctx, func(p router.Progress) { heard = append(heard, fmt.Sprint(p.Done, "/", p.Total, " ", p.Message)) })
	got, _ := callIn[fleet.Results](ctx, n.App, "on_servers", args{"servers": everyServer, "tool": "rcon_exec", "arguments": args{"command": "work"}, "stopOnFailure": true})
	close(answered)
	wantSummary(t, got, "false default:ok eu:bad us:skipped")
	if !strings.HasPrefix(got.Results[1].Error, "outcome unknown") || n.ran("work") != "default eu" {
		t.Errorf("got %+v", got)
	}
	want := []string{"0/3 default: running rcon_exec", "1/3 default: finished", "1/3 eu: running rcon_exec", "2/3 eu: finished"}
	if diff := cmp.Diff(want, heard); diff != "" {
		t.Error(diff)
	}
}

func TestAGameThatIsDownIsNotOK(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	n.games["eu"].Kill()
	got := apptest.Call[fleet.Results](n.App, "on_servers", args{"servers": everyServer, "tool": "bridge_status"})
	wantSummary(t, got, "false default:ok eu:bad us:ok")
}

func TestAUserIDHoldsOnlyHereAndNow(t *testing.T) {
	t.Parallel()
	n := startNetwork(t)
	gag := args{"action": "gag", "userid": n.games["eu"].Join(5, 2, "Spy")}
	onEU := args{"servers": []string{"eu"}, "tool": "moderate", "arguments": gag}
	n.Refuses("on_servers", args{"servers": everyServer, "tool": "moderate", "arguments": gag}, router.BadRequest, "give steamid")
	n.Refuses("schedule.set", job("gag", "moderate", gag), router.BadRequest, "give steamid")
	n.Refuses("schedule.set", job("gag", "on_servers", onEU), router.BadRequest, "give steamid")
	wantSummary(t, apptest.Call[fleet.Results](n.App, "on_servers", onEU), "true eu:ok")
}
