package procedures

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// lastWord is in the last event and the last audit entry of a walk.
const lastWord = "the last word"

// readEverything returns, by path, all that the queries and subscriptions tell the caller.
func (a *testApp) readEverything() map[string]string {
	inputs := map[string]string{
		"wait_for_event": `{"actions": ["player_connect", "sm_error", "custom"], "cursor": 0}`,
		"events.stream":  `{"lastEventId": "0"}`,
		"activity.watch": `{"lastEventId": "0"}`,
	}
	told := map[string]string{}
	for _, p := range a.Router().Procedures() {
		switch path := p.Path(); {
		case p.Kind() == router.KindQuery:
			result, err := a.try(path, inputs[path])
			told[path] = fmt.Sprintf("%s %v", result, err)
		case path == "activity.watch":
			a.refuses("keys.delete", args{"name": lastWord}, router.NotFound, "")
			told[path] = a.readStream(path, inputs[path], `"keys.delete"`)
		case p.Kind() == router.KindSubscription:
			told[path] = a.readStream(path, inputs[path], lastWord)
		}
	}
	return told
}

func (a *testApp) readStream(path, input, until string) (told string) {
	a.t.Helper()
	ctx, cancel := context.WithTimeout(router.WithCaller(a.t.Context(), a.caller), patience)
	defer cancel()
	updates, err := a.Router().Subscribe(ctx, path, json.RawMessage(input))
	if err != nil {
		a.t.Fatalf("%s: %v", path, err)
	}
	for update, err := range updates {
		if told += fmt.Sprintf("%s %v", update.Data, err); strings.Contains(told, until) {
			return told
		}
	}
	a.t.Fatalf("%s ended after %s", path, told)
	return ""
}

func TestEachRoleIsToldOnlyItsShare(t *testing.T) {
	t.Parallel()
	app, game := simulatedApp(t, plugin.ViaRCON)
	const address, fileLine, emitted = "198.51.100.2", "a line of a file", "what a plugin emits"
	player := game.Join(1, 2, "Scout")
	call[args](app, "cfg.write", args{"path": "a.cfg", "content": "// " + fileLine})
	call[args](app, "rcon_exec", args{"command": "echo " + fileLine})
	game.Emit("custom", args{"plugin": "a.smx", "text": emitted})
	app.logException("a", "cannot serve "+address+" with "+game.RCONPassword)
	putFile(t, filepath.Join(app.paths.Plugins, "b.smx"), "")
	game.FailLoad("b.smx", "cannot serve "+address+" with "+game.RCONPassword)
	game.Console("changelevel cp_badlands")
	call[args](app, "get_errors", nil)
	game.Say(player, lastWord)
	app.awaitChat(lastWord)

	tokens := app.config.tokens()
	secrets := []string{game.RCONPassword, tokens.Plugin, tokens.Server}
	for role, share := range map[string]struct{ shown, hidden []string }{
		"admin":     {shown: []string{address, fileLine, emitted}},
		"moderator": {[]string{address}, append([]string{fileLine, emitted}, secrets...)},
		"viewer":    {[]string{"Scout"}, append([]string{address, fileLine, emitted}, secrets...)},
	} {
		told := app.invite(role, role).now().readEverything()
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
	config := testConfig(t)
	config.Servers = map[string]ServerConfig{"eu": testServerConfig(t)}
	app := startApp(t, config)
	key := call[createdKey](app, "keys.create", args{"name": "bot", "role": "moderator", "servers": []string{"eu"}}).Key
	caller, err := app.KeyCaller(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	agent := *app
	agent.caller = caller
	required := map[string]string{"moderate": `, "action": "say", "message": "hi"`, "wait_for_event": `, "actions": ["a"]`}
	for _, p := range app.Router().Procedures() {
		if p.IsTool() && p.Allows(agent.caller) == nil && p.Path() != "servers_list" {
			agent.refuses(p.Path(), `{"server": "default"`+required[p.Path()]+`}`, router.Forbidden, "limited to: eu")
		}
	}
	if servers := call[serverList](&agent, "servers_list", nil).Servers; len(servers) != 1 || servers[0].Name != "eu" {
		t.Errorf("it lists %+v", servers)
	}
}
