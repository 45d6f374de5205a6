package procedures_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/apptest"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/accounts"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/tools/server"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

type args = apptest.Args

// lastWord is in the last event and the last audit entry of a walk.
const lastWord = "the last word"

// readEverything returns, by path, all that the queries and subscriptions tell the caller.
func readEverything(a *apptest.App) map[string]string {
	inputs := map[string]string{
		"wait_for_event": `{"actions": ["player_connect", "sm_error", "custom"], "cursor": 0}`,
		"events.stream":  `{"lastEventId": "0"}`,
		"activity.watch": `{"lastEventId": "0"}`,
	}
	told := map[string]string{}
	for _, p := range a.Router().Procedures() {
		switch path := p.Path(); {
		case p.Kind() == router.KindQuery:
			result, err := a.Try(path, inputs[path])
			told[path] = fmt.Sprintf("%s %v", result, err)
		case path == "activity.watch":
			a.Refuses("keys.delete", args{"name": lastWord}, router.NotFound, "")
			told[path] = readStream(a, path, inputs[path], `"keys.delete"`)
		case p.Kind() == router.KindSubscription:
			told[path] = readStream(a, path, inputs[path], lastWord)
		}
	}
	return told
}

func readStream(a *apptest.App, path, input, until string) (told string) {
	a.T.Helper()
	ctx, cancel := context.WithTimeout(router.WithCaller(a.T.Context(), a.Caller), apptest.Patience)
	defer cancel()
	updates, err := a.Router().Subscribe(ctx, path, json.RawMessage(input))
	if err != nil {
		a.T.Fatalf("%s: %v", path, err)
	}
	for update, err := range updates {
		if told += fmt.Sprintf("%s %v", update.Data, err); strings.Contains(told, until) {
			return told
		}
	}
	a.T.Fatalf("%s ended after %s", path, told)
	return ""
}

func TestEachRoleIsToldOnlyItsShare(t *testing.T) {
	t.Parallel()
	app, game := apptest.Simulated(t, plugin.ViaRCON)
	const address, fileLine, emitted = "198.51.100.2", "a line of a file", "what a plugin emits"
	player := game.Join(1, 2, "Scout")
	apptest.Call[args](app, "cfg.write", args{"path": "a.cfg", "content": "// " + fileLine})
	apptest.Call[args](app, "rcon_exec", args{"command": "echo " + fileLine})
	game.Emit("custom", args{"plugin": "a.smx", "text": emitted})
	app.LogException("a", "cannot serve "+address+" with "+game.RCONPassword)
	apptest.PutFile(t, filepath.Join(app.Paths.Plugins, "b.smx"), "")
	game.FailLoad("b.smx", "cannot serve "+address+" with "+game.RCONPassword+" from "+app.Paths.Cfg)
	apptest.AppendErrorLog(t, app.Paths.GameRoot, strings.ReplaceAll(apptest.ExceptionText("c", "cannot open "+app.Config.DataDir), "c.sp", app.Paths.Scripting+"/c.sp"))
	game.Console("changelevel cp_badlands")
	apptest.Call[args](app, "get_errors", nil)
	game.Say(player, lastWord)
	app.AwaitChat(lastWord)

	tokens := apptest.Tokens(app.Config.ServerConfig)
	secrets := []string{game.RCONPassword, tokens.Plugin, tokens.Server, app.Paths.GameRoot, filepath.Dir(app.Config.File)}
	for role, share := range map[string]struct{ shown, hidden []string }{
		"admin":     {shown: []string{address, fileLine, emitted}},
		"moderator": {[]string{address}, append([]string{fileLine, emitted}, secrets...)},
		"viewer":    {[]string{"Scout"}, append([]string{address, fileLine, emitted}, secrets...)},
	} {
		told := readEverything(app.Invite(role, role).Now())
		for _, shown := range share.shown {
			if !strings.Contains(fmt.Sprint(told), shown) {
				t.Errorf("nothing tells the %s of %q", role, shown)
			}
		}
		for path, answer := range told {
			for _, hidden := range share.hidden {
				if strings.Contains(answer, hidden) {
					t.Errorf("%s tells the %s of %q: %s", path, role, hidden, answer)
				}
			}
		}
	}
}

func TestALimitedKeyReachesNoOtherServer(t *testing.T) {
	t.Parallel()
	config := apptest.Config(t)
	config.Servers = map[string]procedures.ServerConfig{"eu": apptest.ServerConfig(t)}
	app := apptest.Start(t, config)
	key := apptest.Call[accounts.CreatedKey](app, "keys.create", args{"name": "bot", "role": "moderator", "servers": []string{"eu"}}).Key
	caller, err := app.KeyCaller(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	agent := *app
	agent.Caller = caller
	required := map[string]string{"moderate": `, "action": "say", "message": "hi"`, "wait_for_event": `, "actions": ["a"]`, "find_player": `, "query": "a"`}
	for _, p := range app.Router().Procedures() {
		if p.IsTool() && p.Allows(agent.Caller) == nil && game.IsForOneServer(p) {
			agent.Refuses(p.Path(), `{"server": "default"`+required[p.Path()]+`}`, router.Forbidden, "limited to: eu")
		}
	}
	if servers := apptest.Call[server.List](&agent, "servers_list", nil).Servers; len(servers) != 1 || servers[0].Name != "eu" {
		t.Errorf("it lists %+v", servers)
	}
}
